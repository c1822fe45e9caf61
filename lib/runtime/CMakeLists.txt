gpudsp_sources(
    array_runner.cc
    batching.cc
    buffer_sizer.cc
    driver.cc
    edges.cc
    frame_cutter.cc
    neighbours.cc
    operation.cc
    output_window.cc
    pipeline.cc
    ring.cc
    session.cc
    starvation_probe.cc)

gpudsp_suite(qa_batching cpu)
gpudsp_suite(qa_pipeline test cuda)
gpudsp_suite(qa_block_base cpu test cuda)
gpudsp_suite(qa_faults test)
gpudsp_suite(qa_lifetime test cuda SERIAL)
