gpudsp_sources(
    channel_recorder_impl.cc
    channelizer_ccf_impl.cc
    demodulator_bank_impl.cc
    jobs_cpu.cc
    jobs_cuda.cu
    receiver_bank_impl.cc)
