gpudsp_sources(
    array_runner.cc
    block_ports.cc
    buffer_sizer.cc
    call_planner.cc
    device_block.cc
    frame_cutter.cc
    operation.cc
    pipeline.cc
    stall_probe.cc
    stream_buffer.cc
    topology.cc
    unlock_loss.cc)

gpudsp_suite(qa_batching cpu)
gpudsp_suite(qa_pipeline test cuda)
gpudsp_suite(qa_device_block_api cpu test cuda)
gpudsp_suite(qa_faults test)
gpudsp_suite(qa_lifetime test cuda SERIAL)
