# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpudsp_fir main.cc tap_flags.cc workers.cc)
target_link_libraries(gpudsp_fir PRIVATE gpudsp_command gnuradio::gnuradio-fft Volk::volk)
install(TARGETS gpudsp_fir)
