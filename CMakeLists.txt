# SPDX-License-Identifier: GPL-3.0-or-later

cmake_minimum_required(VERSION 3.22)
project(gr-gpudsp VERSION 0.2.0 LANGUAGES CXX C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(ENABLE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(ENABLE_TESTING "Build the tests" ON)
option(ENABLE_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
find_package(Gnuradio 3.10.5 REQUIRED COMPONENTS analog blocks fft filter)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(fftw3f REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile>=1.0.29)
include(GpudspCuda)
include(GpudspInstall)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
if(ENABLE_WERROR)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                        "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# The build tree is laid out as an installation is, so that env.sh can point at it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(GPUDSP_GRC_DIR ${PROJECT_BINARY_DIR}/share/gnuradio/grc/blocks)
configure_file(cmake/env.sh.in env.sh @ONLY)

if(ENABLE_TESTING)
    enable_testing()
    include(GpudspTests)
endif()

add_subdirectory(lib)
add_subdirectory(grc)
add_subdirectory(examples)
gpudsp_set_run_path(CMAKE_INSTALL_BINDIR)
add_subdirectory(apps)
if(ENABLE_PYTHON)
    gpudsp_set_run_path(GPUDSP_PYTHON_MODULE_DIR)
    add_subdirectory(python/gpudsp)
endif()

gpudsp_finish_install()
include(GpudspPackage)
