# SPDX-License-Identifier: GPL-3.0-or-later
#
# find_package(gnuradio-gpudsp) gives the target gnuradio::gnuradio-gpudsp.

include(CMakeFindDependencyMacro)
find_dependency(Gnuradio 3.10.5 COMPONENTS analog blocks fft filter)
include(${CMAKE_CURRENT_LIST_DIR}/gnuradio-gpudspTargets.cmake)
