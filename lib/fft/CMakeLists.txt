gpudsp_sources(
    fft_cpu.cc
    fft_cuda.cu
    windowed_fft.cu)
