// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/stream_operation.h"
#include "runtime/weights.h"

namespace gr::gpudsp {

//! `out[r][c] = sum kernel[i][j] in[r + below() - i][c + right() - j]`, in each frame.
struct convolution_2d_job {
    const float* in;
    float* out;
    std::size_t frames;
    int rows, cols;
    const float* kernel;
    int kernel_rows, kernel_cols;

    GPUDSP_SHARED int below() const { return (kernel_rows - 1) / 2; }
    GPUDSP_SHARED int right() const { return (kernel_cols - 1) / 2; }
};

void run_on_cpu(const convolution_2d_job& job);
void run_on_cuda(const convolution_2d_job& job, dev::stream& stream);

class convolution_2d final : public runtime::stream_operation
{
public:
    static constexpr int max_weights = 1 << 16;

    convolution_2d(dev::device& device,
                   int rows,
                   int cols,
                   const weights<float>::matrix& first)
        : stream_operation(device, format_of(rows, cols)),
          kernel(device, "kernel", max_weights, first),
          d_rows(rows),
          d_cols(cols)
    {
    }

    void refresh() override { kernel.refresh(); }

    void enqueue(const runtime::chunk& chunk) override
    {
        const auto& [values, rows, cols] = kernel.current();
        run(convolution_2d_job{ chunk.input<float>(),
                                chunk.output<float>(),
                                chunk.items / d_rows,
                                d_rows,
                                d_cols,
                                values.data(),
                                rows,
                                cols },
            chunk.stream);
    }

    weights<float> kernel;

private:
    static runtime::stream_format format_of(int rows, int cols)
    {
        require_frame("rows", rows, "cols", cols);
        return runtime::stream_format::frames(
            rows, cols * sizeof(float), cols * sizeof(float));
    }

    const int d_rows, d_cols;
};

} // namespace gr::gpudsp
