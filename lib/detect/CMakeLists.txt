gpudsp_sources(
    cfar_1d_impl.cc
    cfar_2d_impl.cc
    cfar_2d_kernel.cc
    cfar_cells_cuda.cu
    cfar_cpu.cc
    cfar_detector.cc
    cfar_factor.cc
    cfar_sums_cuda.cu
    hit_list.cc
    hit_list_cuda.cu
    sidelobes.cc
    target_extractor_impl.cc
    trend_check_impl.cc
    trend_cuda.cu)

gpudsp_suite(qa_gamma_distribution cpu)
