// SPDX-License-Identifier: GPL-3.0-or-later

// Weighted transforms of sizes with small prime factors. This file lays a size out for
// the kernel of fourier_tile.cuh.

#include "array/fourier_engines_cuda.h"
#include "array/fourier_tile.cuh"
#include "device/cuda.cuh"
#include <optional>

namespace gr::gpudsp {
namespace {

using fourier_tile::divisor;
using fourier_tile::max_passes;
using fourier_tile::max_radix;
using fourier_tile::max_wide_radix;

constexpr int warp = 32;
constexpr int usual_threads = 256, longest_usual_row = 8192;

// A tile has about this many points, if its lines are shorter.
constexpr int row_tile_points = 2048, woven_tile_points = 4096;
// Woven lines are read together, so that they fill the memory's sectors.
constexpr int usual_woven_lines = 8, min_woven_lines = 4;
// A woven line longer than this leaves room for only one block at a time.
constexpr int longest_quick_line = 1024;
// Tiles prefetch this share of the cache ahead. Points that wait longer are evicted.
constexpr int prefetch_share = 8;

//! \p count radices, falling from at most \p maximum and as even as can be; or none.
std::vector<int>
radices_of(int length, int count, bool weighs, bool is_wide, int maximum = max_wide_radix)
{
    std::vector<int> best;
    for (int radix = maximum; radix >= 2; --radix) {
        if (length % radix != 0 || !fourier_tile::is_radix(radix, weighs, is_wide))
            continue;
        if (count == 1)
            return radix == length ? std::vector{ radix } : best;
        std::vector<int> rest =
            radices_of(length / radix, count - 1, false, is_wide, radix);
        if (!rest.empty() && (best.empty() || rest.back() > best.back())) {
            rest.insert(rest.begin(), radix);
            best = rest;
        }
    }
    return best;
}

//! How a block holds lines of one length.
struct tiling {
    std::vector<int> radices;
    int length;
    int lines = 1;
    bool is_woven = false;
    bool is_wide = false;

    // Odd, so that threads which step by planes, or by woven lines, meet in no bank.
    int plane_pitch() const { return length / radices[0] | 1; }
    int line_pitch() const { return radices[0] * plane_pitch() | (is_woven ? 1 : 0); }
    std::size_t shared_bytes() const { return sizeof(float2) * lines * line_pitch(); }

    unsigned threads(std::size_t max_bytes) const
    {
        // A thread takes one butterfly of a large radix, or two of a small one.
        const int points = radices[0] * (radices[0] < 12 ? 2 : 1);
        // Rounded up, or a few would make the whole block wait for one more read.
        const int wanted = round_up(divide_up(lines * length, points), warp);
        // Several blocks of few threads hide each other's barriers, if they fit.
        int maximum = fourier_tile::max_threads(is_wide);
        if (!is_woven && length <= longest_usual_row)
            maximum = usual_threads;
        else if (!is_woven && 2 * shared_bytes() <= max_bytes)
            maximum /= 2;
        const int rounds = divide_up(wanted, maximum);
        return round_up(divide_up(wanted, rounds), warp);
    }

