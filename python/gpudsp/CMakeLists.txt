# SPDX-License-Identifier: GPL-3.0-or-later

# GNU Radio's classes can be inherited only with the pybind11 and the Python that it has.
find_package(pybind11 REQUIRED)

set(package ${PROJECT_BINARY_DIR}/site/gnuradio/gpudsp)
pybind11_add_module(gpudsp_python MODULE NO_EXTRAS
    bindings/array_python.cc
    bindings/cfar_python.cc
    bindings/channel_python.cc
    bindings/filter_python.cc
    bindings/kernel_python.cc
    bindings/monitor_python.cc
    bindings/python_bindings.cc
    bindings/python_block.cc
    bindings/radar_python.cc)
target_include_directories(gpudsp_python PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpudsp_python PRIVATE gnuradio-gpudsp)

pybind11_add_module(_inbox MODULE NO_EXTRAS commands/inbox_python.cc)
target_link_libraries(_inbox PRIVATE gnuradio::gnuradio-runtime)
set_target_properties(_inbox PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}/commands)
install(TARGETS _inbox DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpudsp/commands)

# conda-forge builds GNU Radio with these parts of pybind11's identity blank, and modules of
# different identities do not know each other's classes.
file(STRINGS ${Gnuradio_DIR}/GrPybind.cmake blanks_identity REGEX "PYBIND11_COMPILER_TYPE=")
if(blanks_identity)
    foreach(target gpudsp_python _inbox)
        target_compile_definitions(${target} PRIVATE PYBIND11_COMPILER_TYPE="" PYBIND11_BUILD_ABI="")
    endforeach()
endif()
target_compile_options(gpudsp_python PRIVATE -O1) # Glue, which is slow to optimise.
target_precompile_headers(gpudsp_python PRIVATE
    <gnuradio/sync_block.h> <pybind11/numpy.h> <pybind11/pybind11.h>)
