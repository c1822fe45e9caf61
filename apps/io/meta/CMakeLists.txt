target_sources(gpudsp_files PRIVATE
    meta_recording.cc)
