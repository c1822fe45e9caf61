// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_tile.cuh"

namespace gr::gpudsp {
namespace {

//! A thread sums `Down` neighbouring windows of a column, or `Across` of a row, at once.
template <int Rows, int Down, int Across, int Threads>
struct tile_shape {
    static constexpr int rows = Rows;
    static constexpr int cols = Threads / Rows * Across;
    static constexpr int down = Down;
    static constexpr int across = Across;
    static constexpr int threads = Threads;

    //! Odd, so that a warp whose threads own one row each meets in no bank.
    __host__ __device__ static int pitch(const cfar_axis& axis)
    {
        return (cols + 2 * axis.reach()) | 1;
    }
};

using tall_tile = tile_shape<32, 16, 16, 256>;
using flat_tile = tile_shape<1, 1, 9, 128>; // For few rows, and for very wide windows.

enum class layout { cross, box_mean, box_halves };

constexpr int planes_of(layout kind) { return kind == layout::box_halves ? 4 : 2; }

/*
 * sums[r] += cell(r) + ... + cell(r + length - 1), by adding only: the cells that all Run
 * windows share are summed once, and each window adds a suffix of the cells before them
 * and a prefix of those after. Windows too short to share a cell are taken in smaller
 * runs.
 */
template <int Run, class Cell>
__device__ __forceinline__ void
add_windows(float* sums, int first, int length, const Cell& cell)
{
    if (Run == 1 || length >= Run - 1) {
        float edges[2 * Run];
#pragma unroll
        for (int r = 0; r < Run - 1; ++r) {
            edges[r] = cell(first + r);
            edges[Run + r] = cell(first + length + r);
        }
        float partial = 0;
#pragma unroll 2
        for (int i = Run - 1; i < length; ++i)
            partial += cell(first + i);
#pragma unroll
        for (int r = Run - 1; r >= 0; --r) {
            sums[r] += partial;
            if (r > 0)
                partial += edges[r - 1];
        }
#pragma unroll
        for (int r = 1; r < Run; ++r) {
            partial = r == 1 ? edges[Run] : partial + edges[Run + r - 1];
            sums[r] += partial;
        }
    } else if constexpr (Run > 1) {
        constexpr int smaller = Run % 4 == 0 ? Run / 4 : Run / 3;
        if (length > 0) {
#pragma unroll
            for (int r = 0; r < Run; r += smaller)
                add_windows<smaller>(sums + r, first + r, length, cell);
        }
    }
}

//! What two opposite arms of a cross contribute: their sum, or the mean that wins.
__device__ __forceinline__ float
join_arms(cfar_method method, float first, float second, const cfar_extent& extent)
{
    if (method == cfar_method::ca)
        return first + second;
    if (extent.train_before == extent.train_after)
        return choose(method, first, second) / extent.train_before;
    return choose(method, first / extent.train_before, second / extent.train_after);
}

template <class Shape, layout Layout, bool Inside>
struct tile_worker {
    const cfar_job& job;
    const cfar_geometry& g;
    const cfar_tile& tile;
    float* shared;
    const float* frame = job.frame(tile.frame);
    const int pitch = Shape::pitch(g.cols);

    // The planes hold the tile's rows, with a margin left and right. For a cross: the
    // cells, and the vertical arms. For a box: whole columns, their outer parts, and for
    // its halves the part above and the part below.
    __device__ __forceinline__ float* plane(int index, int row, int col) const
    {
        return shared + (index * Shape::rows + row) * pitch + g.cols.reach() + col;
    }

    __device__ __forceinline__ cfar_extent extent(const cfar_axis& axis,
                                                  int position) const
    {
        return Inside ? axis.full() : axis.extent(position);
    }

    //! Reads down a column of the tile, or of its margins.
    __device__ __forceinline__ auto column(int col) const
    {
        const int source = Inside ? tile.left + col : g.cols.source(tile.left + col);
        const float* cells = frame + source;
        return [this, source, cells](int row) {
            const int at = Inside ? tile.top + row : g.rows.source(tile.top + row);
            return Inside || (at >= 0 && source >= 0) ? __ldg(cells + at * g.cols.size)
                                                      : 0.0f;
        };
    }

