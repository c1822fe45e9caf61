# SPDX-License-Identifier: GPL-3.0-or-later

# Registers a test once for each device in DEVICES: cpu, test (a GPU's rules without a
# GPU), cuda, or small (the GPU, held to 48 KiB of shared memory). A test that finds no
# GPU exits with 77 and counts as skipped.
function(gpudsp_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SERIAL" "" "DEVICES;COMMAND")
    foreach(device IN LISTS arg_DEVICES)
        set(environment
            GR_CONF_GPUDSP_TEST_DEVICES=1
            GR_CONF_LOG_LOG_FILE=stderr
            GR_CONF_LOG_LOG_LEVEL=info
            PYTHONDONTWRITEBYTECODE=1
            PYTHONPATH=${PROJECT_BINARY_DIR}/site
            GRC_BLOCKS_PATH=${GPUDSP_GRC_DIR}
            GPUDSP_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
        if(device STREQUAL small)
            list(APPEND environment GR_CONF_GPUDSP_DEVICE=cuda GPUDSP_TEST_SHARED_MEMORY=49152)
        else()
            list(APPEND environment GR_CONF_GPUDSP_DEVICE=${device})
        endif()
        add_test(NAME ${name}.${device} COMMAND ${arg_COMMAND})
        set_tests_properties(${name}.${device} PROPERTIES
            ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600 RUN_SERIAL ${arg_SERIAL})
    endforeach()
endfunction()
