gpudsp_sources(
    device_block.cc
    pipeline.cc
    stream_buffer.cc
    topology.cc
    unlock_loss.cc)

gpudsp_suite(qa_batching cpu)
gpudsp_suite(qa_pipeline test cuda)
gpudsp_suite(qa_device_block_api cpu test cuda)
gpudsp_suite(qa_faults test)
gpudsp_suite(qa_lifetime test cuda SERIAL)
