// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_tile.cuh"
#include "detect/window_sums.cuh"

namespace gr::gpudsp {
namespace {

//! A thread sums `Down` neighbouring windows of a column, or `Across` of a row, at once.
template <int Rows, int Cols, int Down, int Across>
struct tile_shape {
    static constexpr int rows = Rows, cols = Cols, down = Down, across = Across;
    static constexpr int threads = Rows * Cols / Across;
    //! From column to column in shared memory. It is odd, to avoid bank conflicts.
    static constexpr int pitch = Rows | 1;
};

using tall_tile = tile_shape<32, 128, 16, 16>;
using flat_tile = tile_shape<1, 1152, 1, 9>; // For few rows, and for very wide windows.

// Shared memory holds planes of the tile, with a margin left and right. For a cross: the
// cells. For a box: whole columns, their outer parts, and unless all its cells are
// averaged, the part above and the part below.
template <class Shape>
GPUDSP_SHARED int plane_cells(const cfar_geometry& g)
{
    const int planes = g.window == cfar_window::cross ? 1
                       : g.method == cfar_method::ca  ? 2
                                                      : 4;
    return planes * Shape::pitch * (Shape::cols + 2 * g.cols.reach());
}

//! Divides by a count as `/` would, with a reciprocal that many cells can share.
struct divisor {
    float high, low; //!< Both are positive, so that an infinite sum stays infinite.

    __device__ __forceinline__ explicit divisor(float count)
    {
        high = __fdividef(1 - 0x1p-21f, count);
        low = fmaf(-high, count, 1) * high;
    }

    __device__ __forceinline__ float operator()(float sum) const
    {
        return fmaf(sum, high, sum * low);
    }
};

//! Gives the cells down a column of global memory, one at each call.
struct walker {
    const float* cell;
    int stride;

    __device__ __forceinline__ float operator()(int = 0)
    {
        const float value = __ldg(cell);
        cell += stride;
        return value;
    }
};

template <class Shape, bool Mean>
struct tile_worker {
    const cfar_job& job;
    const cfar_geometry& g;
    const cfar_tile& tile;
    float* planes;
    //! Where the edge rule finds each row in the frame; negative for a missing row.
    const int* row_starts;
    float least = 0; //!< Of the cells that this thread has tested.

    // The thread's run within a row.
    const int own_row = threadIdx.x % Shape::rows;
    const int own_col = threadIdx.x / Shape::rows * Shape::across;

    __device__ __forceinline__ float& plane(int index, int row, int col) const
    {
        const int wide = g.cols.reach();
        return planes[(index * (Shape::cols + 2 * wide) + wide + col) * Shape::pitch +
                      row];
    }

    __device__ __forceinline__ void
    store_down(int index, int row, int col, const run_of<Shape::down>& values) const
    {
#pragma unroll
        for (int r = 0; r < Shape::down; ++r)
            plane(index, row + r, col) = values[r];
    }

    //! Overwrites the thread's run of plane 0, once all threads have read what they need.
    template <class Function>
    __device__ __forceinline__ void replace_rows(Function compute) const
    {
        __syncthreads();
        const auto values = compute();
        __syncthreads();
#pragma unroll
        for (int r = 0; r < Shape::across; ++r)
            plane(0, own_row, own_col + r) = values[r];
        __syncthreads();
    }

    //! Reads along the thread's row of a plane. See window_sums().
    __device__ __forceinline__ auto along(int index) const
    {
        return [cells = &plane(index, own_row, own_col)](int right) {
            return [=](int = 0) mutable { return cells[right++ * Shape::pitch]; };
        };
    }

    //! Calls `action(row, col, from)` for each run within a column, and in both margins.
    template <class Action>
    __device__ __forceinline__ void for_each_run(int margin, Action action) const
    {
        constexpr int runs = Shape::rows / Shape::down;
        static_assert(runs <= 2);
        // Warps begin at multiples of 32 columns, so that their loads are aligned.
        const int lead = round_up(margin, 32), width = Shape::cols + 2 * lead,
                  high = g.rows.reach();
#pragma unroll 1
        for (int first = 0; first < runs * width; first += Shape::threads) {
            const int task = first + threadIdx.x;
            const int row = runs == 1 || task < width ? 0 : Shape::down,
                      top = tile.top + row;
            const int col = (row == 0 ? task : task - width) - lead;
            if (col < -margin || col >= Shape::cols + margin)
                continue;
            const int source =
                tile.is_inside ? tile.left + col : g.cols.source(tile.left + col);
            const float* cells = job.frame(tile.frame) + source;
            asm("" : "+l"(cells)); // Keeps the sum from being redone for each load.
            if (source >= 0 && top >= high && top + Shape::down + high <= g.rows.size)
                action(row, col, [&](int down) {
                    // The shift gives 0, but makes each stride a value of its own. With a
                    // common one, nvcc 13 takes two instructions for an address, not one.
                    const int at = top + down;
                    return walker{ cells + at * g.cols.size, g.cols.size + (at >> 31) };
                });
            else
                action(row, col, [&](int down) {
                    return [=, start = row_starts + row + down](int = 0) mutable {
                        const int at = *start++;
                        return source >= 0 && at >= 0 ? __ldg(cells + at) : 0;
                    };
                });
        }
    }

