# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpudsp_fir
    workers.cc
    main.cc
    tap_flags.cc
    window_filter.cc
    window_reader.cc)
target_link_libraries(gpudsp_fir PRIVATE gpudsp_command Volk::volk)
install(TARGETS gpudsp_fir)
