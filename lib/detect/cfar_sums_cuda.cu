// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_tile.cuh"
#include "detect/window_sums.cuh"
#include <cfloat>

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

    //! Odd, so that a warp whose threads own one row each has no bank conflicts.
    __host__ __device__ static int pitch(const cfar_axis& axis)
    {
        return (cols + 2 * axis.reach()) | 1;
    }
};

using tall_tile = tile_shape<32, 16, 16, 256>;
using flat_tile = tile_shape<1, 1, 9, 128>; // For few rows, and for very wide windows.

// Shared memory holds planes of the tile's rows, with a margin left and right. For a
// cross: the cells, and the vertical arms. For a box: whole columns, their outer parts,
// and unless all its cells are averaged, the part above and the part below.
GPUDSP_SHARED constexpr int planes_of(bool cross, bool mean)
{
    return cross || mean ? 2 : 4;
}

//! Divides by a count as `/` would, with a reciprocal that many cells can share.
struct divisor {
    float count, reciprocal;

    __device__ __forceinline__ explicit divisor(int cells) : count(cells)
    {
        reciprocal = __fdividef(1, count);
    }

    __device__ __forceinline__ float operator()(float sum) const
    {
        const float guess = sum * reciprocal;
        // The remainder of an infinite sum is a NaN, which fmaxf() drops.
        return fmaf(fmaxf(fmaf(-guess, count, sum), -FLT_MAX), reciprocal, guess);
    }
};

//! In a `Full` tile every cell has its full window, so all counts are the same.
template <class Shape, bool Cross, bool Mean, bool Full>
struct tile_worker {
    const cfar_job& job;
    const cfar_geometry& g;
    const cfar_tile& tile;
    float* shared;
    const float* frame = job.frame(tile.frame);
    const int pitch = Shape::pitch(g.cols);

    __device__ __forceinline__ float* plane(int index, int row, int col) const
    {
        return shared + (index * Shape::rows + row) * pitch + g.cols.reach() + col;
    }

    //! After the planes: where the edge rule finds each row in the frame, or -1.
    __device__ __forceinline__ int* row_starts() const
    {
        return reinterpret_cast<int*>(shared) +
               planes_of(Cross, Mean) * Shape::rows * pitch + g.rows.reach();
    }

    __device__ __forceinline__ cfar_extent extent(const cfar_axis& axis,
                                                  int position) const
    {
        return Full ? axis.full() : axis.extent(position);
    }

    //! What two opposite arms of a cross contribute: their sum, or the mean that wins.
    __device__ __forceinline__ float
    join_arms(float first, float second, const cfar_extent& arms) const
    {
        if constexpr (Mean)
            return first + second;
        else if constexpr (Full)
            return divisor(arms.train_before)(choose(g.method, first, second));
        else
            return choose(g.method,
                          divisor(arms.train_before)(first),
                          divisor(arms.train_after)(second));
    }

    //! Reads down a column of the tile, or of its margins.
    __device__ __forceinline__ auto column(int col) const
    {
        const int source = g.cols.source(tile.left + col);
        return [source, cells = frame + source, starts = row_starts()](int row) {
            return Full || (starts[row] | source) >= 0 ? __ldg(cells + starts[row])
                                                       : 0.0f;
        };
    }