    //! What two opposite arms of a cross contribute: their sum, or the mean that wins.
    template <int Run, class From>
    __device__ __forceinline__ run_of<Run>
    join_arms(const From& from, const cfar_axis& axis, int position) const
    {
        const auto before = window_sums<Run>(from, -axis.reach(), axis.train);
        const auto after = window_sums<Run>(from, axis.guard + 1, axis.train);
        if constexpr (Mean)
            return before + after;
        if (axis.is_full(position, Run))
            return tabulate<Run>([&](int r) {
                return divisor(axis.train)(choose(g.method, before[r], after[r]));
            });
        return tabulate<Run>([&](int r) {
            const cfar_extent arms = axis.extent(position + r);
            return choose(g.method,
                          divisor(arms.train_before)(before[r]),
                          divisor(arms.train_after)(after[r]));
        });
    }

    //! Tabulates `noise(r, counts)` down a column, or else along a row.
    template <int Run, class Noise>
    __device__ __forceinline__ run_of<Run>
    with_counts(int row, int col, bool down, Noise noise) const
    {
        if (tile.is_full)
            return tabulate<Run>([&](int r) { return noise(r, g.full_counts()); });
        return tabulate<Run>([&](int r) {
            return noise(r,
                         g.counts(tile.top + row + (down ? r : 0),
                                  tile.left + col + (down ? 0 : r)));
        });
    }

    //! Tests a run within a column.
    template <class From>
    __device__ __forceinline__ void
    judge(int row, int col, const From& from, const run_of<Shape::down>& noise)
    {
        const auto values = tabulate<Shape::down>(from(0));
        row += tile.top;
        col += tile.left;
        const std::int64_t place = job.place(tile.frame, row, col);
        // The usual case has one output and one factor.
        if (tile.is_full && job.verdict && !job.threshold && !job.hit_noise) {
            float* verdict = job.verdict + place;
#pragma unroll
            for (int r = 0; r < Shape::down; ++r, verdict += job.out_cols) {
                __stcs(verdict,
                       is_detection(values[r], job.factor * noise[r]) ? values[r] : 0);
                least = fminf(least, values[r]);
            }
        } else if (col < job.first_col + job.out_cols) {
#pragma unroll
            for (int r = 0; r < Shape::down && row + r < g.rows.size; ++r) {
                job.record(place + r * job.out_cols,
                           values[r],
                           noise[r],
                           tile.is_full ? job.factor : job.factor_at(row + r, col));
                least = fminf(least, values[r]);
            }
        }
    }

    //! Sums along the rows in shared memory, and then down the columns.
    __device__ __forceinline__ void judge_cross()
    {
        constexpr int down = Shape::down;
        for_each_run(g.cols.reach(), [&](int row, int col, const auto& from) {
            store_down(0, row, col, tabulate<down>(from(0)));
        });
        replace_rows([&] {
            return join_arms<Shape::across>(along(0), g.cols, tile.left + own_col);
        });
        for_each_run(0, [&](int row, int col, const auto& from) {
            const auto vertical = join_arms<down>(from, g.rows, tile.top + row);
            judge(row,
                  col,
                  from,
                  with_counts<down>(row, col, true, [&](int r, auto counts) {
                      const float horizontal = plane(0, row + r, col);
                      return Mean ? divisor(counts.total())(vertical[r] + horizontal)
                                  : choose(g.method, vertical[r], horizontal);
                  }));
        });
    }

