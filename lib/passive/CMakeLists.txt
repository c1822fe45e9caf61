# SPDX-License-Identifier: GPL-3.0-or-later

gpudsp_sources(
    adaptive_filter_cpu.cc
    adaptive_filter_cuda.cu
    clutter_canceller_impl.cc
    correlator_cpu.cc
    correlator_cuda.cu
    cross_ambiguity_impl.cc)
target_link_libraries(gpudsp_objects PRIVATE Eigen3::Eigen)
