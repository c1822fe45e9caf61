// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_tile.cuh"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int cells_per_thread = 4; // They lie a warp apart in one row.
constexpr int warp = 32;
constexpr int strip = warp * cells_per_thread;
constexpr int tall_rows = 32;

//! Reads around a cell of the tile in shared memory.
__device__ __forceinline__ auto around(const float* centre, int pitch)
{
    return [=](int down, int right) { return centre[down * pitch + right]; };
}

//! Calls `action(down, right)` for each cell of \p part.
template <class Action>
__device__ __forceinline__ void visit(const cfar_rectangle& part, Action action)
{
    if (part.width == 1) {
#pragma unroll 8
        for (int down = part.top; down < part.top + part.height; ++down)
            action(down, part.left);
        return;
    }
    for (int down = part.top; down < part.top + part.height; ++down) {
#pragma unroll 8
        for (int right = part.left; right < part.left + part.width; ++right)
            action(down, right);
    }
}

template <class Action>
__device__ __forceinline__ void visit_window(const cfar_geometry& geometry, Action action)
{
#pragma unroll 1
    for (int index = 0; index < geometry.parts(); ++index)
        visit(geometry.part(index), action);
}

//! The noise of the cell at \p column from the reader's own.
template <class Reader>
__device__ float noise_at(const cfar_geometry& geometry,
                          const Reader& cell,
                          int column,
                          const cfar_groups<int>& counts,
                          int rank)
{
    const auto visit_values = [&](auto action) {
        visit_window(geometry,
                     [&](int down, int right) { action(cell(down, column + right)); });
    };
    if (geometry.method == cfar_method::os)
        return rank > 0 ? select_rank<1>(visit_values, rank) : CUDART_NAN_F;

    cfar_groups<float> sums{};
    for (int index = 0; index < geometry.parts(); ++index) {
        double sum = 0; // Only the widest windows come this way.
        visit(geometry.part(index),
              [&](int down, int right) { sum += cell(down, column + right); });
        if (geometry.window == cfar_window::cross && index >= 2)
            (index % 2 == 0 ? sums.above : sums.below) += sum;
        else
            (index % 2 == 0 ? sums.before : sums.after) += sum;
    }
    return noise_of(geometry.method, sums, counts);
}

//! The greatest x with `factor * x <= value` in float arithmetic, for value > 0.
__device__ __forceinline__ float greatest_exceeded(float value, float factor)
{
    const float guess = value / factor;
    const float above = __int_as_float(__float_as_int(guess) + 1);
    if (factor * guess > value)
        return __int_as_float(__float_as_int(guess) - 1);
    return factor * above <= value ? above : guess;
}

//! Evaluates the thread's cells from (row, col) on. Returns whether one is negative.
template <bool CountsDecide, int Cells = cells_per_thread, class Reader>
__device__ __forceinline__ bool judge_cells(
    const cfar_job& job, const cfar_tile& tile, int row, int col, const Reader& cell)
{
    const cfar_geometry& g = job.geometry;
    const int end = job.first_col + job.out_cols;
    float value[Cells], factor[Cells], limit[Cells];
    float exceeded[Cells] = {};
#pragma unroll
    for (int i = 0; i < Cells; ++i) {
        value[i] = cell(0, i * warp);
        factor[i] = job.factor_at(row, min(col + i * warp, end - 1));
        limit[i] = greatest_exceeded(value[i], factor[i]);
    }
    // A cell exceeds the k-th smallest iff it exceeds k cells, so no sort is needed.
    if constexpr (CountsDecide)
        visit_window(g, [&](int down, int right) {
#pragma unroll
            for (int i = 0; i < Cells; ++i)
                exceeded[i] += cell(down, i * warp + right) <= limit[i] ? 1.0f : 0.0f;
        });

    bool saw_negative = false;
#pragma unroll
    for (int i = 0; i < Cells; ++i) {
        if (col + i * warp >= end)
            break;
        const auto counts =
            tile.is_full ? g.full_counts() : g.counts(row, col + i * warp);
        const int rank = tile.is_full ? g.rank : g.rank_among(counts.total());
        const std::int64_t place = job.place(tile.frame, row, col + i * warp);
        if constexpr (CountsDecide) {
            const bool is_hit = value[i] > 0 && rank > 0 && exceeded[i] >= rank;
            if (job.verdict)
                job.verdict[place] = is_hit ? value[i] : 0;
        } else {
            const float noise = noise_at(g, cell, i * warp, counts, rank);
            job.record(place, value[i], noise, factor[i]);
        }
        saw_negative |= value[i] < 0;
    }
    return saw_negative;
}

//! Copies the block's tile, with its margins, to shared memory.
__device__ __forceinline__ void
stage(const cfar_job& job, const tiling& tiles, const cfar_tile& tile, float* cells)
{
    const cfar_geometry& g = job.geometry;
    const float* frame = job.frame(tile.frame);
    const int top = tile.top - g.rows.reach(), rows = tiles.rows + 2 * g.rows.reach();
    const int pitch = tiles.cols + 2 * g.cols.reach();
    for (int c = threadIdx.x; c < pitch; c += threads) {
        const int col = tile.left - g.cols.reach() + c;
        if (tile.is_inside) {
#pragma unroll 16
            for (int r = 0; r < rows; ++r)
                cells[r * pitch + c] = __ldg(frame + (top + r) * g.cols.size + col);
        } else {
#pragma unroll 4
            for (int r = 0; r < rows; ++r)
                cells[r * pitch + c] = job.cell(tile.frame, top + r, col, g.missing());
        }
    }
    __syncthreads();
}

/*
 * Visits every training cell of every cell, as the ordered statistic must. A block owns a
 * tile, which it first copies to shared memory with its margins if `Staged`. A warp owns
 * one strip of a row at a time.
 */
