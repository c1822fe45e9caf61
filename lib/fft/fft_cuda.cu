// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "device/cuda_library.cuh"
#include "device/exit_gate.h"
#include "fft/cufft_plan.h"
#include "fft/fft.h"
#include <cufft.h>
#include <deque>

namespace gr::gpudsp {
namespace {

struct cufft_library : dev::cuda_library {
    cufft_library() : cuda_library("cuFFT", "cufft", CUFFT_VER_MAJOR) {}

    GPUDSP_IMPORT(create, cufftCreate);
    GPUDSP_IMPORT(set_allocation, cufftSetAutoAllocation);
    GPUDSP_IMPORT(plan, cufftMakePlanMany);
    GPUDSP_IMPORT(set_work, cufftSetWorkArea);
    GPUDSP_IMPORT(set_stream, cufftSetStream);
    GPUDSP_IMPORT(execute, cufftExecC2C);
    GPUDSP_IMPORT(destroy, cufftDestroy);
};

const cufft_library& cufft()
{
    static const cufft_library library;
    return library;
}

void check_fft(cufftResult status, const char* doing)
{
    if (status != CUFFT_SUCCESS)
        throw std::runtime_error(std::string("cuFFT failed while ") + doing + ": " +
                                 (status == CUFFT_ALLOC_FAILED
                                      ? "the GPU is out of memory"
                                      : "status " + std::to_string(status)));
}

constexpr int threads = 256;
constexpr int depth = 4;

// No plan is kept that needs more than this share of the GPU's free memory to work in.
constexpr std::size_t memory_share = 100;
// To finish in one go, a job may repeat up to this share of its rows.
constexpr std::size_t repeated_share = 64;

// A thread owns `depth` points, a block's width apart.
__global__ void
apply_window(const fft_job job, const iq* in, unsigned size, unsigned count, iq* out)
{
    const unsigned first = blockIdx.x * threads * depth + threadIdx.x;
    iq points[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        const unsigned i = min(first + k * threads, count - 1), place = i % size;
        const unsigned from = i + job.rotation - (place + job.rotation < size ? 0 : size);
        points[k] = in[from] * job.window[place];
        if (job.phasors)
            points[k] = points[k] * job.phasors[place];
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
                const auto shape = dev::cover(count, threads * depth, threads);
                dev::launch(apply_window, shape, stream, job, in, d_size, count, out);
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

cufft_plan::cufft_plan(dev::device& gpu)
{
    gpu.activate();
    check_fft(cufft().create(&d_handle), "starting a plan");
}

cufft_plan::cufft_plan(dev::device& gpu, int size, int batch, work memory, int hop)
    : cufft_plan(gpu)
{
    check_fft(cufft().set_allocation(d_handle, memory == work::own), "starting a plan");
    hop = hop == 0 ? size : hop;
    int* const embed = hop == size ? nullptr : &size;
    std::size_t* const bytes = &d_work_bytes;
    const auto plan = cufft().plan;
    check_fft(
        plan(d_handle, 1, &size, embed, 1, hop, embed, 1, size, CUFFT_C2C, batch, bytes),
        "planning a transform");
    dev::exit_gate::guard(dev::exit_gate::library::cufft);
}

cufft_plan::~cufft_plan() { cufft().destroy(d_handle); }

void cufft_plan::work_in(void* memory)
{
    check_fft(cufft().set_work(d_handle, memory), "lending a plan its memory");
}

void cufft_plan::transform(const iq* in, iq* out, bool forward, dev::stream& stream) const
{
    // A complex transform leaves its input as it was, whatever its signature says.
    float2* from = const_cast<float2*>(dev::as_float2(in));
    check_fft(cufft().set_stream(d_handle, stream.cuda()), "choosing a stream");
    const int sign = forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    check_fft(cufft().execute(d_handle, from, dev::as_float2(out), sign), "transforming");
}

std::unique_ptr<fft_engine> make_fft_cuda(dev::device& gpu, const fft_design& design)
{
    auto fused = make_windowed_fft_cuda(gpu, design);
    if (fused && design.always_windowed)
        return fused;
    return std::make_unique<cufft_engine>(gpu, design, std::move(fused));
}

} // namespace gr::gpudsp
