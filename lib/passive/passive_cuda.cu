// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda_library.cuh"
#include "device/exit_gate.h"
#include "device/for_each.cuh"
#include "fft/block_fft.cuh"
#include "passive/adaptive_filter.h"
#include <cusolverDn.h>

namespace gr::gpudsp {

GPUDSP_GRID_JOB(passive::sum_runs);
GPUDSP_GRID_JOB(passive::sum_batches);
GPUDSP_GRID_JOB(passive::fill_gram);

namespace passive {
namespace {

//! Twice the canceller's most delays, and within 48 KiB of shared memory.
using segment_fft = block_fft<16, 16, 16, 2>;
using thread_points = float2[segment_fft::points];

//! The place in a segment of the thread's point \p i.
__device__ __forceinline__ int place_of(int i)
{
    return i * segment_fft::threads + threadIdx.x;
}

//! As signal_view::load(), for the thread's own points. All the reads begin before any is
//! looked at, so that their latencies overlap.
__device__ __forceinline__ void
load(thread_points& x, const signal_view& view, int begin, int end)
{
    const auto read = [&](auto address) {
#pragma unroll
        for (int i = 0; i < segment_fft::points; ++i) {
            const int n = place_of(i);
            x[i] = n >= begin && n < end
                       ? __ldg(reinterpret_cast<const float2*>(address(n)))
                       : float2{ NAN, 0 };
        }
    };
    if (begin >= view.first_newer)
        read([&](int n) { return view.newer + n; });
    else
        read([&](int n) { return view.address(n); });
    const iq offset = view.offset();
#pragma unroll
    for (float2& point : x) {
        const iq value = signal_view::cleaned({ point.x, point.y }, offset);
        point = { value.re, value.im };
    }
}

// A block owns one part of the delays in one batch, with every spectrum in registers.
__global__ void __launch_bounds__(segment_fft::threads, segment_fft::blocks_per_processor)
    correlate(const correlation_job job,
              const correlation_plan plan,
              const float4* twiddles)
{
    __shared__ __align__(16) float2 shared[segment_fft::shared_bytes / sizeof(float2)];
    const std::int64_t row = blockIdx.x / plan.parts;
    const int first = blockIdx.x % plan.parts * plan.width;
    const int width = min(plan.width, plan.delays - first), lead = width - 1;
    const std::int64_t origin = row * plan.batch;
    const int samples = min(std::int64_t{ plan.batch }, job.samples - origin);

    thread_points sum = {};
    for (int start = 0; start < samples; start += plan.hop) {
        const int last = lead + min(plan.hop, samples - start);
        thread_points x, y;
        load(x, job.signal.from(origin + start - lead), lead, last);
        segment_fft::forward(x, shared, twiddles);
        load(y, job.reference.from(origin + start - lead - first), 0, last);
        __syncthreads();
        segment_fft::forward(y, shared, twiddles);
#pragma unroll
        for (int i = 0; i < segment_fft::points; ++i)
            sum[i] = multiply_add(x[i], float2{ y[i].x, -y[i].y }, sum[i]);
        __syncthreads();
    }
    segment_fft::inverse(sum, shared, twiddles);

    const iq factor = job.factor(row, segment_fft::size);
    auto* out = reinterpret_cast<float2*>(job.out) + row * plan.delays + first;
#pragma unroll
    for (int i = 0; i < segment_fft::points; ++i)
        if (place_of(i) < width)
            out[place_of(i)] = sum[i] * float2{ factor.re, factor.im };
}

struct cusolver_library : dev::cuda_library {
    cusolver_library() : cuda_library("cuSOLVER", "cusolver", CUSOLVER_VER_MAJOR) {}