set_target_properties(gpudsp_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
configure_file(${PROJECT_SOURCE_DIR}/cmake/python3.in ${PROJECT_BINARY_DIR}/python3/python3 @ONLY)

install(TARGETS gpudsp_python DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpudsp)

pybind11_add_module(_files MODULE NO_EXTRAS commands/files_python.cc)
target_link_libraries(_files PRIVATE gpudsp_files)
set_target_properties(_files PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package}/commands)
install(TARGETS _files DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpudsp/commands)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/*.py custom/*.py display/*.py extract/*.py kernel/*.py radio/*.py)
foreach(module IN ITEMS __init__.py _common.py gpudsp_python.pyi py.typed ${modules})
    cmake_path(GET module PARENT_PATH folder)
    configure_file(${module} ${package}/${module} COPYONLY)
    install(FILES ${module} DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpudsp/${folder})
endforeach()
# All that Python, GRC and the commands written in Python need. The tests start those
# commands hundreds of times, and write no bytecode themselves.
add_custom_target(python_package ALL COMMAND ${PYTHON_EXECUTABLE} -m compileall -q ${package})
add_dependencies(python_package gpudsp_python _files _inbox)

# In a launcher, `site` leads from its folder to the package. For the installed one, that is
# known only at installation.
set(site ../site)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/installed) # Or `sudo` would make it root's.
foreach(command cfar radar receive scan)
    set(template ${CMAKE_CURRENT_SOURCE_DIR}/commands/launcher.in)
    set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed/gpudsp_${command})
    configure_file(${template} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/gpudsp_${command} @ONLY)
    install(CODE "
        set(PYTHON_EXECUTABLE \"${PYTHON_EXECUTABLE}\")
        set(command ${command})
        get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
        get_filename_component(from \"${CMAKE_INSTALL_BINDIR}\" ABSOLUTE BASE_DIR \"\${prefix}\")
        get_filename_component(to \"${GR_PYTHON_DIR}\" ABSOLUTE BASE_DIR \"\${prefix}\")
        file(RELATIVE_PATH site \"\${from}\" \"\${to}\")
        configure_file(\"${template}\" \"${installed}\" @ONLY)")
    install(PROGRAMS ${installed} TYPE BIN)
endforeach()

if(ENABLE_TESTING)
    function(gpudsp_python_test name)
        gpudsp_add_test(${name} ${ARGN} COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
    endfunction()

    gpudsp_python_test(qa_angles DEVICES cpu test cuda)
    gpudsp_python_test(qa_arb_resampler DEVICES cpu test cuda)
    gpudsp_python_test(qa_array_blocks DEVICES cpu test cuda small)
    gpudsp_python_test(qa_burst_extractor DEVICES cpu test cuda)
    gpudsp_python_test(qa_bursts DEVICES cpu test cuda)
    gpudsp_python_test(qa_scanner DEVICES cpu cuda)
    gpudsp_python_test(qa_demodulators DEVICES cpu test cuda)
    gpudsp_python_test(qa_detection_log DEVICES cpu)
    gpudsp_python_test(qa_detections DEVICES cpu test cuda)
    gpudsp_python_test(qa_trend_check DEVICES cpu test cuda)
    gpudsp_python_test(qa_cfar_1d DEVICES cpu test cuda small)
    gpudsp_python_test(qa_cfar_2d DEVICES cpu test cuda small)
    gpudsp_python_test(qa_cfar_command DEVICES cpu cuda)
    gpudsp_python_test(qa_cfar_factor DEVICES cpu cuda)
    gpudsp_python_test(qa_chains DEVICES cpu test cuda)
    gpudsp_python_test(qa_channelizer DEVICES cpu test cuda)
    gpudsp_python_test(qa_commands DEVICES cpu cuda)
    gpudsp_python_test(qa_device_block DEVICES cpu cuda)
    gpudsp_python_test(qa_elementwise DEVICES cpu test cuda)
    gpudsp_python_test(qa_examples DEVICES cpu cuda)
    gpudsp_python_test(qa_fft_vcc DEVICES cpu test cuda small)
    gpudsp_python_test(qa_exit DEVICES cpu cuda)
    gpudsp_python_test(qa_fir_command DEVICES cpu cuda)
    gpudsp_python_test(qa_fir_filter DEVICES cpu test cuda)
    gpudsp_python_test(qa_first_run DEVICES cuda)
    gpudsp_python_test(qa_frame_blocks DEVICES cpu test cuda)
    gpudsp_python_test(qa_grc DEVICES cpu)
    gpudsp_python_test(qa_inbox DEVICES cpu)
    gpudsp_python_test(qa_interface DEVICES cpu cuda)
    gpudsp_python_test(qa_kernel DEVICES cpu test cuda)
    gpudsp_python_test(qa_latency DEVICES cpu test cuda SERIAL)
    gpudsp_python_test(qa_manual DEVICES cpu cuda)
    gpudsp_python_test(qa_map_sink DEVICES cpu)
    gpudsp_python_test(qa_noise_source DEVICES cpu test cuda)
    gpudsp_python_test(qa_passive DEVICES cpu test cuda)
    gpudsp_python_test(qa_passive_command DEVICES cpu cuda)
    gpudsp_python_test(qa_point_targets DEVICES cpu cuda)
    gpudsp_python_test(qa_pulse_framer DEVICES cpu test cuda)
    gpudsp_python_test(qa_python_blocks DEVICES cpu test cuda)
    gpudsp_python_test(qa_queues DEVICES cpu test cuda SERIAL)
    gpudsp_python_test(qa_radar DEVICES cpu cuda)
    gpudsp_python_test(qa_radar_command DEVICES cpu cuda)
    gpudsp_python_test(qa_random_graphs DEVICES cpu test cuda)
    gpudsp_python_test(qa_range_doppler DEVICES cpu test cuda)
    gpudsp_python_test(qa_receive_command DEVICES cpu cuda)
    gpudsp_python_test(qa_receiver_bank DEVICES cpu test cuda)
    gpudsp_python_test(qa_recordings DEVICES cpu)
    gpudsp_python_test(qa_resamplers DEVICES cpu test cuda)
    gpudsp_python_test(qa_sample_files DEVICES cpu)
    gpudsp_python_test(qa_scan_command DEVICES cpu cuda)
    gpudsp_python_test(qa_tap_files DEVICES cpu)
    gpudsp_python_test(qa_tracker DEVICES cpu)
    gpudsp_python_test(qa_translating DEVICES cpu test cuda)
    gpudsp_python_test(qa_transmit_guard DEVICES cpu)
    gpudsp_python_test(qa_usrp DEVICES cpu cuda)
    gpudsp_python_test(qa_usrp_commands DEVICES cpu cuda)
    gpudsp_python_test(qa_usrp_examples DEVICES cpu cuda)
endif()
