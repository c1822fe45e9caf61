# SPDX-License-Identifier: GPL-3.0-or-later

gpudsp_sources(
    clutter_canceller_impl.cc
    cross_ambiguity_impl.cc
    passive_cpu.cc
    passive_cuda.cu)
target_link_libraries(gpudsp_objects PRIVATE Eigen3::Eigen)
