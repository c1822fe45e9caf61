// SPDX-License-Identifier: GPL-3.0-or-later

// The frame is processed in tiles that stay in the cache. Each is copied with a margin
// filled by the edge rule, so that the rest is plain vector code.

#include "detect/cfar_engine.h"
#include "detect/window_sums.h"
#include "vectorize.h"
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace gr::gpudsp {
namespace {

constexpr int tile_cells = 16384;
constexpr int usual_tile_rows = 64;
constexpr int lanes = 16; // Two vectors, so that their additions overlap.

template <cfar_method Method>
inline void estimate_by(float* __restrict noise,
                        cfar_groups<const float*> sums,
                        cfar_groups<int> counts,
                        int cells)
{
    for (int i = 0; i < cells; ++i)
        noise[i] =
            noise_of(Method,
                     { sums.before[i], sums.after[i], sums.above[i], sums.below[i] },
                     counts);
}

GPUDSP_VECTORIZE void estimate(cfar_method method,
                               float* noise,
                               cfar_groups<const float*> sums,
                               cfar_groups<int> counts,
                               int cells)
{
    if (method == cfar_method::ca)
        estimate_by<cfar_method::ca>(noise, sums, counts, cells);
    else if (method == cfar_method::go)
        estimate_by<cfar_method::go>(noise, sums, counts, cells);
    else
        estimate_by<cfar_method::so>(noise, sums, counts, cells);
}

//! For each cell, counts the cells at \p offsets from it that it exceeds by \p factor.
GPUDSP_VECTORIZE void count_exceeded(float* __restrict counts,
                                     const float* values,
                                     const std::vector<std::ptrdiff_t>& offsets,
                                     float factor,
                                     int cells)
{
    std::fill_n(counts, cells, 0.0F);
    for (const std::ptrdiff_t offset : offsets)
        for (int i = 0; i < cells; ++i)
            counts[i] += factor * values[i + offset] <= values[i] ? 1.0F : 0.0F;
}

//! Counts the cells of a rectangle that \p value exceeds by \p factor. It reads and
//! counts up to `lanes - 1` more after each row.
GPUDSP_VECTORIZE int count_in_rectangle(const float* cells,
                                        int height,
                                        int width,
                                        std::ptrdiff_t pitch,
                                        float factor,
                                        float value)
{
    std::array<float, lanes> counts{};
    for (int row = 0; row < height; ++row, cells += pitch)
        for (int col = 0; col < width; col += lanes)
#pragma GCC unroll 2
            for (int i = 0; i < lanes; ++i)
                counts[i] += factor * cells[col + i] <= value ? 1.0F : 0.0F;
    return std::accumulate(counts.begin(), counts.end(), 0, [](int sum, float count) {
        return sum + static_cast<int>(count);
    });
}

GPUDSP_VECTORIZE void judge(float* __restrict verdict,
                            const float* values,
                            const float* noise,
                            float factor,
                            int cells)
{
    for (int i = 0; i < cells; ++i) {
        const float positive = values[i] > 0 ? values[i] : 0;
        verdict[i] = values[i] >= factor * noise[i] ? positive : 0;
    }
}

GPUDSP_VECTORIZE bool any_negative(const float* values, int cells)
{
    int found = 0;
    for (int i = 0; i < cells; ++i)
        found |= static_cast<int>(values[i] < 0);
    return found != 0;
}

class cpu_engine
{
public:
    cpu_engine(const cfar_geometry& geometry, int widest)
        : d_tile_rows(std::min(geometry.rows.size,
                               std::max(usual_tile_rows, geometry.rows.reach()))),
          d_tile_cols(std::min(
              widest, std::max(tile_cells / d_tile_rows, 2 * geometry.cols.reach()))),
          d_pitch(d_tile_cols + 2 * geometry.cols.reach()),
          d_cells((d_tile_rows + 2 * geometry.rows.reach()) * d_pitch + lanes),
          d_sums(geometry.method == cfar_method::os ? 0 : d_cells.size()),
          d_noise(d_tile_cols),
          d_zeros(d_tile_cols)
    {
        if (geometry.method != cfar_method::os) {
            d_vertical.resize(d_cells.size());
            for (auto* plane : { &d_horizontal, &d_outer, &d_whole, &d_guard })
                plane->resize(d_tile_rows * d_pitch);
            return;
        }
        for (int index = 0; index < geometry.parts(); ++index)
            lone_thread::visit(geometry.part(index), [this](int down, int right) {
                d_offsets.push_back(down * d_pitch + right);
            });
        d_thread.cells.reserve(d_offsets.size());
    }

    void run(const cfar_job& job)
    {
        const int rows = job.geometry.rows.size, end = job.first_col + job.out_cols;
        tile at{};
        for (; at.frame < job.frames; ++at.frame)
            for (at.top = 0; at.top < rows; at.top += d_tile_rows)
                for (at.left = job.first_col; at.left < end; at.left += d_tile_cols) {
                    at.height = std::min(d_tile_rows, rows - at.top);
                    at.width = std::min(d_tile_cols, end - at.left);
                    judge_tile(job, at);
                }
    }

private:
    struct tile : cfar_rectangle {
        std::int64_t frame;
    };

    void load(const cfar_job& job, const tile& at)
    {
        const cfar_axis &rows = job.geometry.rows, &cols = job.geometry.cols;
        const float missing = job.geometry.missing();
        const int first = at.left - cols.reach(), end = at.left + at.width + cols.reach();
        const int inner_first = std::max(first, 0), inner_end = std::min(end, cols.size);

        float* to = d_cells.data();
        for (int row = at.top - rows.reach(); row < at.top + at.height + rows.reach();
             ++row, to += d_pitch) {
            if (rows.source(row) < 0) {
                std::fill_n(to, end - first, missing);
                continue;
            }
            const float* from =
                job.frame(at.frame) + std::ptrdiff_t{ rows.source(row) } * cols.size;
            const auto margin = [&](int begin, int stop) {
                for (int col = begin; col < stop; ++col)
                    to[col - first] =
                        cols.source(col) < 0 ? missing : from[cols.source(col)];
            };
            margin(first, inner_first);
            std::copy(from + inner_first, from + inner_end, to + (inner_first - first));
            margin(inner_end, end);
        }
    }

    //! The groups' sums at the tile's first cell. A box has no `above` and `below`.
    cfar_groups<const float*> sum_groups(const cfar_geometry& geometry, const tile& at)
    {
        const cfar_axis &rows = geometry.rows, &cols = geometry.cols;
        const std::ptrdiff_t width = at.width + 2 * cols.reach();
        const std::ptrdiff_t plane =
            (at.height - 1) * d_pitch + width; // With the margins.
        const std::ptrdiff_t inner = plane - 2 * std::ptrdiff_t{ cols.reach() };
        const std::ptrdiff_t down = (rows.reach() + rows.guard + 1) * d_pitch;
        const std::ptrdiff_t right = cols.reach() + cols.guard + 1;

        // Without training cells on an axis, its arms would start past the margin.
        const std::ptrdiff_t below_at = rows.train > 0 ? down : 0,
                             after_at = cols.train > 0 ? right : 0;
        d_sums(d_vertical.data(), d_cells.data(), below_at + plane, d_pitch, rows.train);
        const float *above = d_vertical.data(), *below = above + below_at;
        const float *before = d_horizontal.data(), *after = before + after_at;
        if (geometry.window == cfar_window::cross) {
            const float* own_rows = &d_cells[rows.reach() * d_pitch];
            d_sums(d_horizontal.data(), own_rows, after_at + inner, 1, cols.train);
            return { before, after, above + cols.reach(), below + cols.reach() };
        }

        // Beside the guard rectangle whole columns train, and over it their outer parts.
        add(d_outer.data(), above, below, plane);
        const float* guard_rows = &d_cells[rows.train * d_pitch];
        d_sums(d_whole.data(), guard_rows, plane, d_pitch, 2 * rows.guard + 1);
        add(d_whole.data(), d_whole.data(), d_outer.data(), plane);
        d_sums(d_horizontal.data(), d_whole.data(), after_at + inner, 1, cols.train);
        const std::ptrdiff_t guard_after = cols.guard > 0 ? cols.guard + 1 : 0;
        d_sums(d_guard.data(), &d_outer[cols.train], guard_after + inner, 1, cols.guard);

        const auto half =
            [&](float* to, const float* beside, const float* over, const float* own) {
                add(to, beside, over, inner);
                add(to, to, own + cols.reach(), inner);
                return to;
            };
        return { half(d_whole.data(), before, d_guard.data(), above),
                 half(d_outer.data(), after, &d_guard[guard_after], below),
                 nullptr,
                 nullptr };
    }

    // Counting decides detection. The ranked cell is selected only where needed.
    void rank_cells(
        const cfar_job& job, const float* values, float factor, int rank, int cells)
    {
        const bool wants_all = job.threshold != nullptr;
        if (!wants_all)
            count_exceeded(d_noise.data(), values, d_offsets, factor, cells);
        for (int i = 0; i < cells; ++i) {
            if (rank == 0 || (!wants_all && d_noise[i] < static_cast<float>(rank)))
                d_noise[i] = NAN;
            else
                d_noise[i] = wants_all ? select(values + i, rank) : 0;
        }
    }

    float select(const float* cell, int rank)
    {
        const auto visit = [&](auto action) {
            for (const std::ptrdiff_t offset : d_offsets)
                action(cell[offset]);
        };
        return d_thread.select(visit, rank);
    }

    //! Whether screening shows that a patch, given in the frame, holds no detection.
    bool is_clear(const cfar_job& job, const tile& at, const cfar_rectangle& patch) const
    {
        const int high = job.geometry.rows.reach(), wide = job.geometry.cols.reach();
        const float* corner =
            &d_cells[(patch.top - at.top) * d_pitch + patch.left - at.left];
        float strongest = 0;
        for (int row = high; row < high + patch.height; ++row) {
            const float* cells = corner + row * d_pitch + wide;
            float in_row = 0;
            for (int col = 0; col < patch.width; ++col)
                in_row = std::max(in_row, cells[col]);
            strongest = std::max(strongest, in_row);
        }
        const int height = patch.height + 2 * high, width = patch.width + 2 * wide;
        const int exceeded =
            count_in_rectangle(corner, height, width, d_pitch, job.min_factor, strongest);
        return exceeded < job.geometry.min_rank(patch);
    }

    void judge_tile(const cfar_job& job, const tile& at)
    {
        load(job, at);
        if (job.is_screened())
            judge_patches(job, at);
        else if (job.geometry.method == cfar_method::os)
            judge_cells(job, at, at, {});
        else
            judge_cells(job, at, at, sum_groups(job.geometry, at));
        for (int row = at.top; job.saw_negative && row < at.top + at.height; ++row)
            if (any_negative(job.frame(at.frame) +
                                 std::ptrdiff_t{ row } * job.geometry.cols.size + at.left,
                             at.width))
                *job.saw_negative = 1;
    }

    void judge_patches(const cfar_job& job, const tile& at)
    {
        const int bottom = at.top + at.height, end = at.left + at.width;
        for (int row = at.top; job.verdict && row < bottom; ++row)
            std::fill_n(job.verdict + job.place(at.frame, row, at.left), at.width, 0.0F);
        for (int top = at.top; top < bottom; top += patch_rows) {
            const int height = std::min(patch_rows, bottom - top);
            d_open.clear();
            for (int left = at.left; left < end; left += patch_cols)
                if (!is_clear(
                        job, at, { top, height, left, std::min(patch_cols, end - left) }))
                    d_open.push_back(left);

            // Their rows are screened again, and open neighbours are judged together.
            for (int row = top; row < top + height; ++row) {
                cfar_rectangle run{ row, 1, at.left, 0 };
                for (const int left : d_open) {
                    const cfar_rectangle next{
                        row, 1, left, std::min(patch_cols, end - left)
                    };
                    if (is_clear(job, at, next))
                        continue;
                    if (left == run.left + run.width)
                        run.width += next.width;
                    else
                        judge_cells(job, at, std::exchange(run, next), {});
                }
                judge_cells(job, at, run, {});
            }
        }
    }

    //! \p part lies within the tile. \p sums are unused for `os`.
    void judge_cells(const cfar_job& job,
                     const tile& at,
                     const cfar_rectangle& part,
                     const cfar_groups<const float*>& sums)
    {
        const cfar_geometry& geometry = job.geometry;
        const cfar_axis& cols = geometry.cols;
        const int end = part.left + part.width;
        for (int row = part.top; row < part.top + part.height; ++row) {
            // Runs of columns of one kind, which share their counts and their factor.
            for (int col = part.left, cells = 0; col < end; col += cells) {
                cells = std::min(cols.first_of(cols.kind_of(col) + 1), end) - col;
                const std::ptrdiff_t offset = (row - at.top) * d_pitch + (col - at.left);
                const float* values =
                    &d_cells[offset + geometry.rows.reach() * d_pitch + cols.reach()];
                const auto counts = geometry.counts(row, col);
                const float factor = job.factor_at(row, col);
                const auto here = [&](const float* plane) {
                    return plane ? plane + offset : d_zeros.data();
                };

                if (geometry.method == cfar_method::os)
                    rank_cells(
                        job, values, factor, geometry.rank_among(counts.total()), cells);
                else
                    estimate(geometry.method,
                             d_noise.data(),
                             { here(sums.before),
                               here(sums.after),
                               here(sums.above),
                               here(sums.below) },
                             counts,
                             cells);
                write(job, job.place(at.frame, row, col), values, factor, cells);
            }
        }
    }

    void write(const cfar_job& job,
               std::int64_t place,
               const float* values,
               float factor,
               int cells) const
    {
        if (job.verdict)
            judge(job.verdict + place, values, d_noise.data(), factor, cells);
        for (int i = 0; job.threshold && i < cells; ++i)
            job.threshold[place + i] = factor * d_noise[i];
        for (int i = 0; job.hit_noise && i < cells; ++i)
            if (is_detection(values[i], factor * d_noise[i]))
                job.hit_noise[place + i] = d_noise[i];
    }

    const int d_tile_rows;
    const int d_tile_cols;
    const std::ptrdiff_t d_pitch;
    std::vector<float> d_cells;
    window_sums d_sums;
    std::vector<float> d_vertical, d_horizontal, d_outer, d_whole, d_guard;
    std::vector<float> d_noise, d_zeros;
    std::vector<std::ptrdiff_t> d_offsets; //!< To the training cells, for `os`.
    lone_thread d_thread;
    std::vector<int> d_open; //!< The left edges of a row of patches that are not clear.
};

} // namespace

cfar_engine make_cfar_cpu(const cfar_geometry& geometry, int widest)
{
    const auto engine = std::make_shared<cpu_engine>(geometry, widest);
    return [engine](const cfar_job& job, dev::stream& stream) {
        stream.call([&cpu = *engine, job] { cpu.run(job); });
    };
}

} // namespace gr::gpudsp
