gpudsp_sources(
    detection_log_impl.cc
    log_file.cc
    records.cc
    sigmf_log.cc)

# The commands write their files with these too.
add_library(gpudsp_writers STATIC sigmf_writer.cc staged_file.cc)
target_include_directories(gpudsp_writers PRIVATE ..)
target_link_libraries(gpudsp_writers PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
target_link_libraries(gpudsp_objects PRIVATE gpudsp_writers)
