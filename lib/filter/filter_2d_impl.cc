// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/filter_jobs.h"
#include "runtime/weights.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/filter_2d.h>
#include <array>

namespace gr::gpudsp {
namespace {

constexpr int segment = 1024;
constexpr int max_in_part = 64; // Partial sums limit a large kernel's rounding error.

GPUDSP_VECTORIZE void filter_segment(
    const convolution_2d_job& job, const float* frame, int row, int first, float* out)
{
    const int count = std::min(segment, job.cols - first);
    out += first;
    std::array<float, segment> part;
    std::fill_n(part.begin(), count, 0.0F);
    std::fill_n(out, count, 0.0F);
    const auto gather = [&] {
        for (int c = 0; c < count; ++c)
            out[c] += std::exchange(part[c], 0.0F);
    };

    int terms = 0;
    const int last_i = std::min(job.kernel_rows - 1, row + job.below());
    for (int i = std::max(0, row + job.below() - job.rows + 1); i <= last_i; ++i) {
        const float* in = frame + (row + job.below() - i) * job.cols;
        for (int j = 0; j < job.kernel_cols; ++j) {
            const float weight = job.kernel[i * job.kernel_cols + j];
            const int shift = first + job.right() - j,
                      end = std::min(count, job.cols - shift);
            for (int c = std::max(0, -shift); c < end; ++c)
                part[c] += weight * in[c + shift];
            if (++terms % max_in_part == 0)
                gather();
        }
    }
    gather();
}

} // namespace

void run_on_cpu(const convolution_2d_job& job)
{
    const std::size_t cells = static_cast<std::size_t>(job.rows) * job.cols;
    for (std::size_t at = 0; at < job.frames * cells; at += cells)
        for (int row = 0; row < job.rows; ++row)
            for (int col = 0; col < job.cols; col += segment)
                filter_segment(job, job.in + at, row, col, job.out + at + row * job.cols);
}

class filter_2d_impl final : public filter_2d
{
public:
    filter_2d_impl(int rows, int cols, const matrix& kernel, const std::string& device)
        : filter_2d(
              "gpudsp_filter_2d",
              stream_format::framed(rows, cols * sizeof(float), cols * sizeof(float)),
              device),
          d_kernel(compute_device(), "kernel", max_weights, kernel),
          d_rows(rows),
          d_cols(cols)
    {
    }

    matrix kernel() const override { return d_kernel.get(); }
    void set_kernel(const matrix& kernel) override { d_kernel.set(kernel); }

    void enqueue(const chunk& chunk) override
    {
        const auto& [values, rows, cols] = d_kernel.current();
        const auto *in = chunk.input<float>(), *kernel = values.data();
        auto* out = chunk.output<float>();
        const std::size_t frames = chunk.items / d_rows;
        const convolution_2d_job job{
            in, out, frames, d_rows, d_cols, kernel, rows, cols
        };
        run_job(job, chunk.stream);
    }

private:
    static constexpr int max_weights = 1 << 16;

    std::size_t begin_call(std::size_t items) override
    {
        d_kernel.refresh();
        return items;
    }

    weights<float> d_kernel;
    const int d_rows, d_cols;
};

auto filter_2d::make(int rows, int cols, const matrix& kernel, const std::string& device)
    -> sptr
{
    require_frame("rows", rows, "cols", cols);
    return gnuradio::make_block_sptr<filter_2d_impl>(rows, cols, kernel, device);
}

} // namespace gr::gpudsp
