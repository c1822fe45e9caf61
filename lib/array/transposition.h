// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_operation.h"

namespace gr::gpudsp {

//! \p Cell is an integer of the elements' size, so that every bit pattern passes.
template <class Cell>
struct transposition_job {
    const Cell* in;
    Cell* out;
    std::size_t frames;
    int rows, cols;
};

// Defined for 32 and 64 bits.
template <class Cell>
void run_on_cpu(const transposition_job<Cell>& job);
template <class Cell>
void run_on_cuda(const transposition_job<Cell>& job, dev::stream& stream);

template <class T>
class transposition final : public runtime::stream_operation
{
public:
    transposition(dev::device& device, int rows, int cols)
        : stream_operation(device, format_of(rows, cols)), d_rows(rows), d_cols(cols)
    {
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        if (d_rows == 1 || d_cols == 1)
            return chunk.stream.copy(
                chunk.out[0], chunk.in[0], chunk.items * d_cols * sizeof(T));
        using cell = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        run(transposition_job<cell>{ chunk.input<cell>(),
                                     chunk.output<cell>(),
                                     chunk.items / d_rows,
                                     d_rows,
                                     d_cols },
            chunk.stream);
    }

private:
    static runtime::stream_format format_of(int rows, int cols)
    {
        require_frame("rows", rows, "cols", cols);
        auto format =
            runtime::stream_format::frames(rows,
                                           runtime::item_bytes<T>("cols", cols),
                                           runtime::item_bytes<T>("rows", rows));
        format.decimation = rows;
        format.interpolation = cols;
        return format;
    }

    const int d_rows, d_cols;
};

} // namespace gr::gpudsp
