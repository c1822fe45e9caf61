gpudsp_sources(
    elementwise_cpu.cc
    elementwise_cuda.cu
    elementwise_impl.cc
    fft_vcc_impl.cc
    fourier.cc
    fourier_cpu.cc
    fourier_cuda.cu
    fourier_fused_cuda.cu
    integrate_impl.cc
    integration_cpu.cc
    integration_cuda.cu
    lane_fft.cc
    matrix_fft.cc
    matrix_product_cpu.cc
    matrix_product_cuda.cu
    multiply_matrix_cc_impl.cc
    noise_cpu.cc
    noise_cuda.cu
    noise_source_impl.cc
    power_spectrum_impl.cc
    spectrum_cpu.cc
    spectrum_cuda.cu
    transpose_impl.cc
    transposition_cpu.cc
    transposition_cuda.cu)

gpudsp_suite(qa_matrix_fft cpu)
