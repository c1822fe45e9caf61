# SPDX-License-Identifier: GPL-3.0-or-later

gpudsp_sources(
    adaptive_filter_cpu.cc
    adaptive_filter_cuda.cu
    clutter_canceller_impl.cc
    correlator_cpu.cc
    correlator_cuda.cu
    cross_ambiguity_impl.cc
    inputs.cc)
# Not linked to the target, so that the other files' commands need not name it.
set_source_files_properties(adaptive_filter_cpu.cc TARGET_DIRECTORY gpudsp_objects
    PROPERTIES COMPILE_OPTIONS "-isystem;${EIGEN3_INCLUDE_DIR}" SKIP_PRECOMPILE_HEADERS ON)
