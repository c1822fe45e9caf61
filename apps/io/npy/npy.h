// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The header of NumPy's .npy files.

#include "io/containers.h"

namespace gr::gpudsp::io {

struct npy_header {
    sample_format format;
    std::vector<std::uint64_t> shape;
    bool is_fortran_order = false; //!< The first index runs fastest.
    stretch data = {};             //!< Its size fits 63 bits.
};

//! Refuses what is not a whole array of numbers.
npy_header read_npy_header(const input_file& file);

//! 128 bytes, which hold any two axes, so that a writer can fill in the shape last.
std::string make_npy_header(const npy_header& header);

} // namespace gr::gpudsp::io
