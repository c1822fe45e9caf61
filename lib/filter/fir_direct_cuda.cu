// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "filter/fir_engines.h"
#include "filter/samples.cuh"
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp {
namespace {

constexpr int threads = 128;
constexpr int run = 16; // Consecutive cycles that one thread works on.
constexpr int phase_run = 8;

// A team grows past its usual size only while each member keeps this many taps.
constexpr int usual_team = 8;
constexpr int taps_per_member = 192;

// A float sum of more terms than this in a row would cost too much accuracy.
constexpr int terms_in_a_row = 256;

struct direct_plan {
    fir_shape shape;
    int team_bits; //!< A team has 2^team_bits threads.
};

//! Reads a thread's samples, which lie `stride` apart. `Inside` ones need no checks.
template <class In, bool Inside>
struct sample_reader {
    const fir_job& job;
    std::int64_t origin;
    int stride;

    __device__ __forceinline__ value_of<In> operator[](int index) const
    {
        if constexpr (Inside)
            return load_value(static_cast<const In*>(job.in) + origin + index * stride);
        else
            return load_checked<In>(job, origin + std::int64_t{ index } * stride);
    }
};

/*
 * Adds `count` taps of one sub-filter, at most `run`, to the run's sums. `window` holds
 * samples -j to run - 2 - j for the first of them, j, and is moved on.
 */
template <bool Whole, class Reader, class Tap, class Value, class Sum>
__device__ __forceinline__ void add_taps(const Reader& x,
                                         const Tap* taps,
                                         int tap_stride,
                                         int j,
                                         int count,
                                         Value (&window)[2 * run - 1],
                                         Sum (&sums)[run])
{
    Tap h[run];
#pragma unroll
    for (int s = 0; s < run; ++s) {
        if (Whole || s < count) {
            h[s] = __ldg(taps + (j + s) * tap_stride);
            window[run - 1 - s] = x[-j - s];
        }
    }
#pragma unroll
    for (int s = 0; s < run; ++s) {
        if (!Whole && s >= count)
            return;
#pragma unroll
        for (int r = 0; r < run; ++r)
            sums[r] = multiply_add(window[run - 1 - s + r], h[s], sums[r]);
    }
#pragma unroll
    for (int r = run - 2; r >= 0; --r)
        window[run + r] = window[r];
}

template <class Sum>
__device__ __forceinline__ void bank_sums(Sum (&sums)[run], Sum* totals)
{
#pragma unroll
    for (int r = 0; r < run; ++r) {
        totals[r * (threads + 1)] = totals[r * (threads + 1)] + sums[r];
        sums[r] = {};
    }
}

//! One thread's share of a run: the sub-filters `member`, `member + team`, and so on.
template <class In, bool Inside, class Tap, class Sum>
__device__ __forceinline__ void sum_sub_filters(const fir_job& job,
                                                const direct_plan& plan,
                                                const Tap* taps,
                                                std::int64_t newest,
                                                int member,
                                                Sum* totals)
{
    const int decimation = plan.shape.decimation;
    const int whole = plan.shape.length / decimation;
    const int longer = plan.shape.length - whole * decimation;
    const int sub_filters = whole > 0 ? decimation : longer;

    Sum sums[run] = {};
    int terms = 0;
    for (int d = member; d < sub_filters; d += 1 << plan.team_bits) {
        const sample_reader<In, Inside> x{ job, newest - d, decimation };
        const int length = whole + (d < longer);
        value_of<In> window[2 * run - 1];
#pragma unroll
        for (int r = 1; r < run; ++r)
            window[run - 1 + r] = x[r];

        int j = 0;
        for (; j + run <= length; j += run)
            add_taps<true>(x, taps + d, decimation, j, run, window, sums);
        if (j < length)
            add_taps<false>(x, taps + d, decimation, j, length - j, window, sums);

        terms += length;
        if (terms >= terms_in_a_row) {
            bank_sums(sums, totals);
            terms = 0;
        }
    }
    bank_sums(sums, totals);
}

/*
 * Direct form in polyphase order: no output is computed and dropped, no zero multiplied.
 *
 * A team of threads owns a run of consecutive cycles of one branch. Each member takes
 * its share of the branch's sub-filters, so neighbours read neighbouring samples, and
 * slides a window of registers along each, so that a load serves the whole run. The
 * members' sums meet in shared memory. Neighbouring teams own neighbouring branches.
 */
template <class In, class Out, class Tap>
__global__ void __launch_bounds__(threads)
    filter_direct(const fir_job job, const direct_plan plan, const Tap* __restrict__ taps)
{
    using sum_type = value_of<Out>;
    __shared__ sum_type totals[run * (threads + 1)];

    const fir_shape& shape = plan.shape;
    const int team_size = 1 << plan.team_bits;
    const int teams = threads >> plan.team_bits;
    const int member = threadIdx.x & (team_size - 1);
    const std::int64_t team =
        std::int64_t{ blockIdx.x } * teams + (threadIdx.x >> plan.team_bits);
    const std::int64_t first = (shape.branches == 1 ? team : team / shape.branches) * run;
    const int branch = static_cast<int>(team - first / run * shape.branches);

#pragma unroll
    for (int r = 0; r < run; ++r)
        totals[r * (threads + 1) + threadIdx.x] = {};

    if (first < job.cycles) {
        const std::int64_t newest =
            job.start + first * shape.decimation + shape.delay(branch);
        const Tap* own_taps = taps + std::int64_t{ branch } * shape.length;
        sum_type* own_totals = totals + threadIdx.x;
        if (newest >= shape.length && newest + (run - 1) * shape.decimation < job.in_size)
            sum_sub_filters<In, true>(job, plan, own_taps, newest, member, own_totals);
        else
            sum_sub_filters<In, false>(job, plan, own_taps, newest, member, own_totals);
    }
    __syncthreads();

    for (int r = member; r < run; r += team_size) {
        const sum_type* parts = totals + r * (threads + 1) + threadIdx.x - member;
        sum_type y = parts[0];
        for (int m = 1; m < team_size; ++m)
            y = y + parts[m];
        store_checked<Out>(job, first + r, branch, y);
    }
}

/*
 * The same for sub-filters that are too short to slide a window along. A thread owns a
 * run of one branch, and \p taps are `g[k][b]`, so that a warp reads neighbouring taps
 * and samples, and writes neighbouring outputs.
 */
template <class In, class Out, class Tap>
__global__ void __launch_bounds__(threads)
    filter_phases(const fir_job job, const direct_plan plan, const Tap* __restrict__ taps)
{
    const fir_shape& shape = plan.shape;
    const std::int64_t task = std::int64_t{ blockIdx.x } * threads + threadIdx.x;
    const std::int64_t first = task / shape.branches * phase_run;
    const int branch = static_cast<int>(task % shape.branches);
    const std::int64_t newest =
        job.start + first * shape.decimation + shape.delay(branch);

    value_of<Out> sums[phase_run] = {};
    const auto add_all = [&](auto inside) {
#pragma unroll(inside ? 4 : 1)
        for (int k = 0; k < shape.length; ++k) {
            const Tap h = __ldg(taps + k * shape.branches + branch);
#pragma unroll
            for (int r = 0; r < phase_run; ++r) {
                const std::int64_t origin = newest + r * shape.decimation;
                const sample_reader<In, inside> x{ job, origin, -1 };
                sums[r] = multiply_add(x[k], h, sums[r]);
            }
        }
    };
    if (newest >= shape.length && newest + phase_run * shape.decimation < job.in_size)
        add_all(std::true_type{});
    else
        add_all(std::false_type{});
#pragma unroll
    for (int r = 0; r < phase_run; ++r)
        store_checked<Out>(job, first + r, branch, sums[r]);
}

// A small team wastes few threads on the last round of sub-filters and has less to add up
// at the end. A large one reads wider spans and keeps a short job parallel.
int team_bits(const fir_shape& shape)
{
    const int sub_filters = std::min(shape.decimation, shape.length);
    int bits = 0;
    for (int larger = 2; larger <= threads; larger *= 2, ++bits) {
        const bool is_mostly_busy = 4 * sub_filters >= 3 * larger;
        if (!is_mostly_busy ||
            (larger > usual_team && shape.length < larger * taps_per_member))
            break;
    }
    return bits;
}

template <class In, class Out, class Tap>
class direct_engine final : public fir_engine
{
public:
    direct_engine(dev::device& gpu, const fir_design& design)
        : d_by_phases(goes_by_phases(design.shape)),
          d_plan{ design.shape, d_by_phases ? 0 : team_bits(design.shape) }
    {
        const std::size_t length = design.shape.length, branches = design.shape.branches;
        std::vector<Tap> taps(design.taps.size());
        for (std::size_t i = 0; i < taps.size(); ++i)
            taps[d_by_phases ? i % length * branches + i / length : i] =
                tap_as<Tap>(design.taps[i]);
        d_taps = { gpu, taps };
    }

    void run(const fir_job& job, dev::stream& stream) override
    {
        const auto kernel =
            d_by_phases ? filter_phases<In, Out, Tap> : filter_direct<In, Out, Tap>;
        const auto runs = divide_up(job.cycles, d_by_phases ? phase_run : gpudsp::run);
        const auto shape = dev::cover(
            runs * d_plan.shape.branches, threads >> d_plan.team_bits, threads);
        dev::launch(kernel, shape, stream, job, d_plan, d_taps.data());
    }

private:
    const bool d_by_phases;
    const direct_plan d_plan;
    dev::array<Tap> d_taps;
};

} // namespace

std::unique_ptr<fir_engine> make_direct_cuda(dev::device& gpu, const fir_design& design)
{
    return with_filter_types(
        design.shape, [&](auto in, auto out, auto tap) -> std::unique_ptr<fir_engine> {
            return std::make_unique<
                direct_engine<decltype(in), decltype(out), decltype(tap)>>(gpu, design);
        });
}

} // namespace gr::gpudsp
