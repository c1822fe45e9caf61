# SPDX-License-Identifier: GPL-3.0-or-later

include(shared_text.cmake)

file(REMOVE_RECURSE ${GPUDSP_GRC_DIR}) # An entry may have been renamed.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.block.yml *.block.yml.in)
foreach(entry IN LISTS entries)
    string(REGEX REPLACE "\\.in$" "" name ${entry})
    configure_file(${entry} ${GPUDSP_GRC_DIR}/${name} @ONLY)
endforeach()
install(DIRECTORY ${GPUDSP_GRC_DIR}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
