# SPDX-License-Identifier: GPL-3.0-or-later

# This builds as a part of gr-gpudsp, and on its own against an installed one.
cmake_minimum_required(VERSION 3.22)
project(gpudsp-examples LANGUAGES CXX C)

if(PROJECT_IS_TOP_LEVEL)
    find_package(gnuradio-gpudsp REQUIRED)
endif()

add_executable(find_targets find_targets.cc)
target_compile_features(find_targets PRIVATE cxx_std_17)
target_link_libraries(find_targets PRIVATE gnuradio::gnuradio-gpudsp)
set_target_properties(find_targets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(NOT PROJECT_IS_TOP_LEVEL)
    set(folder ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/gpudsp)
    file(GLOB flowgraphs CONFIGURE_DEPENDS *.grc)
    install(FILES ${flowgraphs} CMakeLists.txt find_targets.cc DESTINATION ${folder})
    install(DIRECTORY own_block DESTINATION ${folder})
    install(PROGRAMS acquire_gps.py compress_pulses.py list_bursts.py DESTINATION ${folder})
endif()
