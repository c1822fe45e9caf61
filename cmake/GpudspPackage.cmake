# SPDX-License-Identifier: GPL-3.0-or-later
#
# The Debian package, which scripts/package makes.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gr-gpudsp contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GNU Radio filters, detectors and radar blocks for NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Without a GPU, the same blocks run on the CPU.")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuradio, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-matplotlib, python3-pyqtgraph")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gnuradio-dev)
include(CPack)
