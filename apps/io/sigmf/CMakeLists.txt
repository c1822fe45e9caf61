target_link_libraries(gpudsp_files PRIVATE PkgConfig::libarchive)
target_sources(gpudsp_files PRIVATE
    sigmf_archive.cc
    sigmf_recorder.cc
    sigmf_recording.cc)
