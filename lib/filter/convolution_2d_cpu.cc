// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/convolution_2d.h"
#include "vectorize.h"
#include <array>

namespace gr::gpudsp {
namespace {

constexpr int segment = 1024;
constexpr int max_in_part = 64; // Partial sums limit a large kernel's rounding error.

GPUDSP_VECTORIZE void filter_segment(
    const convolution_2d_job& job, const float* frame, int row, int first, float* out)
{
    const int count = std::min(segment, job.cols - first);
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
    for (std::size_t frame = 0; frame < job.frames * cells; frame += cells)
        for (int row = 0; row < job.rows; ++row)
            for (int col = 0; col < job.cols; col += segment)
                filter_segment(job,
                               job.in + frame,
                               row,
                               col,
                               job.out + frame + row * job.cols + col);
}

} // namespace gr::gpudsp
