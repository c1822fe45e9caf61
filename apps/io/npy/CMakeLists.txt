target_sources(gpudsp_files PRIVATE
    npy.cc
    npy_recording.cc)
