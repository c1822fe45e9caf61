# SPDX-License-Identifier: GPL-3.0-or-later

# The tests and the benchmark link these objects, to reach what the library hides.
add_library(gpudsp_objects OBJECT)
target_include_directories(gpudsp_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(gpudsp_objects
    PUBLIC gnuradio_gpudsp_EXPORTS
    PRIVATE GPUDSP_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpudsp_objects
    PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fft gnuradio::gnuradio-filter PkgConfig::fftw3f
    PRIVATE nlohmann_json::nlohmann_json)
# Parsing GNU Radio's headers is most of the time that a block takes to compile.
foreach(header gnuradio/block_detail.h gnuradio/io_signature.h gnuradio/sync_block.h)
    target_precompile_headers(gpudsp_objects PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
endforeach()
if(GPUDSP_HAVE_CUDA)
    string(REPLACE ";" " " architectures "${CMAKE_CUDA_ARCHITECTURES}")
    target_compile_definitions(gpudsp_objects PUBLIC GPUDSP_HAVE_CUDA PRIVATE
        "$<$<COMPILE_LANGUAGE:CUDA>:GPUDSP_ARCHITECTURES=\"${architectures}\">"
        "$<$<COMPILE_LANGUAGE:CUDA>:GPUDSP_CUDA_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\">")
    target_link_libraries(gpudsp_objects PUBLIC CUDA::cudart_static)
endif()

# Adds a folder's sources; those for CUDA only if it is there.
function(gpudsp_sources)
    if(NOT GPUDSP_HAVE_CUDA)
        list(FILTER ARGN EXCLUDE REGEX "\\.cu$")
    endif()
    target_sources(gpudsp_objects PRIVATE ${ARGN})
endfunction()

if(ENABLE_TESTING)
    pkg_check_modules(cppunit REQUIRED IMPORTED_TARGET cppunit)
    add_executable(gpudsp_tests testing/allocations.cc testing/chains.cc testing/main.cc)
    set_target_properties(gpudsp_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(gpudsp_tests PRIVATE gpudsp_objects gnuradio::gnuradio-blocks PkgConfig::cppunit)
    add_subdirectory(testing/b210)
endif()

# Adds NAME.cc, which holds the CppUnit suite NAME, and runs it on the given devices.
function(gpudsp_suite name)
    if(ENABLE_TESTING)
        target_sources(gpudsp_tests PRIVATE ${name}.cc)
        gpudsp_add_test(${name} DEVICES ${ARGN} COMMAND gpudsp_tests ${name})
    endif()
endfunction()

add_subdirectory(device)
add_subdirectory(runtime)
add_subdirectory(fft)
add_subdirectory(filter)
add_subdirectory(channel)
add_subdirectory(array)
add_subdirectory(log)
add_subdirectory(detect)
add_subdirectory(scan)
add_subdirectory(radar)
add_subdirectory(passive)

add_library(gnuradio-gpudsp SHARED)
add_library(gnuradio::gnuradio-gpudsp ALIAS gnuradio-gpudsp)
target_link_libraries(gnuradio-gpudsp PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fft
    PRIVATE gpudsp_objects)
target_compile_features(gnuradio-gpudsp PUBLIC cxx_std_17)
target_include_directories(gnuradio-gpudsp PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(gnuradio-gpudsp PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS gnuradio-gpudsp EXPORT gnuradio-gpudspTargets)
