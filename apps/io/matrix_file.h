// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Power maps in .npy, raw and text files.

#include "io/recording.h"

namespace gr::gpudsp::io {

constexpr std::size_t max_matrix_cells = 1 << 28;

struct matrix_shape {
    std::size_t rows = 0, cols = 0;

    std::size_t cells() const { return rows * cols; }
};

//! Frames of one shape. Failures throw std::runtime_error, naming the file and the cause.
class matrix_file
{
public:
    virtual ~matrix_file() = default;

    /*!
     * Reads up to \p maximum frames, row after row. Integers are as stored, and a complex
     * cell is its squared magnitude. A pipe gives the frames that have arrived. Returns 0
     * only at the end.
     */
    virtual std::size_t read(float* cells, std::size_t maximum) = 0;

    matrix_shape shape;
    std::optional<std::uint64_t> frames; //!< Nothing for a pipe.
    bool is_complex = false;
};

struct matrix_hints {
    std::optional<matrix_shape> shape;   //!< Without it, raw samples are one row.
    std::optional<sample_format> format; //!< Of raw samples.
    std::string columns;                 //!< Of text: the user's --columns, or empty.
};

//! Throws std::invalid_argument if a hint contradicts the file.
std::unique_ptr<matrix_file>
open_matrix(const std::string& path, const matrix_hints& hints, const warning_sink& warn);

} // namespace gr::gpudsp::io
