gpudsp_sources(
    cpu_device.cc
    cuda_device.cu
    device.cc
    exit_gate.cc
    test_device.cc)

gpudsp_suite(qa_device cpu test cuda)
