gpudsp_sources(
    detection_log_impl.cc
    log_file.cc
    output_file.cc
    records.cc
    sigmf_log.cc)
