// SPDX-License-Identifier: GPL-3.0-or-later

// Which algorithm filters a shape. docs/performance.md explains the rule, and
// `gpudsp_bench methods` measures how well it chooses.

#include "filter/fir_engines.h"
#include <algorithm>
#include <cmath>

namespace gr::gpudsp {
namespace {

// Up to here a filter is always in direct form, so that small integers come out exact.
constexpr int max_exact_taps = 64;

// No float sum runs over more terms than this, for the sake of accuracy.
constexpr int max_terms = 2048;

constexpr int min_transform = 64;
constexpr int max_transform = 1 << 23;
constexpr double max_spectrum_points = 1 << 27; // 1 GiB of filter responses.

//! Real multiply-adds per cycle in direct form.
double multiply_adds(const fir_shape& shape)
{
    return 1.0 * shape.branches * shape.length * width_of(shape.input) *
           (shape.complex_taps ? 2 : 1);
}

double sub_filters(const fir_shape& shape)
{
    return 1.0 * shape.branches * std::min(shape.decimation, shape.length);
}

//! Points that each transform processes for one cycle of output.
double points_per_cycle(const fir_shape& shape, int size, int overlap)
{
    return size / ((size - overlap) * (shape.is_real() ? 2.0 : 1.0));
}

bool suits_overlap_save(const fir_shape& shape, int size)
{
    if (shape.length <= max_exact_taps ||
        round_up(shape.polyphase_length(), 32) >= size ||
        1.0 * size * shape.decimation * shape.branches > max_spectrum_points)
        return false;
    // A NaN spoils a whole segment, and may reach no further than the manual promises.
    const double span = 1.0 * size * shape.decimation * (shape.is_real() ? 2 : 1);
    return span <= 16384 + 16.0 * shape.length;
}

template <class Cost>
void add_spectral(std::vector<fir_method>& methods,
                  const fir_shape& shape,
                  Cost point_cost)
{
    for (int size = min_transform; size <= max_transform; size *= 2)
        if (suits_overlap_save(shape, size))
            methods.push_back(
                { fir_algorithm::spectral,
                  size,
                  point_cost(size) *
                      points_per_cycle(shape, size, shape.polyphase_length() - 1) });
}

// Costs are in nanoseconds, roughly, on one core with AVX2.
std::vector<fir_method> cpu_methods(const fir_shape& shape)
{
    const double branches = shape.branches, decimation = shape.decimation;
    std::vector<fir_method> methods;
    methods.push_back(
        { fir_algorithm::direct, 0, 14 * branches + 0.06 * multiply_adds(shape) });
    if (shape.length <= max_terms)
        methods.push_back({ fir_algorithm::tiled,
                            0,
                            0.7 * sub_filters(shape) + 0.035 * multiply_adds(shape) });
    add_spectral(methods, shape, [&](int size) {
        const double bits = std::log2(size);
        // Past the first-level cache, and past the second with all sub-streams together.
        const double spill = 0.5 * std::max(bits - 12, 0.0) +
                             0.8 * std::max(bits + std::log2(decimation) - 16, 0.0);
        // A chunk holds only a few of the largest transforms, and its last is part empty.
        const double transform = 0.5 + 0.1 * bits + spill + (bits > 20 ? 1 : 0);
        return (decimation + branches) * transform + 0.5 * decimation * branches;
    });
    return methods;
}

#ifdef GPUDSP_HAVE_CUDA
// Costs are in picoseconds, fitted on an H100 and an H200.
std::vector<fir_method> cuda_methods(dev::device& gpu, const fir_shape& shape)
{
    const double branches = shape.branches, decimation = shape.decimation;
    const bool is_plain = shape.decimation == 1 && shape.branches == 1;
    std::vector<fir_method> methods;
    if (is_plain && shape.length <= max_tiled_taps)
        methods.push_back({ fir_algorithm::tiled, 0, 0.065 * multiply_adds(shape) });
    if (goes_by_phases(shape))
        methods.push_back({ fir_algorithm::direct,
                            0,
                            branches * (2 + 0.14 * width_of(shape.input) * shape.length *
                                                std::ceil(decimation / branches)) });
    else if (shape.length / shape.decimation <= max_terms)
        methods.push_back({ fir_algorithm::direct,
                            0,
                            5 * branches +
                                1.2 * width_of(shape.input) * sub_filters(shape) +
                                0.055 * multiply_adds(shape) });

    for (const int size : fused_transforms(gpu, shape)) {
        if (!suits_overlap_save(shape, size) || shape.decimation > max_terms)
            continue;
        const double transform = !is_plain     ? 2.3 + size / 4000.0
                                 : size > 8192 ? 3.05
                                 : size > 4096 ? 2.5
                                               : 2.3;
        const int streams = fused_streams(shape, size);
        // Strided access wastes most of a cache line, unless other branches use it. Many
        // sub-streams leave few blocks, each with a long way to go.
        const double stride = std::min(decimation, 20.0) / streams;
        const double forward =
            transform + (0.1 * stride * (stride - 1) + 0.011 * (decimation - 1)) /
                            std::sqrt(branches);
        const double inverse =
            transform * streams + (shape.staggered ? 0.5 * std::log2(branches) : 0);
        methods.push_back(
            { fir_algorithm::fused,
              size,
              branches * (round_up(shape.decimation, streams) * forward + inverse) *
                  points_per_cycle(shape, size, fused_overlap(shape)) });
    }
    add_spectral(methods, shape, [&](int size) {
        const double transform = size > 8192 ? 24 : size > 4096 ? 22 : 20;
        // Tiles are part empty with few branches, or with few segments in a round.
        // Without them a thread sums all sub-streams, so many leave few threads busy.
        const double product =
            multiplies_tiles(shape)
                ? 0.3 * round_up(shape.branches, 8) *
                      std::clamp(size * decimation / (1 << 18), 1.0, 8.0)
                : 1.2 * branches + 0.05 * decimation / branches;
        // Large responses fall out of the cache.
        const double spill = size * decimation * branches > 6e6 ? 1.5 : 1;
        return (decimation + branches) * transform + spill * product * decimation;
    });
    return methods;
}
#endif

} // namespace

std::vector<fir_method> fir_methods([[maybe_unused]] dev::device& device,
                                    const fir_shape& shape)
{
#ifdef GPUDSP_HAVE_CUDA
    auto methods = device.code() == dev::backend::cuda ? cuda_methods(device, shape)
                                                       : cpu_methods(shape);
#else
    auto methods = cpu_methods(shape);
#endif
    std::stable_sort(methods.begin(), methods.end(), [](const auto& a, const auto& b) {
        return a.cost < b.cost;
    });
    return methods;
}

std::unique_ptr<fir_engine> make_fir_engine(dev::device& device,
                                            const fir_design& design,
                                            std::optional<fir_method> wanted)
{
    const fir_method method =
        wanted ? *wanted : fir_methods(device, design.shape).front();
#ifdef GPUDSP_HAVE_CUDA
    if (device.code() == dev::backend::cuda) {
        switch (method.algorithm) {
        case fir_algorithm::tiled:
            return make_tiled_cuda(design);
        case fir_algorithm::direct:
            return make_direct_cuda(device, design);
        case fir_algorithm::fused:
            return make_fused_cuda(device, design, method.transform);
        case fir_algorithm::spectral:
            return make_spectral_cuda(device, design, method.transform);
        }
    }
#endif
    if (method.algorithm == fir_algorithm::spectral)
        return make_spectral_cpu(design, method.transform);
    return method.algorithm == fir_algorithm::tiled ? make_tiled_cpu(design)
                                                    : make_direct_cpu(design);
}

} // namespace gr::gpudsp
