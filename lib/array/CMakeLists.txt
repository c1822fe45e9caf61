gpudsp_sources(
    power_spectrum_impl.cc
    spectrum_cpu.cc
    spectrum_cuda.cu)
