# SPDX-License-Identifier: GPL-3.0-or-later

target_sources(gpudsp_files PRIVATE
    matrix_file.cc
    npy.cc
    tap_file.cc
    tap_text.cc
    text_commas.cc
    text_heading.cc
    text_lines.cc
    text_number.cc
    text_table.cc
    text_table_parser.cc)

gpudsp_suite(qa_parsers_fuzz cpu)