    __device__ __forceinline__ void sum_column(int row, int col) const
    {
        constexpr int run = Shape::down;
        const auto cell = column(col);
        float above[run] = {}, below[run] = {};
        add_windows<run>(above, row - g.rows.reach(), g.rows.train, cell);
        add_windows<run>(below, row + g.rows.guard + 1, g.rows.train, cell);
#pragma unroll
        for (int r = 0; r < run; ++r) {
            if constexpr (Layout == layout::cross) {
                *plane(1, row + r, col) = join_arms(
                    g.method, above[r], below[r], extent(g.rows, tile.top + row + r));
                continue;
            }
            if constexpr (Layout == layout::box_halves) {
                *plane(2, row + r, col) = above[r];
                *plane(3, row + r, col) = below[r];
            }
            *plane(1, row + r, col) = above[r] += below[r];
        }
        if constexpr (Layout != layout::cross) {
            add_windows<run>(above, row - g.rows.guard, 2 * g.rows.guard + 1, cell);
#pragma unroll
            for (int r = 0; r < run; ++r)
                *plane(0, row + r, col) = above[r];
        }
    }

    __device__ __forceinline__ void copy_column(int row, int col) const
    {
        const auto cell = column(col);
        float cells[Shape::down];
#pragma unroll
        for (int r = 0; r < Shape::down; ++r)
            cells[r] = cell(row + r);
#pragma unroll
        for (int r = 0; r < Shape::down; ++r)
            *plane(0, row + r, col) = cells[r];
    }

    //! Calls `action(row, col)` for each run of the tile's columns and \p margin more a
    //! side.
    template <class Action>
    __device__ __forceinline__ void for_each_run(int margin, Action action) const
    {
        const int width = Shape::cols + 2 * margin;
#pragma unroll 1
        for (int task = threadIdx.x; task < width * (Shape::rows / Shape::down);
             task += Shape::threads)
            action(task / width * Shape::down, task % width - margin);
    }

    __device__ __forceinline__ void sum_columns() const
    {
        if constexpr (Layout == layout::cross)
            for_each_run(g.cols.reach(),
                         [this](int row, int col) { copy_column(row, col); });
        for_each_run(Layout == layout::cross ? 0 : g.cols.reach(),
                     [this](int row, int col) { sum_column(row, col); });
    }

    __device__ __forceinline__ void
    estimate_noise(int row, int col, float (&noise)[Shape::across]) const
    {
        constexpr int run = Shape::across;
        const auto along = [&](int index) {
            return [cells = plane(index, row, col)](int at) { return cells[at]; };
        };
        float before[run] = {}, after[run] = {};
        float* second = Layout == layout::box_mean ? before : after;
        add_windows<run>(before, -g.cols.reach(), g.cols.train, along(0));
        add_windows<run>(second, g.cols.guard + 1, g.cols.train, along(0));
        if constexpr (Layout == layout::box_mean) {
            add_windows<run>(before, -g.cols.guard, 2 * g.cols.guard + 1, along(1));
        } else if constexpr (Layout == layout::box_halves) {
            add_windows<run>(before, -g.cols.guard, g.cols.guard, along(1));
            add_windows<run>(after, 1, g.cols.guard, along(1));
        }

        const cfar_extent high = extent(g.rows, tile.top + row);
#pragma unroll
        for (int r = 0; r < run; ++r) {
            const cfar_extent wide = extent(g.cols, tile.left + col + r);
            const cfar_groups<int> counts = g.counts(high, wide);
            if constexpr (Layout == layout::cross) {
                const float vertical = along(1)(r),
                            horizontal = join_arms(g.method, before[r], after[r], wide);
                noise[r] = g.method == cfar_method::ca
                               ? (vertical + horizontal) / counts.total()
                               : choose(g.method, vertical, horizontal);
            } else if constexpr (Layout == layout::box_mean) {
                noise[r] = before[r] / counts.total();
            } else {
                noise[r] = choose(g.method,
                                  (before[r] + along(2)(r)) / counts.before,
                                  (after[r] + along(3)(r)) / counts.after);
            }
        }
    }

