# SPDX-License-Identifier: GPL-3.0-or-later
#
# Enables CUDA if there is a compiler, and sets GPUDSP_HAVE_CUDA.
#
# Unless CMAKE_CUDA_ARCHITECTURES says otherwise ("all-major" suits a package), the code is
# made for this machine's GPUs, or with none as PTX that any GPU's driver can compile.

function(gpudsp_default_architectures result)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE listing)
    string(REGEX MATCHALL "[0-9]+" known "${listing}")
    list(SORT known COMPARE NATURAL)
    list(FILTER known EXCLUDE REGEX "^3[0-9]$")

    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
    set(gpus "")
    if(NOT failed)
        string(REGEX MATCHALL "[0-9]+\\.[0-9]" gpus "${listing}")
        string(REPLACE "." "" gpus "${gpus}")
    endif()

    list(GET known 0 oldest)
    set(chosen "")
    foreach(gpu IN LISTS gpus)
        if(gpu IN_LIST known)
            list(APPEND chosen ${gpu})
        elseif(gpu LESS oldest)
            message(WARNING "This nvcc cannot compile for your sm_${gpu} GPU; CUDA 12 can.")
        else()
            list(APPEND chosen ${oldest}-virtual)
        endif()
    endforeach()
    if(NOT chosen)
        set(chosen ${oldest}-virtual)
    endif()
    list(REMOVE_DUPLICATES chosen)
    set(${result} ${chosen} PARENT_SCOPE)
endfunction()

# scripts/build repeats the warning, which the compiler's output would hide.
function(gpudsp_warn_of_unused_gpu)
    execute_process(COMMAND nvidia-smi --list-gpus OUTPUT_VARIABLE gpus ERROR_QUIET)
    if(NOT gpus MATCHES "^GPU 0: ([^(]+) ") # Without a driver, the bus still shows it.
        execute_process(COMMAND lspci -d 10de: OUTPUT_VARIABLE gpus ERROR_QUIET)
        if(NOT gpus MATCHES "(NVIDIA[^\n]*)")
            return()
        endif()
    endif()
    string(CONCAT text
        "This machine has a GPU (${CMAKE_MATCH_1}) but no nvcc, so gr-gpudsp will run on the CPU alone.\n"
        "To use the GPU, install NVIDIA's driver and the CUDA Toolkit, 12 or later "
        "(https://developer.nvidia.com/cuda-downloads). Put its nvcc on PATH or in CUDACXX, "
        "delete ${CMAKE_BINARY_DIR} and build again. -DENABLE_CUDA=OFF ends this warning.\n")
    message(WARNING "${text}")
    file(WRITE ${CMAKE_BINARY_DIR}/no-nvcc.txt "${text}")
endfunction()

set(GPUDSP_HAVE_CUDA OFF)
file(REMOVE ${CMAKE_BINARY_DIR}/no-nvcc.txt)
if(ENABLE_CUDA AND NOT CMAKE_CUDA_COMPILER)
    find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin /opt/cuda/bin)
    if(NOT CMAKE_CUDA_COMPILER)
        gpudsp_warn_of_unused_gpu()
    endif()
endif()
if(NOT ENABLE_CUDA OR NOT CMAKE_CUDA_COMPILER)
    message(STATUS "gr-gpudsp: building the CPU back end alone, without nvcc")
    return()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    gpudsp_default_architectures(architectures)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
# The static runtime looks for the driver when first called, so the module loads without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Wno-deprecated-gpu-targets;-Xcompiler=-Wall,-Wno-unknown-pragmas>")
set(GPUDSP_HAVE_CUDA ON)
message(STATUS "gr-gpudsp: building the CUDA back end for ${CMAKE_CUDA_ARCHITECTURES}")