    static std::optional<tiling> of(int length, bool is_woven, std::size_t max_bytes)
    {
        if (sizeof(float2) * length > max_bytes)
            return {};
        tiling result{ {}, length, 1, is_woven };
        // The wide kernel has half the threads, which costs less than a fifth pass.
        for (const bool is_wide : { false, true })
            for (int count = 2; count <= max_passes - !is_wide && result.radices.empty();
                 ++count) {
                result.radices = radices_of(length, count, !is_woven, is_wide);
                result.is_wide = is_wide;
            }
        if (result.radices.empty())
            return {};
        result.lines = is_woven ? std::max(woven_tile_points / length, usual_woven_lines)
                                : std::max((row_tile_points + length / 2) / length, 1);
        if (is_woven && result.shared_bytes() > max_bytes)
            result.lines = min_woven_lines;
        return result.shared_bytes() <= max_bytes ? std::optional(result) : std::nullopt;
    }
};

//! One for a row that fits in a block, else two of about equal length; or none.
std::vector<tiling> tilings_of(int size, std::size_t max_bytes)
{
    if (const auto whole = tiling::of(size, false, max_bytes))
        return { *whole };
    std::vector<tiling> best;
    std::size_t fewest_passes = 2 * max_passes + 1;
    for (auto shorter = static_cast<int>(std::sqrt(size)); shorter > 1; --shorter) {
        if (size % shorter != 0)
            continue;
        if (!best.empty() && size / shorter > longest_quick_line)
            break;
        const auto first = tiling::of(shorter, true, max_bytes),
                   second = tiling::of(size / shorter, true, max_bytes);
        if (first && second &&
            first->radices.size() + second->radices.size() < fewest_passes) {
            fewest_passes = first->radices.size() + second->radices.size();
            best = { *first, *second };
        }
    }
    return best;
}

//! One launch of the kernel, with its tables.
class stage
{
public:
    stage(dev::device& gpu, int size, const tiling& tiles, bool completes)
        : d_kernel(tiles.is_wide ? fourier_tile::run<true> : fourier_tile::run<false>),
          d_threads(tiles.threads(dev::limits(gpu).shared_memory)),
          d_shared_bytes(tiles.shared_bytes()),
          d_layout{ size,
                    size / tiles.length,
                    tiles.length,
                    completes,
                    divisor(tiles.lines),
                    divisor(divide_up(size / tiles.length, tiles.lines)),
                    tiles.line_pitch(),
                    static_cast<unsigned>(dev::limits(gpu).l2_cache / prefetch_share /
                                          sizeof(float2)),
                    0,
                    {} }
    {
        dev::allow_all_shared_memory(gpu, d_kernel);
        std::vector<int> places{ 0 };
        for (const int radix : tiles.radices) {
            const int begun = static_cast<int>(places.size());
            const int step =
                begun == 1 ? tiles.plane_pitch() : tiles.length / begun / radix;
            d_twiddles.emplace_back(
                gpu, twiddles_of(begun == 1 ? d_layout.woven : begun, radix));
            d_places.emplace_back(gpu, places);
            d_layout.passes[d_layout.pass_count++] = { radix,
                                                       step,
                                                       divisor(tiles.length / radix),
                                                       divisor(begun),
                                                       d_twiddles.back().data(),
                                                       d_places.back().data() };
            for (int bin = begun; bin < begun * radix; ++bin)
                places.push_back(places[bin - begun] + step);
        }
    }

    void run(const fourier_tile::job& job, dev::stream& stream) const
    {
        const unsigned tiles = d_layout.woven > 1
                                   ? job.rows * d_layout.tiles.value
                                   : divide_up(job.rows, d_layout.lines.value);
        dev::launch(
            d_kernel, { tiles, d_threads, d_shared_bytes }, stream, d_layout, job);
    }

private:
    static std::vector<float4> twiddles_of(int count, int radix)
    {
        std::vector<float4> table(count);
        for (int i = 0; i < count; ++i)
            table[i] = twiddles<max_radix>::entry_for(1.0 * i / count / radix);
        return table;
    }

    void (*d_kernel)(fourier_tile::layout, fourier_tile::job);
    unsigned d_threads;
    std::size_t d_shared_bytes;
    fourier_tile::layout d_layout;
    std::vector<dev::array<float4>> d_twiddles;
    std::vector<dev::array<int>> d_places;
};

class tiled_fourier final : public fourier_engine
{
public:
    tiled_fourier(dev::device& gpu,
                  const fourier_design& design,
                  const std::vector<tiling>& tilings)
        : d_sign(design.forward ? 1 : -1)
    {
        for (const tiling& each : tilings)
            d_stages.emplace_back(gpu, design.size, each, !d_stages.empty());
    }

    void run(const fourier_job& job, dev::stream& stream) override
    {
        for (const stage& each : d_stages)
            each.run({ dev::as_float2(job.in),
                       dev::as_float2(job.out),
                       static_cast<unsigned>(job.rows),
                       job.weights,
                       job.rotation,
                       dev::as_float2(job.turns),
                       d_sign,
                       &each == &d_stages.back() ? d_sign : 1 },
                     stream);
    }

private:
    const float d_sign;
    std::vector<stage> d_stages;
};

} // namespace

std::unique_ptr<fourier_engine> make_tiled_fourier_cuda(dev::device& gpu,
                                                        const fourier_design& design)
{
    const auto tilings = tilings_of(design.size, dev::limits(gpu).shared_memory);
    return tilings.empty() ? nullptr
                           : std::make_unique<tiled_fourier>(gpu, design, tilings);
}

} // namespace gr::gpudsp
