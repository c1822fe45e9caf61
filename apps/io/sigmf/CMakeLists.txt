target_sources(gpudsp_files PRIVATE
    sigmf_recorder.cc
    sigmf_recording.cc)
