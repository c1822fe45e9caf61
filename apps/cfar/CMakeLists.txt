# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpudsp_cfar main.cc options.cc search.cc)
target_link_libraries(gpudsp_cfar PRIVATE gpudsp_command)
install(TARGETS gpudsp_cfar)
