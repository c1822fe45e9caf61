# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpudsp_bench
    ../command.cc
    arrays.cc
    banks.cc
    bench.cc
    busy_band.cc
    delays.cc
    detectors.cc
    files.cc
    filters.cc
    flowgraphs.cc
    jobs.cc
    main.cc
    paced.cc
    passive.cc
    process.cc
    radar.cc
    stock_arrays.cc)
target_include_directories(gpudsp_bench PRIVATE ..)
target_link_libraries(gpudsp_bench PRIVATE gpudsp_objects gnuradio::gnuradio-analog gnuradio::gnuradio-blocks Boost::program_options)
install(TARGETS gpudsp_bench)

set(peers ${CMAKE_INSTALL_DATADIR}/gnuradio/gpudsp)
target_compile_definitions(gpudsp_bench PRIVATE GPUDSP_PEERS="${peers}")
foreach(script cupy_peer.py scipy_peer.py)
    configure_file(${script} ${PROJECT_BINARY_DIR}/${peers}/${script} COPYONLY)
    install(FILES ${script} DESTINATION ${peers})
endforeach()
