gpudsp_sources(
    detection_log_impl.cc
    log_file.cc
    output_file.cc
    records.cc
    sigmf_log.cc)

# Sample, tap and matrix files. Only the commands link these, so blocks need no libsndfile.
add_library(gpudsp_files STATIC
    foreign_files.cc
    input_file.cc
    matrix_binary.cc
    matrix_file.cc
    matrix_text.cc
    npy.cc
    npy_recording.cc
    raw_recording.cc
    recorder.cc
    recording.cc
    sample_format.cc
    sigmf_recorder.cc
    sigmf_recording.cc
    sound_losses.cc
    sound_recorder.cc
    sound_recording.cc
    staged_file.cc
    tap_file.cc
    tap_text.cc
    text_axis.cc
    text_commas.cc
    text_encoding.cc
    text_heading.cc
    text_lines.cc
    text_number.cc
    text_octave.cc
    text_rows.cc
    text_table.cc
    text_table_parser.cc
    wav_extent.cc)
target_include_directories(gpudsp_files PUBLIC ..)
target_link_libraries(gpudsp_files
    PUBLIC spdlog::spdlog Boost::boost
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::sndfile)
if(ENABLE_TESTING)
    target_link_libraries(gpudsp_tests PRIVATE gpudsp_files)
endif()
gpudsp_suite(qa_parsers_fuzz cpu)
gpudsp_suite(qa_recordings_fuzz cpu)