    //! Sums down the columns, and then those sums along the rows.
    __device__ __forceinline__ void judge_box()
    {
        constexpr int down = Shape::down, across = Shape::across;
        for_each_run(g.cols.reach(), [&](int row, int col, const auto& from) {
            const int train = g.rows.train, guard = g.rows.guard;
            run_of<down> above, middle, below;
            // Long windows share the cells where they meet.
            if (min(train, 2 * guard + 1) >= down - 1) {
                auto edge = tabulate<down - 1>(from(-guard - train));
                above = long_sums<down>(from, -guard - train, train, edge);
                middle = long_sums<down>(from, -guard, 2 * guard + 1, edge);
                below = long_sums<down>(from, guard + 1, train, edge);
            } else {
                above = window_sums<down>(from, -guard - train, train);
                middle = window_sums<down>(from, -guard, 2 * guard + 1);
                below = window_sums<down>(from, guard + 1, train);
            }
            store_down(0, row, col, above + below + middle);
            store_down(1, row, col, above + below);
            if constexpr (!Mean) {
                store_down(2, row, col, above);
                store_down(3, row, col, below);
            }
        });
        replace_rows([&] {
            const int train = g.cols.train, guard = g.cols.guard;
            auto before = window_sums<across>(along(0), -guard - train, train);
            auto after = window_sums<across>(along(0), guard + 1, train);
            if constexpr (Mean) {
                before = before + after;
                after = window_sums<across>(along(1), -guard, 2 * guard + 1);
            } else {
                before = before + window_sums<across>(along(1), -guard, guard);
                before = before + tabulate<across>(along(2)(0));
                after = after + window_sums<across>(along(1), 1, guard);
                after = after + tabulate<across>(along(3)(0));
            }
            return with_counts<across>(own_row, own_col, false, [&](int r, auto counts) {
                return Mean ? divisor(counts.total())(before[r] + after[r])
                            : choose(g.method,
                                     divisor(counts.before)(before[r]),
                                     divisor(counts.after)(after[r]));
            });
        });
        for_each_run(0, [&](int row, int col, const auto& from) {
            judge(row, col, from, tabulate<down>([&](int r) {
                      return plane(0, row + r, col);
                  }));
        });
    }
};

//! Fetches into L2 what a later block will read, which shortens each of its waits.
template <class Shape>
__device__ __forceinline__ void prefetch(const cfar_job& job, const cfar_tile& tile)
{
    constexpr int ahead = 1 << 19, sector = 8, cells = Shape::rows * Shape::cols;
    const int stride = job.geometry.cols.size;
    const float* later = job.frame(tile.frame) + (tile.top * stride + tile.left + ahead);
    if (later + Shape::rows * stride + Shape::cols > job.frame(job.frames))
        return;
#pragma unroll
    for (int first = 0; first < cells; first += sector * Shape::threads) {
        const unsigned at = first + sector * threadIdx.x;
        if (cells % (sector * Shape::threads) == 0 || at < cells)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(
                later + (at / Shape::cols * stride + at % Shape::cols)));
    }
}

/*
 * The methods that average. A block owns a tile of one frame, and a thread by turns a run
 * within a column and one within a row. Columns are summed straight from global memory,
 * so that a window's height costs little shared memory.
 */
template <class Shape, bool Cross, bool Mean>
__global__ void __launch_bounds__(Shape::threads, (Cross ? 1024 : 768) / Shape::threads)
    judge_by_sums(const cfar_job job, const tiling tiles)
{
    extern __shared__ float planes[];
    const cfar_geometry& g = job.geometry;
    const cfar_tile tile(job, tiles);
    prefetch<Shape>(job, tile);

    const int high = g.rows.reach();
    int* row_starts = reinterpret_cast<int*>(planes) + plane_cells<Shape>(g) + high;
    if (!tile.is_inside) {
#pragma unroll 1
        for (int row = threadIdx.x - high; row < Shape::rows + high;
             row += Shape::threads)
            row_starts[row] = g.rows.source(tile.top + row) * g.cols.size;
        __syncthreads();
    }

    tile_worker<Shape, Mean> worker{ job, g, tile, planes, row_starts };
    if constexpr (Cross)
        worker.judge_cross();
    else
        worker.judge_box();
    report_negative(job, worker.least < 0);
}

//! Null if the window is too large for the GPU's shared memory.
template <class Shape>
cfar_engine make_engine(dev::device& gpu, const cfar_geometry& g)
{
    const std::size_t shared = sizeof(float) * plane_cells<Shape>(g) +
                               sizeof(int) * (Shape::rows + 2 * g.rows.reach());
    if (shared > dev::limits(gpu).shared_memory)
        return nullptr;
    const bool mean = g.method == cfar_method::ca;
    tile_kernel kernel =
        mean ? judge_by_sums<Shape, false, true> : judge_by_sums<Shape, false, false>;
    if (g.window == cfar_window::cross)
        kernel =
            mean ? judge_by_sums<Shape, true, true> : judge_by_sums<Shape, true, false>;
    dev::allow_all_shared_memory(gpu, kernel);
    return [kernel, shared](const cfar_job& job, dev::stream& stream) {
        const dev::launch_shape shape{ {}, Shape::threads, shared };
        launch_tiles(kernel, job, Shape::rows, Shape::cols, shape, stream);
    };
}

} // namespace

cfar_engine make_cfar_cuda(dev::device& gpu, const cfar_geometry& geometry)
{
    const bool averages = geometry.method != cfar_method::os;
    cfar_engine engine;
    if (averages && geometry.rows.size >= tall_tile::rows / 4)
        engine = make_engine<tall_tile>(gpu, geometry);
    if (averages && !engine)
        engine = make_engine<flat_tile>(gpu, geometry);
    return engine ? engine : make_cfar_cells_cuda(gpu, geometry);
}

} // namespace gr::gpudsp
