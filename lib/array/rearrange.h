// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Jobs that move cells and compute nothing.

#include "device/for_each.h"
#include "iq.h"

namespace gr::gpudsp {

//! For for_each(): lays rows that start `hop` apart end to end. They may overlap.
struct row_copy {
    const iq* in;
    iq* out;
    int hop, size;

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        out[row * size + col] = in[row * hop + col];
    }
};

//! For for_each(), with one row.
template <class T>
struct gather {
    const T* in;
    const unsigned* places;
    T* out;

    GPUDSP_SHARED void operator()(int /*row*/, int i) const { out[i] = in[places[i]]; }
};

//! For for_each_transposed(). \p Cell is float or iq.
template <class Cell>
struct transposition {
    const Cell* in;
    Cell* out;
    int rows, cols;

    GPUDSP_SHARED Cell read(std::size_t frame, int row, int col) const
    {
        return (in + frame * (rows * cols))[row * cols + col];
    }
    GPUDSP_SHARED void write(std::size_t frame, int row, int col, Cell value) const
    {
        (out + frame * (rows * cols))[col * rows + row] = value;
    }
};

template <class Cell>
void transpose_frames(
    const Cell* in, Cell* out, int frames, int rows, int cols, dev::stream& stream)
{
    if (rows == 1 || cols == 1)
        return stream.copy(out, in, sizeof(Cell) * frames * rows * cols);
    for_each_transposed(
        transposition<Cell>{ in, out, rows, cols }, frames, rows, cols, stream);
}

} // namespace gr::gpudsp
