// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/rearrange.h"
#include "detect/cfar_tile.cuh"
#include "detect/describe_hit.h"
#include "device/for_each.cuh"
#include <cub/device/device_radix_sort.cuh>

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int warp = 32;
constexpr int priority_bits = 2;
constexpr int power_bits = 31; // A detection is positive.
constexpr int totals = 2;      // Counts that precede those of the frames.

using sort_key = unsigned long long;

struct list_view {
    unsigned* counts; //!< The total, the total before this job, and then each frame's.
    detection* hits;
    sort_key* keys;
    unsigned* slots;
    int cols;
    int cell_bits;
};

struct warp_team {
    template <class Action>
    __device__ static void visit(const cfar_rectangle& part, Action action)
    {
#pragma unroll 4
        for (int i = threadIdx.x % warp; i < part.height * part.width; i += warp)
            action(part.top + i / part.width, part.left + i % part.width);
    }

    template <class T>
    __device__ static T sum(T value)
    {
        return sum_over<warp>(value);
    }

    template <class Visit>
    __device__ static float select(Visit visit, int rank)
    {
        // The passes read a copy, if the values fit, as those of the usual windows do.
        constexpr int room = 40;
        float copy[room];
        int count = 0;
        visit([&](float value) { copy[min(count++, room - 1)] = value; });
        if (__any_sync(~0U, count > room))
            return select_rank<warp>(visit, rank);
        const auto visit_copy = [&](auto action) {
#pragma unroll 8
            for (int i = 0; i < count; ++i)
                action(copy[i]);
        };
        return select_rank<warp>(visit_copy, rank);
    }
};

// A thread owns one cell. A detection gets a slot, whose key holds its place for now.
__global__ void append_places(const float* verdict, int cells, const list_view list)
{
    const int place = blockIdx.x * threads + threadIdx.x;
    if (place < cells && verdict[place] > 0)
        list.keys[atomicAdd(list.counts, 1)] = place;
}

/*
 * A warp owns one of the job's slots at a time. The order of the list depends on timing;
 * that of the keys does not: frame, priority, falling power, and position.
 */
__global__ void __launch_bounds__(threads)
    describe_hits(const cfar_job job, const hit_origin origin, const list_view list)
{
    warp_team team;
    // Neighbouring slots go to different blocks, so that a few spread over the GPU.
    for (unsigned slot = list.counts[1] + threadIdx.x / warp * gridDim.x + blockIdx.x;
         slot < list.counts[0];
         slot += threads / warp * gridDim.x) {
        const detection hit =
            describe(team, job, static_cast<int>(list.keys[slot]), origin);
        __syncwarp();
        if (threadIdx.x % warp != 0)
            continue;
        atomicAdd(list.counts + totals + hit.frame, 1);
        const sort_key group = sort_key(hit.frame) << priority_bits | priority_of(hit);
        const sort_key weakness = 0x7fffffff - __float_as_int(hit.power);
        list.hits[slot] = hit;
        list.slots[slot] = slot;
        list.keys[slot] = (group << power_bits | weakness) << list.cell_bits |
                          (hit.row * list.cols + hit.col);
    }
}

int bits_for(int count) { return static_cast<int>(std::ceil(std::log2(count))); }

class cuda_list final : public hit_list
{
public:
    cuda_list(dev::device& gpu, int frames, int rows, int cols)
        : hit_list(gpu, frames * rows * cols),
          d_cols(cols),
          d_cell_bits(bits_for(rows * cols)),
          d_key_bits(bits_for(frames) + priority_bits + power_bits + d_cell_bits),
          d_blocks(4 * dev::limits(gpu).multiprocessors),
          d_stream(gpu.make_stream()),
          d_counts(dev::array<unsigned>::zeros(gpu, totals + frames)),
          d_hits(gpu, frames * rows * cols),
          d_keys(gpu, 2 * d_hits.size()),
          d_slots(gpu, 2 * d_hits.size()),
          d_ranked(gpu, std::min<std::size_t>(d_hits.size(), 1 << 16))
    {
        std::size_t bytes = 0;
        sort(nullptr, bytes, static_cast<int>(d_hits.size()));
        d_sort_space = { gpu, bytes };
    }

    void collect(const cfar_job& job,
                 int cells,
                 hit_origin origin,
                 dev::stream& stream) override
    {
        const list_view list{ d_counts.data(), d_hits.data(), d_keys.data(),
                              d_slots.data(),  d_cols,        d_cell_bits };
        const auto each_cell = dev::cover(cells, threads, threads);
        dev::launch(append_places, each_cell, stream, job.verdict, cells, list);
        dev::launch(describe_hits, { d_blocks, threads }, stream, job, origin, list);
        stream.copy(d_counts.data() + 1, d_counts.data(), sizeof(unsigned));
    }

    void rank(int frames, std::size_t maximum, ranked_hits& result) override
    {
        result.counts.resize(totals + frames);
        d_stream->download(
            result.counts.data(), d_counts.data(), sizeof(unsigned) * (totals + frames));
        d_stream->zero(d_counts.data(), d_counts.bytes());
        d_stream->synchronize();
        const unsigned total = result.counts.front();
        result.counts.erase(result.counts.begin(), result.counts.begin() + totals);
        if (total == 0)
            return;

        std::size_t bytes = d_sort_space.size();
        const unsigned* order = sort(d_sort_space.data(), bytes, static_cast<int>(total));

        // Frames that are kept whole lie side by side, and are fetched together.
        std::size_t first = 0, end = 0;
        for (const unsigned count : result.counts) {
            if (count > maximum) {
                fetch(order + first, end + maximum - first, result.hits);
                first = end + count;
            }
            end += count;
        }
        fetch(order + first, end - first, result.hits);
        d_stream->synchronize();
    }

private:
    //! Returns the slots in order. Without \p space, only computes the bytes needed.
    const unsigned* sort(void* space, std::size_t& bytes, int count)
    {
        cub::DoubleBuffer<sort_key> keys(d_keys.data(), d_keys.data() + d_hits.size());
        cub::DoubleBuffer<unsigned> slots(d_slots.data(), d_slots.data() + d_hits.size());
        dev::check(cub::DeviceRadixSort::SortPairs(
                       space, bytes, keys, slots, count, 0, d_key_bits, d_stream->cuda()),
                   "ranking detections");
        return slots.Current();
    }

    void fetch(const unsigned* slots, std::size_t count, std::vector<detection>& hits)
    {
        for (std::size_t done = 0; done < count; done += d_ranked.size()) {
            const auto part = static_cast<int>(std::min(count - done, d_ranked.size()));
            const gather<detection> step{ d_hits.data(), slots + done, d_ranked.data() };
            for_each(step, 1, part, *d_stream);
            hits.resize(hits.size() + part);
            d_stream->download(
                &hits[hits.size() - part], d_ranked.data(), part * sizeof(detection));
            d_stream->synchronize();
        }
    }

    const int d_cols, d_cell_bits, d_key_bits;
    const unsigned d_blocks;
    const std::unique_ptr<dev::stream> d_stream;
    const dev::array<unsigned> d_counts;
    const dev::array<detection> d_hits;
    const dev::array<sort_key> d_keys; // The sort's double buffer.
    const dev::array<unsigned> d_slots;
    const dev::array<detection> d_ranked;
    dev::array<char> d_sort_space;
};

} // namespace

std::unique_ptr<hit_list>
make_hit_list_cuda(dev::device& gpu, int frames, int rows, int cols)
{
    return std::make_unique<cuda_list>(gpu, frames, rows, cols);
}

} // namespace gr::gpudsp