    __device__ __forceinline__ void judge() const
    {
        bool saw_negative = false;
        const float inner_factor = Inside ? job.factor_at(tile.top, tile.left) : 0;
        const std::int64_t corner = job.place(tile.frame, tile.top, tile.left);
#pragma unroll
        for (int i = 0; i < Shape::across; ++i) {
            const unsigned index = i * Shape::threads + threadIdx.x;
            const int row = index / Shape::cols, col = index % Shape::cols;
            if (!Inside && (tile.top + row >= g.rows.size ||
                            tile.left + col >= job.first_col + job.out_cols))
                continue;
            const float value =
                Layout == layout::cross
                    ? *plane(0, row, col)
                    : __ldg(frame + (tile.top + row) * g.cols.size + tile.left + col);
            const float threshold =
                *plane(1, row, col) *
                (Inside ? inner_factor : job.factor_at(tile.top + row, tile.left + col));
            const std::int64_t place = corner + row * job.out_cols + col;
            if (job.verdict)
                job.verdict[place] = value > 0 && value >= threshold ? value : 0;
            if (job.threshold)
                job.threshold[place] = threshold;
            saw_negative |= value < 0;
        }
        report_negative(job, saw_negative);
    }

    __device__ __forceinline__ void work() const
    {
        sum_columns();
        __syncthreads();

        const int row = threadIdx.x % Shape::rows,
                  col = threadIdx.x / Shape::rows * Shape::across;
        float noise[Shape::across];
        estimate_noise(row, col, noise);
        if constexpr (Layout !=
                      layout::cross) // Others still read what the noise replaces.
            __syncthreads();
#pragma unroll
        for (int r = 0; r < Shape::across; ++r)
            *plane(1, row, col + r) = noise[r];
        __syncthreads();

        judge();
    }
};

/*
 * The methods that average. A block owns a tile of one frame, and works in three steps.
 * First each thread owns a run within a column, and sums vertically straight from global
 * memory, so that a window's height costs no shared memory. Then it owns a run within a
 * row, and sums those sums into the noise. Last it judges cells in memory order.
 */
template <class Shape, layout Layout>
__global__ void __launch_bounds__(Shape::threads, 1024 / Shape::threads)
    judge_by_sums(const cfar_job job, const tiling tiles)
{
    extern __shared__ float planes[];
    const cfar_tile tile(job, tiles);
    if (tile.is_inside)
        tile_worker<Shape, Layout, true>{ job, job.geometry, tile, planes }.work();
    else
        tile_worker<Shape, Layout, false>{ job, job.geometry, tile, planes }.work();
}

template <class Shape, layout Layout>
class sums_engine final : public cfar_engine
{
public:
    static std::size_t shared_bytes(const cfar_geometry& geometry)
    {
        return sizeof(float) * planes_of(Layout) * Shape::rows *
               Shape::pitch(geometry.cols);
    }

    explicit sums_engine(dev::device& card)
    {
        dev::allow_all_shared_memory(card, judge_by_sums<Shape, Layout>);
    }

    void run(const cfar_job& job, dev::stream& stream) override
    {
        launch_tiles(judge_by_sums<Shape, Layout>,
                     job,
                     { job, Shape::rows, Shape::cols },
                     Shape::threads,
                     shared_bytes(job.geometry),
                     stream);
    }
};

template <layout Layout>
std::unique_ptr<cfar_engine> make_engine(dev::device& card, const cfar_geometry& geometry)
{
    using tall = sums_engine<tall_tile, Layout>;
    using flat = sums_engine<flat_tile, Layout>;
    const std::size_t available = dev::limits(card).shared_memory;
    if (geometry.rows.size >= tall_tile::rows / 4 &&
        tall::shared_bytes(geometry) <= available)
        return std::make_unique<tall>(card);
    if (flat::shared_bytes(geometry) <= available)
        return std::make_unique<flat>(card);
    return nullptr;
}

} // namespace

std::unique_ptr<cfar_engine> make_cfar_sums_cuda(dev::device& card,
                                                 const cfar_geometry& geometry)
{
    if (geometry.window == cfar_window::cross)
        return make_engine<layout::cross>(card, geometry);
    if (geometry.method == cfar_method::ca)
        return make_engine<layout::box_mean>(card, geometry);
    return make_engine<layout::box_halves>(card, geometry);
}

} // namespace gr::gpudsp
