// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_operation.h"
#include "runtime/weights.h"
#include <array>

namespace gr::gpudsp {

//! A tile of the matrix, whose ports fit in a kernel's arguments.
struct matrix_job {
    static constexpr int max_inputs = 64, max_outputs = 8;
    std::array<const std::complex<float>*, max_inputs> in;
    std::array<std::complex<float>*, max_outputs> out;
    int inputs, outputs;
    const std::complex<float>* weights;
    int pitch;
    std::size_t count;
    bool adds; //!< The outputs hold the sums of the inputs before these.
};

void run_on_cpu(const matrix_job& job);
void run_on_cuda(const matrix_job& job, dev::stream& stream);

class matrix_product final : public runtime::stream_operation
{
public:
    using complex = std::complex<float>;
    static constexpr int max_ports = 1024;

    matrix_product(dev::device& device, const weights<complex>::matrix& rows)
        : stream_operation(device, format_of(rows)),
          matrix(device, "A", max_ports * max_ports, rows)
    {
    }

    void refresh() override { matrix.refresh(); }

    void enqueue(const runtime::chunk& chunk) override
    {
        const auto& [values, rows, cols] = matrix.current();
        for (int row = 0; row < rows; row += matrix_job::max_outputs)
            for (int col = 0; col < cols; col += matrix_job::max_inputs) {
                matrix_job job{ {},
                                {},
                                std::min(cols - col, matrix_job::max_inputs),
                                std::min(rows - row, matrix_job::max_outputs),
                                values.data() + row * cols + col,
                                cols,
                                chunk.items,
                                col > 0 };
                for (int i = 0; i < job.inputs; ++i)
                    job.in[i] = chunk.input<complex>(col + i);
                for (int i = 0; i < job.outputs; ++i)
                    job.out[i] = chunk.output<complex>(row + i);
                run(job, chunk.stream);
            }
    }

    weights<complex> matrix; //!< Its shape must stay as it is.

private:
    static runtime::stream_format format_of(const weights<complex>::matrix& rows)
    {
        runtime::stream_format format;
        format.outputs.assign(
            require_range("the number of rows of A", rows.size(), 1, max_ports),
            sizeof(complex));
        format.inputs.assign(
            require_range("the number of columns of A", rows[0].size(), 1, max_ports),
            sizeof(complex));
        return format;
    }
};

} // namespace gr::gpudsp
