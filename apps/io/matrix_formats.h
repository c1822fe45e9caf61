// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The readers behind open_matrix(), and what they share.

#include "io/matrix_file.h"

namespace gr::gpudsp::io {

constexpr const char* matrix_limit_name = "2^28 cells per frame";

std::unique_ptr<matrix_file> open_npy_matrix(const std::string& path,
                                             const matrix_hints& hints,
                                             const warning_sink& warn);
std::unique_ptr<matrix_file> open_raw_matrix(const std::string& path,
                                             const matrix_hints& hints,
                                             const warning_sink& warn);

//! Frames that are in memory whole.
std::unique_ptr<matrix_file> matrix_of(std::vector<float> cells,
                                       matrix_shape frame,
                                       bool was_complex,
                                       bool is_fortran_order = false);

//! A hint may repeat the file's shape, or cut a single row or column into frames.
matrix_shape settle_shape(const std::string& path,
                          matrix_shape own,
                          std::uint64_t frames,
                          const matrix_hints& hints);

} // namespace gr::gpudsp::io
