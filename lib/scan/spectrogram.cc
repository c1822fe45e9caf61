// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/spectrogram.h"
#include <stdexcept>

namespace gr::gpudsp::scan {
namespace {

constexpr double max_pause_seconds = 0.01;
constexpr double block_seconds = 0.2, margin_seconds = 2 * max_wide_seconds;
constexpr int max_block_cells = 1 << 26, max_block_rows = 1 << 18;

//! Shrinks the times of a block and its margins if they would take too much memory.
int affordable_rows(const resolution& scale, double seconds)
{
    const int limit = std::min(max_block_cells / scale.bins, max_block_rows);
    return std::min<double>(scale.rows_in(seconds), limit * seconds / block_seconds);
}

//! Rows blur each pulse by their span, so a pause shows in that many fewer.
int gap_rows(const resolution& scale, int max_gap)
{
    const double rows = max_pause_seconds / scale.row_seconds - (scale.span - 1) / 2;
    return std::max(static_cast<int>(std::min(rows, 1e8)), std::min(max_gap, 1 << 28));
}

int block_rows(const resolution& scale, int margin, int train)
{
    const int own =
        std::max({ affordable_rows(scale, block_seconds), 2 * margin, train });
    if (std::int64_t{ own + 2 * margin } * scale.bins > 1 << 30)
        throw std::invalid_argument("the rows overlap too much for so many bins");
    return own + 2 * margin;
}

} // namespace

spectrogram::spectrogram(dev::device& device,
                         const resolution& scale,
                         int train,
                         int max_gap)
    : device(device),
      scale(scale),
      gap(gap_rows(scale, max_gap)),
      margin(std::max(affordable_rows(scale, margin_seconds), 2 * scale.span_rows())),
      capacity(block_rows(scale, margin, train)),
      d_power(device, capacity * scale.bins),
      d_next(device, d_power.size()),
      d_scratch(device, d_power.size() / min_run),
      d_gain(device, capacity),
      d_floor(device, scale.bins),
      d_bin_leaks(device, scale.bins),
      d_row_leaks(device, capacity),
      d_sums(device, std::max(capacity, scale.bins))
{
}

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes the flag.
void spectrogram::append(const float* in,
                         int count,
                         int* saw_negative,
                         dev::stream& stream)
{
    float* out = d_next.data() + d_next_rows * bins.end;
    for_each(copy_job{ in, out, bins.end, false, saw_negative }, count, bins.end, stream);
    d_next_rows += count;
}

void spectrogram::turn(bool is_last)
{
    const int shared = repeated(), dropped = rows.end - shared;
    const float* from = d_power.data() + dropped * bins.end;
    const copy_job unmask{ from, d_next.data(), bins.end, true, nullptr };
    for_each(unmask, shared, bins.end, *d_stream);
    d_stream->synchronize();
    std::swap(d_power, d_next);
    first_row = shared > 0 ? first_row + dropped : 0;
    rows.end = d_next_rows;
    own = { shared / 2, is_last ? rows.end : rows.end - margin };
    d_next_rows = repeated();
}

void spectrogram::set_noise(const curve& gain, const curve& floor)
{
    d_gain.upload(*d_stream, gain.values);
    d_floor.upload(*d_stream, floor.values);
}

line_sum* spectrogram::sums(const box& where, bool by_row, float least)
{
    const cells all = view();
    const int row = where.rows.begin, bin = where.bins.begin;
    const cells corner{ &all.at(row, bin), all.bins, all.gain + row, all.floor + bin };
    const int height = where.rows.size(), width = where.bins.size();
    const int begin = own.begin - row, end = own.end - row, first = by_row ? row : bin;
    line_sum* const out = d_sums.data() + first;
    run_job(sum_job{ corner, height, width, begin, end, by_row, least, out }, *d_stream);
    d_sums.download(*d_stream, by_row ? height : width, first);
    d_stream->synchronize();
    return d_sums.host();
}

void spectrogram::mask(const std::vector<row_leak>& row_leaks, const curve& bin_leaks)
{
    d_stream->synchronize(); // The previous mask's upload may be pending.
    d_row_leaks.upload(*d_stream, row_leaks);
    d_bin_leaks.upload(*d_stream, bin_leaks.values);
    const mask_job job{ view(), bin_leaks.first, d_row_leaks.data(), d_bin_leaks.data() };
    for_each(job, row_leaks.size(), bin_leaks.values.size(), *d_stream);
}

} // namespace gr::gpudsp::scan
