# SPDX-License-Identifier: GPL-3.0-or-later

gpudsp_sources(
    chirp.cc
    doppler_transform.cc
    pulse_framer_impl.cc
    radar_scene_impl.cc
    range_compression.cc
    range_doppler_impl.cc
    steps_cuda.cu
    tracker_impl.cc
    transmit_guard_impl.cc)
