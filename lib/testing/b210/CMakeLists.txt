# SPDX-License-Identifier: GPL-3.0-or-later

# A simulated B210, which UHD loads from UHD_MODULE_PATH. script.h lists its arguments.
find_package(UHD 4.0 QUIET)
if(NOT UHD_FOUND)
    message(STATUS "UHD's headers are absent, so the tests of the radio will be skipped")
    return()
endif()

add_library(simulated_b210 MODULE air.cc board.cc module.cc receiver.cc script.cc transmitter.cc)
target_include_directories(simulated_b210 SYSTEM PRIVATE ${UHD_INCLUDE_DIRS})
target_link_libraries(simulated_b210 PRIVATE ${UHD_LIBRARIES})
target_compile_options(simulated_b210 PRIVATE -ffinite-math-only -fno-trapping-math) # To vectorise.
set_target_properties(simulated_b210 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/uhd)
