gpudsp_sources(
    cufft_plan.cu
    fft_cpu.cc
    fft_cuda.cu
    fftw_plans.cc
    windowed_fft.cu)
