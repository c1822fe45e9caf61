# SPDX-License-Identifier: GPL-3.0-or-later

gpudsp_sources(
    chirp.cc
    doppler_design.cc
    echoes_cuda.cu
    map_steps_cpu.cc
    map_steps_cuda.cu
    pulse_framer_impl.cc
    pulse_grid.cc
    radar_scene_impl.cc
    range_compression.cc
    range_doppler_impl.cc
    range_doppler_map.cc
    row_cutting_cuda.cu
    tracker_impl.cc
    transmit_guard_impl.cc)
