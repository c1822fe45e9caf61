target_sources(gpudsp_files PRIVATE npy.cc)
