target_sources(gpudsp_files PRIVATE
    raw_recording.cc)
