# SPDX-License-Identifier: GPL-3.0-or-later

add_subdirectory(io)

add_library(gpudsp_command STATIC command.cc)
target_include_directories(gpudsp_command PUBLIC .)
target_link_libraries(gpudsp_command PUBLIC gnuradio-gpudsp gpudsp_files Boost::program_options)

add_subdirectory(bench)
add_subdirectory(fir)

add_executable(gpudsp_info gpudsp_info.cc)
target_link_libraries(gpudsp_info PRIVATE gpudsp_command)
install(TARGETS gpudsp_info)
