# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpudsp_info gpudsp_info.cc)
target_link_libraries(gpudsp_info PRIVATE gnuradio-gpudsp Boost::program_options)

set(cupy_folder ${CMAKE_INSTALL_DATADIR}/gnuradio/gpudsp)
add_executable(gpudsp_bench
    bench/bench.cc
    bench/detectors.cc
    bench/filters.cc
    bench/flowgraphs.cc
    bench/main.cc)
target_compile_definitions(gpudsp_bench PRIVATE GPUDSP_CUPY_SCRIPT="${cupy_folder}/cupy_peer.py")
target_link_libraries(gpudsp_bench PRIVATE gpudsp_objects gnuradio::gnuradio-blocks Boost::program_options)
configure_file(bench/cupy_peer.py ${PROJECT_BINARY_DIR}/${cupy_folder}/cupy_peer.py COPYONLY)

install(TARGETS gpudsp_info gpudsp_bench)
install(FILES bench/cupy_peer.py DESTINATION ${cupy_folder})
