# SPDX-License-Identifier: GPL-3.0-or-later

# A project of its own, which needs nvcc and an installed gr-gpudsp.
cmake_minimum_required(VERSION 3.22)
project(limiter LANGUAGES CXX C CUDA) # GNU Radio's package needs C.

find_package(gnuradio-gpudsp REQUIRED)

add_executable(limiter limiter.cu)
target_link_libraries(limiter PRIVATE gnuradio::gnuradio-gpudsp gnuradio::gnuradio-blocks)
