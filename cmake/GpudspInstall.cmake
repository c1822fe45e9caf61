# SPDX-License-Identifier: GPL-3.0-or-later
#
# Where things go, and how they find each other there. The prefix may still change after
# configuring, by `cmake --install --prefix` or for a package, so nothing here names it.

include(CMakePackageConfigHelpers)

# Sets the run path of what is installed in FOLDER, for the targets that follow.
macro(gpudsp_set_run_path folder)
    cmake_path(ABSOLUTE_PATH ${folder} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
    file(RELATIVE_PATH way ${from} ${CMAKE_INSTALL_FULL_LIBDIR})
    set(CMAKE_INSTALL_RPATH $ORIGIN/${way})
endmacro()
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # For a GNU Radio outside the system's folders.

# GR_PYTHON_DIR is queried from Python at install time, unless the user has set it.
# GNU Radio's own choice for /usr is a folder that Debian's Python does not search.
if(ENABLE_PYTHON)
    set(GPUDSP_PYTHON_MODULE_DIR ${GR_PYTHON_DIR}/gnuradio/gpudsp)
    set(inspect "\"${PYTHON_EXECUTABLE}\" \"${CMAKE_CURRENT_LIST_DIR}/inspect_prefix.py\"")
    if(DEFINED CACHE{GR_PYTHON_DIR})
        install(CODE "set(python_dir \"${GR_PYTHON_DIR}\")")
    else()
        install(CODE "execute_process(COMMAND ${inspect} \"\${CMAKE_INSTALL_PREFIX}\"
            OUTPUT_VARIABLE python_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)")
        set(GR_PYTHON_DIR "\${python_dir}")
    endif()
endif()

# Call this last.
function(gpudsp_finish_install)
    set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-gpudsp)
    write_basic_package_version_file(gnuradio-gpudspConfigVersion.cmake COMPATIBILITY SameMinorVersion)
    install(EXPORT gnuradio-gpudspTargets NAMESPACE gnuradio:: DESTINATION ${config_dir})
    install(FILES cmake/gnuradio-gpudspConfig.cmake
                  ${PROJECT_BINARY_DIR}/gnuradio-gpudspConfigVersion.cmake DESTINATION ${config_dir})
    install(DIRECTORY include/gnuradio TYPE INCLUDE)
    install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
    install(DIRECTORY docs TYPE DOC)
    install(FILES MANIFEST.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/manifests/gpudsp
            RENAME MANIFEST-${PROJECT_VERSION}.yml)
    if(ENABLE_PYTHON)
        install(CODE "if(\"\$ENV{DESTDIR}\" STREQUAL \"\")
            execute_process(COMMAND ${inspect} \"\${CMAKE_INSTALL_PREFIX}\" \"\${python_dir}\"
                            \"${CMAKE_INSTALL_DATADIR}\" \"${CMAKE_INSTALL_BINDIR}\")
        endif()")
    endif()
endfunction()