    GPUDSP_IMPORT(create, cusolverDnCreate);
    GPUDSP_IMPORT(set_stream, cusolverDnSetStream);
    GPUDSP_IMPORT(work_size, cusolverDnZpotrf_bufferSize);
    GPUDSP_IMPORT(factor, cusolverDnZpotrf);
    GPUDSP_IMPORT(solve, cusolverDnZpotrs);
    GPUDSP_IMPORT(destroy, cusolverDnDestroy);
};

const cusolver_library& cusolver()
{
    static const cusolver_library library;
    return library;
}

void check(cusolverStatus_t status, const char* doing)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        throw std::runtime_error(std::string("cuSOLVER failed while ") + doing +
                                 ": status " + std::to_string(status));
}

// Pads the solution for transform_taps(), and divides it by the transforms' gain.
__global__ void pad_taps(const precise* w, int count, const int* failed, float2* taps)
{
    const int d = blockIdx.x * blockDim.x + threadIdx.x;
    const precise tap = d < count && *failed == 0 ? w[d] : precise{};
    taps[d] = make_float2(tap.re / segment_fft::size, tap.im / segment_fft::size);
}

// Overlap-save. A block owns one segment, whose first `lead` points give no output.
__global__ void __launch_bounds__(segment_fft::threads, 3) subtract_filtered(
    const subtraction_job job, int lead, const float4* spectrum, const float4* twiddles)
{
    __shared__ __align__(16) float2 shared[segment_fft::shared_bytes / sizeof(float2)];
    const std::int64_t origin =
        std::int64_t{ blockIdx.x } * (segment_fft::size - lead) - lead;
    const int last = min(std::int64_t{ segment_fft::size }, job.samples - origin);

    thread_points x, y;
    load(x, job.reference.from(origin), 0, last);
    segment_fft::forward(x, shared, twiddles);
    apply_spectrum<segment_fft, false>(spectrum, x, y);
    segment_fft::inverse(y, shared, twiddles);

    load(x, job.signal.from(origin), lead, last);
    float energies[2] = {};
#pragma unroll
    for (int i = 0; i < segment_fft::points; ++i)
        if (const int n = place_of(i); n >= lead && n < last) {
            const float2 left = x[i] - y[i];
            job.out[origin + n] = { left.x, left.y };
            energies[0] += dev::norm(x[i]);
            energies[1] += dev::norm(left);
        }
    load(x, job.passed.from(origin), lead, last);
#pragma unroll
    for (int i = 0; i < segment_fft::points; ++i)
        if (const int n = place_of(i); n >= lead && n < last)
            job.passed_out[origin + n] = { x[i].x, x[i].y };
#pragma unroll
    for (int k = 0; k < 2; ++k) {
        for (int step = 16; step > 0; step /= 2)
            energies[k] += __shfl_down_sync(~0U, energies[k], step);
        if (threadIdx.x % 32 == 0)
            atomicAdd(job.energies + k, energies[k]);
    }
}

class cusolver_filter final : public adaptive_filter
{
public:
    cusolver_filter(dev::device& gpu, int taps)
        : d_taps(taps),
          d_twiddles(gpu, segment_fft::twiddle_table()),
          d_spectrum(gpu, segment_fft::size / 2),
          d_failed(gpu, 2)
    {
        gpu.activate();
        cusolverDnHandle_t handle = nullptr;
        check(cusolver().create(&handle), "starting");
        d_handle.reset(handle);
        dev::exit_gate::guard(dev::exit_gate::library::cusolver);
        int size = 0;
        check(cusolver().work_size(handle, lower, taps, nullptr, taps, &size),
              "planning");
        d_work = dev::array<double2>::zeros(gpu, size);
    }

    void solve(precise* gram, precise* right, dev::stream& stream) override
    {
        const cusolverDnHandle_t handle = d_handle.get();
        auto *matrix = reinterpret_cast<double2*>(gram),
             *w = reinterpret_cast<double2*>(right);
        const int n = d_taps;
        int* failed = d_failed.data();
        check(cusolver().set_stream(handle, stream.cuda()), "choosing a stream");
        check(cusolver().factor(
                  handle, lower, n, matrix, n, d_work.data(), d_work.size(), failed),
              "factoring");
        check(cusolver().solve(handle, lower, n, 1, matrix, n, w, n, failed + 1),
              "solving");

        auto* taps = reinterpret_cast<float2*>(d_spectrum.data());
        const auto each_point = dev::cover(segment_fft::size, 256, 256);
        dev::launch(pad_taps, each_point, stream, right, n, failed, taps);
        make_spectra<segment_fft>(taps, 1, d_twiddles.data(), stream);
    }

    void clear(dev::device& gpu) override { d_spectrum.clear(gpu); }

    void subtract(const subtraction_job& job, dev::stream& stream) override
    {
        const int lead = d_taps - 1;
        const auto shape =
            dev::cover(job.samples, segment_fft::size - lead, segment_fft::threads);
        const float4 *spectrum = d_spectrum.data(), *twiddles = d_twiddles.data();
        dev::launch(subtract_filtered, shape, stream, job, lead, spectrum, twiddles);
    }

private:
    static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

    const int d_taps;
    const dev::array<float4> d_twiddles, d_spectrum;
    const dev::array<int> d_failed; //!< The factorisation, and the solution.
    std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> d_handle{
        nullptr, cusolver().destroy
    };
    dev::array<double2> d_work;
};

} // namespace

correlator make_correlator_cuda(dev::device& gpu, int batch, int delays)
{
    const correlation_plan plan(batch, delays, segment_fft::size);
    const auto twiddles =
        std::make_shared<dev::array<float4>>(gpu, segment_fft::twiddle_table());
    return [plan, twiddles](const correlation_job& job, dev::stream& stream) {
        const unsigned blocks = divide_up(job.samples, plan.batch) * plan.parts;
        const float4* table = twiddles->data();
        dev::launch(
            correlate, { blocks, segment_fft::threads }, stream, job, plan, table);
    };
}

std::unique_ptr<adaptive_filter> make_adaptive_filter_cuda(dev::device& gpu, int taps)
{
    return std::make_unique<cusolver_filter>(gpu, taps);
}

} // namespace passive
} // namespace gr::gpudsp
