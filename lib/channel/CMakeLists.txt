gpudsp_sources(
    bank_jobs_cpu.cc
    bank_jobs_cuda.cu
    receiver_bank_impl.cc)
