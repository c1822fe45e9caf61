// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "fft/cufft_plan.h"
#include "fft/fft.h"
#include <deque>

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int depth = 4;

// No plan is kept that needs more than this share of the GPU's free memory to work in.
constexpr std::size_t memory_share = 100;
// To finish in one go, a job may repeat up to this share of its rows.
constexpr std::size_t repeated_share = 64;

// A thread owns `depth` points, a block's width apart.
__global__ void apply_window(const float2* __restrict__ in,
                             const float* __restrict__ window,
                             const float2* __restrict__ phasors,
                             unsigned size,
                             unsigned rotation,
                             unsigned count,
                             float2* __restrict__ out)
{
    const unsigned first = blockIdx.x * threads * depth + threadIdx.x;
    float2 points[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        const unsigned i = min(first + k * threads, count - 1), place = i % size;
        const unsigned from = i + rotation - (place + rotation < size ? 0 : size);
        points[k] = multiply_add(in[from], window[place], {});
        if (phasors)
            points[k] = points[k] * phasors[place];
    }
#pragma unroll
    for (int k = 0; k < depth; ++k)
        if (first + k * threads < count)
            out[first + k * threads] = points[k];
}

// A cuFFT plan is for a fixed number of rows, so there is one for each power of two.
class cufft_engine final : public fft_engine
{
public:
    cufft_engine(dev::device& gpu,
                 const fft_design& design,
                 std::unique_ptr<fft_engine> fused)
        : d_size(design.size),
          d_hop(design.hop),
          d_forward(design.forward),
          d_fused(std::move(fused))
    {
        const std::size_t max_work = gpu.free_memory() / memory_share;
        std::size_t work = 0;
        for (std::size_t rows = 1; rows == 1 || rows <= design.usual_rows; rows *= 2) {
            d_plans.emplace_back(
                gpu, design.size, rows, cufft_plan::work::lent, design.hop);
            if (rows > 1 && d_plans.back().work_bytes() > max_work) {
                d_plans.pop_back();
                break;
            }
            work = std::max(work, d_plans.back().work_bytes());
        }
        d_work = { gpu, work };
        for (cufft_plan& plan : d_plans)
            plan.work_in(d_work.data());
    }

    void run(const fft_job& job, dev::stream& stream) override
    {
        if (job.window && d_fused)
            return d_fused->run(job, stream);
        std::size_t level = d_plans.size() - 1;
        const auto rows = [&] { return std::size_t{ 1 } << level; };
        for (std::size_t done = 0; done < job.rows; done += rows()) {
            const std::size_t left = job.rows - done;
            while (rows() > left && (rows() > job.rows || rows() >= 2 * left ||
                                     (rows() - left) * repeated_share > job.rows))
                --level;
            done = std::min(done, job.rows - rows());
            const iq* in = job.in + done * d_hop;
            iq* out = job.out + done * d_size;
            if (job.window) {
                const unsigned count = d_size << level;
                dev::launch(apply_window,
                            dev::cover(count, threads * depth, threads),
                            stream,
                            dev::as_float2(in),
                            job.window,
                            dev::as_float2(job.phasors),
                            d_size,
                            job.rotation,
                            count,
                            dev::as_float2(out));
                in = out;
            }
            d_plans[level].transform(in, out, d_forward, stream);
        }
    }

private:
    const unsigned d_size, d_hop;
    const bool d_forward;
    const std::unique_ptr<fft_engine> d_fused;
    dev::array<std::byte> d_work; //!< Of all plans, which run in turn.
    std::deque<cufft_plan> d_plans;
};

} // namespace

std::unique_ptr<fft_engine> make_fft_cuda(dev::device& gpu, const fft_design& design)
{
    auto fused = make_windowed_fft_cuda(gpu, design);
    if (fused && design.always_windowed)
        return fused;
    return std::make_unique<cufft_engine>(gpu, design, std::move(fused));
}

} // namespace gr::gpudsp
