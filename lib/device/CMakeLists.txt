gpudsp_sources(
    cpu_device.cc
    cuda_device.cu
    device.cc
    exit_gate.cc
    memory_kernel.cc
    test_device.cc)
if(NOT GPUDSP_HAVE_CUDA)
    gpudsp_sources(cuda_absent.cc)
endif()

gpudsp_suite(qa_device cpu test cuda)
