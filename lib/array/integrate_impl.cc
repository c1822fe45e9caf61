// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/sums.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/integrate.h>
#include <array>

namespace gr::gpudsp {
namespace {

constexpr int max_in_floats = 32; // Longer sums go on in doubles, to stay accurate.
constexpr int max_columns = 512;
constexpr int lanes = 8;

//! For one or two floats per row: the terms side by side in a vector.
template <int Width>
inline void sum_narrow(const integration_job& job)
{
    const int floats = job.terms * Width, whole = round_down(floats, lanes);
    for (std::size_t sum = 0; sum < job.sums; ++sum) {
        const float* in = job.in + sum * floats;
        std::array<double, Width> total{};
        for (int first = 0; first < whole; first += lanes * max_in_floats) {
            std::array<float, lanes> part{};
            for (int i = first; i < std::min(whole, first + lanes * max_in_floats);
                 i += lanes)
                for (int lane = 0; lane < lanes; ++lane)
                    part[lane] += in[i + lane];
            for (int c = 0; c < Width; ++c) {
                for (int lane = c + Width; lane < lanes; lane += Width)
                    part[c] += part[lane];
                total[c] += part[c];
            }
        }
        for (int c = 0; c < Width; ++c) {
            auto rest = static_cast<float>(total[c]);
            for (int i = whole + c; i < floats; i += Width)
                rest += in[i];
            job.out[sum * Width + c] = rest;
        }
    }
}

inline void sum_columns(const integration_job& job, std::size_t sum, int left)
{
    const std::size_t pitch = job.width;
    const int terms = job.terms, columns = std::min(max_columns, job.width - left);
    const float* in = job.in + sum * terms * pitch + left;
    float* out = job.out + sum * pitch + left;
    std::array<double, max_columns> total;
    for (int first = 0; first < terms; first += max_in_floats) {
        std::copy_n(in + first * pitch, columns, out);
        for (int term = first + 1; term < std::min(terms, first + max_in_floats); ++term)
            for (int c = 0; c < columns; ++c)
                out[c] += in[term * pitch + c];
        for (int c = 0; terms > max_in_floats && c < columns; ++c) {
            total[c] = (first > 0 ? total[c] : 0) + out[c];
            out[c] = static_cast<float>(total[c]);
        }
    }
}

GPUDSP_VECTORIZE void integrate_all(const integration_job& job)
{
    if (job.width <= 2)
        return job.width == 1 ? sum_narrow<1>(job) : sum_narrow<2>(job);
    for (std::size_t sum = 0; sum < job.sums; ++sum)
        for (int first = 0; first < job.width; first += max_columns)
            sum_columns(job, sum, first);
}

} // namespace

void run_on_cpu(const integration_job& job) { integrate_all(job); }

template <class T>
class integrate_impl final : public integrate<T>
{
public:
    integrate_impl(int decim, std::size_t bytes, const std::string& device)
        : integrate<T>(
              "gpudsp_integrate", stream_format::decimating(bytes, bytes, decim), device)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        const int terms = this->decimation(),
                  width = this->format().inputs[0] / sizeof(float);
        const integration_job job{
            chunk.input<float>(), chunk.output<float>(), chunk.items / terms, terms, width
        };
        run_job(job, chunk.stream);
    }
};

template <class T>
auto integrate<T>::make(int decim, int vlen, const std::string& device) -> sptr
{
    require_frame("decim", decim, "vlen", vlen);
    return gnuradio::make_block_sptr<integrate_impl<T>>(
        decim, item_bytes<T>("vlen", vlen), device);
}

template class integrate<float>;
template class integrate<gr_complex>;

} // namespace gr::gpudsp
