gpudsp_sources(
    burst_detector_impl.cc
    burst_finder.cc
    burst_tracker.cc
    cell_jobs_cpu.cc
    cell_jobs_cuda.cu
    growth.cc
    kinship.cc
    noise_model.cc
    scanner.cc
    seeder.cc
    spectrogram.cc)

set_source_files_properties(cell_jobs_cpu.cc spectrogram.cc TARGET_DIRECTORY gpudsp_objects
    PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
