gpudsp_sources(
    bank_jobs_cpu.cc
    bank_jobs_cuda.cu
    channelizer_ccf_impl.cc
    receiver_bank_impl.cc)