    __device__ __forceinline__ void sum_column(int row, int col) const
    {
        constexpr int run = Shape::down;
        const auto cell = column(col);
        float above[run], below[run];
        clear(above);
        clear(below);
        add_windows<run>(above, row - g.rows.reach(), g.rows.train, cell);
        add_windows<run>(
            Mean ? above : below, row + g.rows.guard + 1, g.rows.train, cell);
#pragma unroll
        for (int r = 0; r < run; ++r) {
            if constexpr (Cross && !Mean) {
                above[r] =
                    join_arms(above[r], below[r], extent(g.rows, tile.top + row + r));
            } else if constexpr (!Mean) {
                *plane(2, row + r, col) = above[r];
                *plane(3, row + r, col) = below[r];
                above[r] += below[r];
            }
            *plane(1, row + r, col) = above[r];
        }
        if constexpr (!Cross) {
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

    //! Calls `action(row, col)` for each run of the tile's columns and both margins.
    template <class Action>
    __device__ __forceinline__ void for_each_run(int margin, Action action) const
    {
        constexpr int runs = Shape::rows / Shape::down;
        const int width = Shape::cols + 2 * margin;
        static_assert(runs <= 2);
#pragma unroll 1
        for (int task = threadIdx.x; task < runs * width; task += Shape::threads)
            action(task < width ? 0 : Shape::down,
                   (task < width ? task : task - width) - margin);
    }

    __device__ __forceinline__ void
    estimate_noise(int row, int col, float (&noise)[Shape::across]) const
    {
        constexpr int run = Shape::across;
        const auto along = [&](int index) {
            return [cells = plane(index, row, col)](int at) { return cells[at]; };
        };
        float before[run], after[run];
        clear(before);
        clear(after);
        add_windows<run>(before, -g.cols.reach(), g.cols.train, along(0));
        add_windows<run>(Mean ? before : after, g.cols.guard + 1, g.cols.train, along(0));
        if constexpr (!Cross && Mean) {
            add_windows<run>(before, -g.cols.guard, 2 * g.cols.guard + 1, along(1));
        } else if constexpr (!Cross) {
            add_windows<run>(before, -g.cols.guard, g.cols.guard, along(1));
            add_windows<run>(after, 1, g.cols.guard, along(1));
        }

        const cfar_extent high = extent(g.rows, tile.top + row);
#pragma unroll
        for (int r = 0; r < run; ++r) {
            const cfar_extent wide = extent(g.cols, tile.left + col + r);
            const cfar_groups<int> counts = g.counts(high, wide);
            if constexpr (Mean)
                noise[r] =
                    divisor(counts.total())(Cross ? before[r] + along(1)(r) : before[r]);
            else if constexpr (Cross)
                noise[r] =
                    choose(g.method, along(1)(r), join_arms(before[r], after[r], wide));
            else
                noise[r] = choose(g.method,
                                  divisor(counts.before)(before[r] + along(2)(r)),
                                  divisor(counts.after)(after[r] + along(3)(r)));
        }
    }

    //! The usual case, with one output and one factor.
    __device__ __forceinline__ void judge_plainly() const
    {
        constexpr int row_step = Shape::threads / Shape::cols;
        const int row = threadIdx.x / Shape::cols, col = threadIdx.x % Shape::cols;
        const float* values = frame + (tile.top + row) * g.cols.size + tile.left + col;
        float* verdicts =
            job.verdict + job.place(tile.frame, tile.top + row, tile.left + col);
        float minimum = 0;
#pragma unroll
        for (int down = 0; down < Shape::rows; down += row_step) {
            const float value =
                Cross ? *plane(0, row + down, col) : __ldg(values + down * g.cols.size);
            const bool is_hit =
                is_detection(value, job.factor * *plane(1, row + down, col));
            verdicts[down * job.out_cols] = is_hit ? value : 0;
            minimum = fminf(minimum, value);
        }
        report_negative(job, minimum < 0);
    }

    __device__ __forceinline__ void judge() const
    {
        if constexpr (Full && Shape::threads % Shape::cols == 0) {
            if (job.verdict && !job.threshold && !job.hit_noise) {
                judge_plainly();
                return;
            }
        }
        const int rows = g.rows.size - tile.top,
                  cols = job.first_col + job.out_cols - tile.left;
        const float* values = frame + tile.top * g.cols.size + tile.left;
        const std::int64_t corner = job.place(tile.frame, tile.top, tile.left);
        float minimum = 0;
#pragma unroll 4
        for (int i = 0; i < Shape::across; ++i) {
            const unsigned index = i * Shape::threads + threadIdx.x;
            const int row = index / Shape::cols, col = index % Shape::cols;
            if (!Full && (row >= rows || col >= cols))
                continue;
            const float value =
                Cross ? *plane(0, row, col) : __ldg(values + row * g.cols.size + col);
            const float factor =
                Full ? job.factor : job.factor_at(tile.top + row, tile.left + col);
            job.record(
                corner + (row * job.out_cols + col), value, *plane(1, row, col), factor);
            minimum = fminf(minimum, value);
        }
        report_negative(job, minimum < 0);
    }

    __device__ __forceinline__ void work() const
    {
        for (int row = threadIdx.x - g.rows.reach(); row < Shape::rows + g.rows.reach();
             row += Shape::threads) {
            const int source = g.rows.source(tile.top + row);
            row_starts()[row] = source < 0 ? -1 : source * g.cols.size;
        }
        __syncthreads();

        if constexpr (Cross)
            for_each_run(g.cols.reach(),
                         [this](int row, int col) { copy_column(row, col); });
        for_each_run(Cross ? 0 : g.cols.reach(),
                     [this](int row, int col) { sum_column(row, col); });
        __syncthreads();

        const int row = threadIdx.x % Shape::rows,
                  col = threadIdx.x / Shape::rows * Shape::across;
        float noise[Shape::across];
        estimate_noise(row, col, noise);
        if constexpr (!Cross) // Others still read what the noise replaces.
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
 * memory, so that a window's height costs little shared memory. Then it owns a run within
 * a row, and sums those sums into the noise. Last it tests cells in memory order.
 */
template <class Shape, bool Cross, bool Mean>
__global__ void __launch_bounds__(Shape::threads, (Cross ? 1024 : 768) / Shape::threads)
    judge_by_sums(const cfar_job job, const tiling tiles)
{
    extern __shared__ float planes[];
    const cfar_tile tile(job, tiles);
    if (tile.is_full)
        tile_worker<Shape, Cross, Mean, true>{ job, job.geometry, tile, planes }.work();
    else
        tile_worker<Shape, Cross, Mean, false>{ job, job.geometry, tile, planes }.work();
}

template <class Shape>
class sums_engine final : public cfar_engine
{
public:
    static std::size_t shared_bytes(const cfar_geometry& g)
    {
        const int planes =
            planes_of(g.window == cfar_window::cross, g.method == cfar_method::ca);
        return sizeof(float) * planes * Shape::rows * Shape::pitch(g.cols) +
               sizeof(int) * (Shape::rows + 2 * g.rows.reach());
    }

    sums_engine(dev::device& gpu, const cfar_geometry& g)
    {
        const bool mean = g.method == cfar_method::ca;
        if (g.window == cfar_window::cross)
            d_kernel = mean ? judge_by_sums<Shape, true, true>
                            : judge_by_sums<Shape, true, false>;
        else
            d_kernel = mean ? judge_by_sums<Shape, false, true>
                            : judge_by_sums<Shape, false, false>;
        dev::allow_all_shared_memory(gpu, d_kernel);
    }

    void run(const cfar_job& job, dev::stream& stream) override
    {
        launch_tiles(d_kernel,
                     job,
                     { job, Shape::rows, Shape::cols },
                     Shape::threads,
                     shared_bytes(job.geometry),
                     stream);
    }

private:
    void (*d_kernel)(cfar_job, tiling);
};

} // namespace

std::unique_ptr<cfar_engine> make_cfar_sums_cuda(dev::device& gpu,
                                                 const cfar_geometry& geometry)
{
    using tall = sums_engine<tall_tile>;
    using flat = sums_engine<flat_tile>;
    const std::size_t available = dev::limits(gpu).shared_memory;
    if (geometry.rows.size >= tall_tile::rows / 4 &&
        tall::shared_bytes(geometry) <= available)
        return std::make_unique<tall>(gpu, geometry);
    if (flat::shared_bytes(geometry) <= available)
        return std::make_unique<flat>(gpu, geometry);
    return nullptr;
}

} // namespace gr::gpudsp
