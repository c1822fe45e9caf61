// SPDX-License-Identifier: GPL-3.0-or-later

// Transforms of rows so short that calls would cost more than the arithmetic. Eight rows
// go at once, one in each lane.

#include "array/fourier_short_cpu.h"
#include "array/lane_fft.h"

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

class short_fourier final : public fourier_engine
{
public:
    explicit short_fourier(const fourier_design& design)
        : d_sign(design.forward ? 1 : -1), d_fft(design.size), d_points(design.size)
    {
    }

    void run(const fourier_job& job, dev::stream& stream) override
    {
        stream.call([this, job] { transform(job); });
    }

private:
    // An inverse is a transform between two conjugations.
    GPUDSP_VECTORIZE void transform(const fourier_job& job)
    {
        const std::size_t size = d_points.size();
        for (std::size_t first = 0; first < job.rows; first += lanes::width) {
            // Lanes past the end repeat the last row.
            std::size_t origins[lanes::width];
            for (int lane = 0; lane < lanes::width; ++lane)
                origins[lane] = std::min(first + lane, job.rows - 1) * size;

            for (std::size_t n = 0, from = job.rotation; n < size; ++n, ++from) {
                from = from < size ? from : 0;
                lanes x = gather_lanes(job.in + from, origins);
                if (job.weights)
                    x = x * job.weights[n];
                if (job.turns)
                    x = x * job.turns[n];
                d_points[n] = { x.re, x.im * d_sign };
            }
            d_fft.run(d_points.data());
            for (std::size_t k = 0; k < size; ++k) {
                const lanes& bin = d_points[d_fft.place_of(static_cast<int>(k))];
                scatter_lanes({ bin.re, bin.im * d_sign }, job.out + k, origins);
            }
        }
    }

    const float d_sign;
    const lane_fft d_fft;
    std::vector<lanes> d_points;
};

} // namespace

std::unique_ptr<fourier_engine> make_short_fourier_cpu(const fourier_design& design)
{
    return std::make_unique<short_fourier>(design);
}

} // namespace gr::gpudsp