template <bool Staged, bool CountsDecide>
__global__ void __launch_bounds__(threads)
    judge_by_cells(const cfar_job job, const tiling tiles)
{
    extern __shared__ __align__(8) float cells[];
    const cfar_geometry& g = job.geometry;
    const cfar_tile tile(job, tiles);
    const int high = g.rows.reach(), wide = g.cols.reach(), pitch = tiles.cols + 2 * wide;

    if constexpr (Staged)
        stage(job, tiles, tile, cells);

    bool saw_negative = false;
    const int strips = tiles.cols / strip;
    for (int task = threadIdx.x / warp; task < tiles.rows * strips;
         task += threads / warp) {
        const int r = task / strips, c = task % strips * strip + threadIdx.x % warp;
        const int row = tile.top + r, col = tile.left + c;
        if (row >= g.rows.size || col >= job.first_col + job.out_cols)
            continue;
        const auto staged = around(cells + (r + high) * pitch + wide + c, pitch);
        saw_negative |=
            judge_cells<CountsDecide>(job, tile, row, col, [&](int down, int right) {
                return Staged
                           ? staged(down, right)
                           : job.cell(tile.frame, row + down, col + right, g.missing());
            });
    }
    report_negative(job, saw_negative);
}

//! Counts with a whole warp. \p corner and the sizes along a row are even.
__device__ __forceinline__ int
count_at_most(const float* corner, int height, int width, int pitch, float limit)
{
    constexpr int across = 8;
    float count = 0;
    for (int col = 2 * (threadIdx.x % across); col < width; col += 2 * across) {
#pragma unroll 4
        for (int row = threadIdx.x % warp / across; row < height; row += warp / across) {
            const float2 pair =
                *reinterpret_cast<const float2*>(corner + row * pitch + col);
            count += (pair.x <= limit ? 1.0f : 0.0f) + (pair.y <= limit ? 1.0f : 0.0f);
        }
    }
    return sum_over<warp>(static_cast<int>(count));
}

// `os` in a box, screened in patches. A warp owns one patch of the staged tile at a time.
__global__ void __launch_bounds__(threads)
    judge_by_patches(const cfar_job job, const tiling tiles)
{
    static_assert(patch_rows * patch_cols == warp);
    extern __shared__ __align__(8) float cells[];
    const cfar_geometry& g = job.geometry;
    const cfar_tile tile(job, tiles);
    stage(job, tiles, tile, cells);

    const int high = g.rows.reach(), wide = g.cols.reach(), pitch = tiles.cols + 2 * wide;
    const int down = threadIdx.x % warp / patch_cols, right = threadIdx.x % patch_cols;
    bool saw_negative = false;
    for (int task = threadIdx.x / warp; task < tiles.rows * strip / warp;
         task += threads / warp) {
        const int r = task / (strip / patch_cols) * patch_rows,
                  c = task % (strip / patch_cols) * patch_cols;
        const cfar_rectangle patch{ tile.top + r,
                                    min(patch_rows, g.rows.size - tile.top - r),
                                    tile.left + c,
                                    min(patch_cols,
                                        job.first_col + job.out_cols - tile.left - c) };
        if (patch.height <= 0 || patch.width <= 0)
            continue;
        const auto cell =
            around(cells + (r + down + high) * pitch + c + right + wide, pitch);
        const bool is_mine = down < patch.height && right < patch.width;
        const float strongest = reduce<warp>(
            is_mine ? cell(0, 0) : 0, [](float a, float b) { return fmaxf(a, b); });

        const int exceeded = count_at_most(cells + r * pitch + c,
                                           patch_rows + 2 * high,
                                           patch_cols + 2 * wide,
                                           pitch,
                                           greatest_exceeded(strongest, job.min_factor));
        const bool is_clear = !(strongest > 0) || exceeded < g.min_rank(patch);

        const int row = patch.top + down, col = patch.left + right;
        if (is_mine && !is_clear)
            judge_cells<true, 1>(job, tile, row, col, cell);
        else if (is_mine && job.verdict)
            job.verdict[job.place(tile.frame, row, col)] = 0;
        saw_negative |= is_mine && cell(0, 0) < 0;
    }
    report_negative(job, saw_negative);
}

} // namespace

cfar_engine make_cfar_cells_cuda(dev::device& gpu, const cfar_geometry& g)
{
    int rows = g.rows.size == 1 ? 1 : tall_rows;
    const int cols = rows == 1 ? threads * cells_per_thread : strip;
    const auto bytes = [&] {
        return sizeof(float) * (rows + 2 * g.rows.reach()) * (cols + 2 * g.cols.reach());
    };
    const std::size_t available = dev::limits(gpu).shared_memory;
    while (rows > threads / warp && bytes() > available)
        rows /= 2;
    const std::size_t shared = bytes() <= available ? bytes() : 0;
    dev::allow_all_shared_memory(gpu, judge_by_patches);
    dev::allow_all_shared_memory(gpu, judge_by_cells<true, true>);
    dev::allow_all_shared_memory(gpu, judge_by_cells<true, false>);

    return [rows, cols, shared](const cfar_job& job, dev::stream& stream) {
        const bool counts_decide =
            job.geometry.method == cfar_method::os && !job.threshold;
        const auto staged = job.is_screened() ? judge_by_patches
                            : counts_decide   ? judge_by_cells<true, true>
                                              : judge_by_cells<true, false>;
        const auto unstaged =
            counts_decide ? judge_by_cells<false, true> : judge_by_cells<false, false>;
        const auto kernel = shared > 0 ? staged : unstaged;
        launch_tiles(kernel, job, rows, cols, { {}, threads, shared }, stream);
    };
}

} // namespace gr::gpudsp
