// SPDX-License-Identifier: GPL-3.0-or-later

// Plans a size for the kernel of windowed_fft.cuh: its radices, tile and tables.

#include "device/cuda.cuh"
#include "fft/fft.h"
#include "fft/windowed_fft.cuh"
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp {
namespace {

using namespace windowed_fft;

constexpr int warp = 32;
constexpr int usual_threads = 256, max_usual_size = 8192;
constexpr int tile_points = 2048; // Shorter rows share a tile of about this size.
// Tiles prefetch one part in this many of the cache ahead. Further ahead, lines are
// evicted before they are used.
constexpr int prefetch_divisor = 8;

//! \p count descending radices up to \p largest, as equal as possible; or none.
std::vector<int> radices_of(int size, int count, bool is_first, int largest)
{
    std::vector<int> best;
    for (int radix = largest; radix >= 2; --radix) {
        if (size % radix != 0 || !is_radix(radix, is_first))
            continue;
        if (count == 1)
            return radix == size ? std::vector{ radix } : best;
        std::vector<int> rest = radices_of(size / radix, count - 1, false, radix);
        if (!rest.empty() && (best.empty() || rest.back() > best.back())) {
            rest.insert(rest.begin(), radix);
            best = rest;
        }
    }
    return best;
}

//! How a thread block holds rows of one size.
struct tiling {
    std::vector<int> radices;
    int size;

    int rows() const { return std::max((tile_points + size / 2) / size, 1); }
    //! Odd, so that threads which step by planes have no bank conflicts.
    int plane_pitch() const { return size / radices[0] | 1; }
    int row_pitch() const { return radices[0] * plane_pitch(); }
    std::size_t shared_bytes() const { return sizeof(float2) * rows() * row_pitch(); }

    unsigned threads(std::size_t shared_memory) const
    {
        // A thread takes one butterfly of a large radix, or two of a small one.
        const int points = radices[0] * (radices[0] < 12 ? 2 : 1);
        // Rounded up, or a few threads would make the whole block wait for one more read.
        const int wanted = round_up(divide_up(rows() * size, points), warp);
        // Several small blocks hide each other's barriers, if they fit.
        const int limit = size <= max_usual_size                ? usual_threads
                          : 2 * shared_bytes() <= shared_memory ? max_threads / 2
                                                                : max_threads;
        return round_up(divide_up(wanted, divide_up(wanted, limit)), warp);
    }
};

class windowed_engine final : public fft_engine
{
public:
    windowed_engine(dev::device& gpu, const tiling& tiles, bool forward)
        : d_sign(forward ? 1 : -1),
          d_threads(tiles.threads(dev::limits(gpu).shared_memory)),
          d_shared_bytes(tiles.shared_bytes()),
          d_layout{ tiles.size,
                    static_cast<unsigned>(tiles.rows()),
                    tiles.row_pitch(),
                    static_cast<unsigned>(dev::limits(gpu).l2_cache / prefetch_divisor /
                                          sizeof(float2)),
                    0,
                    {} }
    {
        dev::allow_all_shared_memory(gpu, transform_rows);
        std::vector<int> offsets{ 0 };
        for (const int radix : tiles.radices) {
            const int bins = static_cast<int>(offsets.size());
            const int stride =
                bins == 1 ? tiles.plane_pitch() : tiles.size / bins / radix;
            d_twiddles.emplace_back(gpu, twiddles_of(bins, radix));
            d_offsets.emplace_back(gpu, offsets);
            d_layout.passes[d_layout.pass_count++] = { radix,
                                                       stride,
                                                       divisor(tiles.size / radix),
                                                       divisor(bins),
                                                       d_twiddles.back().data(),
                                                       d_offsets.back().data() };
            for (int bin = bins; bin < bins * radix; ++bin)
                offsets.push_back(offsets[bin - bins] + stride);
        }
    }

    void run(const fft_job& work, dev::stream& stream) override
    {
        const auto rows = static_cast<unsigned>(work.rows);
        dev::launch(transform_rows,
                    { divide_up(rows, d_layout.tile_rows), d_threads, d_shared_bytes },
                    stream,
                    d_layout,
                    job{ dev::as_float2(work.in),
                         dev::as_float2(work.out),
                         rows,
                         work.window,
                         work.rotation,
                         dev::as_float2(work.phasors),
                         d_sign });
    }

private:
    static std::vector<float4> twiddles_of(int bins, int radix)
    {
        std::vector<float4> table(bins);
        for (int i = 0; i < bins; ++i)
            table[i] = twiddles<max_twiddled_radix>::entry_for(1.0 * i / bins / radix);
        return table;
    }

    const float d_sign;
    const unsigned d_threads;
    const std::size_t d_shared_bytes;
    layout d_layout;
    std::vector<dev::array<float4>> d_twiddles;
    std::vector<dev::array<int>> d_offsets;
};

} // namespace

std::unique_ptr<fft_engine> make_windowed_fft_cuda(dev::device& gpu,
                                                   const fft_design& design)
{
    tiling tiles{ {}, design.size };
    for (int count = 2; count <= max_passes && tiles.radices.empty(); ++count)
        tiles.radices = radices_of(design.size, count, true, max_radix);
    if (tiles.radices.empty() || tiles.shared_bytes() > dev::limits(gpu).shared_memory)
        return nullptr;
    return std::make_unique<windowed_engine>(gpu, tiles, design.forward);
}

} // namespace gr::gpudsp
