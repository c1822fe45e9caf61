target_link_libraries(gpudsp_files PRIVATE PkgConfig::libarchive)
target_sources(gpudsp_files PRIVATE sigmf.cc sigmf_archive.cc)
