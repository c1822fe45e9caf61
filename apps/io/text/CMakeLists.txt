target_sources(gpudsp_files PRIVATE
    matrix_text.cc
    tap_text.cc
    text_axis.cc
    text_commas.cc
    text_encoding.cc
    text_heading.cc
    text_lines.cc
    text_number.cc
    text_octave.cc
    text_rows.cc
    text_table.cc
    text_table_parser.cc)
