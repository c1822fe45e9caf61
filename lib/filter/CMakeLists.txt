gpudsp_sources(
    arb_resampling_cuda.cu
    convolution_2d_cuda.cu
    filter_2d_impl.cc
    fir_direct_cpu.cc
    fir_direct_cuda.cu
    fir_filter_impl.cc
    fir_fused_cuda.cu
    fir_kernel.cc
    fir_methods.cc
    fir_settings.cc
    fir_spectral_cpu.cc
    fir_spectral_cuda.cu
    fir_stream.cc
    fir_tiled_cpu.cc
    fir_tiled_cuda.cu
    pfb_arb_resampler_impl.cc
    samples.cc
    single_pole_cuda.cu
    single_pole_iir_filter_impl.cc
    translating_filter_impl.cc)

gpudsp_suite(qa_fir_stream cpu test cuda small)
