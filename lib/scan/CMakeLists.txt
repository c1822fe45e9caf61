gpudsp_sources(
    burst_detector_impl.cc
    cell_jobs_cpu.cc
    cell_jobs_cuda.cu
    growth.cc
    kinship.cc
    scanner.cc
    spectrogram.cc)

set_source_files_properties(cell_jobs_cpu.cc spectrogram.cc TARGET_DIRECTORY gpudsp_objects
    PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
