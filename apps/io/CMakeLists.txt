# Recordings, taps and tables. Only the commands link these, so blocks need no libsndfile.
add_library(gpudsp_files STATIC
    foreign_files.cc
    input_file.cc
    recorder.cc
    recorder_names.cc
    recording.cc
    sample_format.cc
    tap_file.cc)
target_include_directories(gpudsp_files PUBLIC .. ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpudsp_files
    PUBLIC gpudsp_writers spdlog::spdlog Boost::boost nlohmann_json::nlohmann_json
    PRIVATE PkgConfig::sndfile)
add_subdirectory(meta)
add_subdirectory(npy)
add_subdirectory(raw)
add_subdirectory(sigmf)
add_subdirectory(sound)
add_subdirectory(text)

if(ENABLE_TESTING)
    target_link_libraries(gpudsp_tests PRIVATE gpudsp_files gnuradio::gnuradio-blocks)
endif()
gpudsp_suite(qa_parsers_fuzz cpu)
gpudsp_suite(qa_recordings_fuzz cpu)
