// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/spectrogram.h"

namespace gr::gpudsp::scan {

spectrogram::spectrogram(dev::device& device, const resolution& scale, int capacity)
    : scale(scale),
      capacity(capacity),
      d_power(device, static_cast<std::size_t>(capacity) * scale.bins),
      d_next(device, d_power.size()),
      d_scratch(device, d_power.size() / min_run),
      d_gain(device, capacity),
      d_floor(device, scale.bins),
      d_bin_leaks(device, scale.bins),
      d_row_leaks(device, capacity),
      d_sums(device, std::max(capacity, scale.bins)),
      d_stream(device.make_stream())
{
}

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes the flag.
void spectrogram::append(const float* in,
                         int rows,
                         int* saw_negative,
                         dev::stream& stream)
{
    float* out = d_next.data() + d_next_rows * scale.bins;
    for_each(
        copy_job{ in, out, scale.bins, false, saw_negative }, rows, scale.bins, stream);
    d_next_rows += rows;
}

void spectrogram::turn(int shared)
{
    const float* repeated = d_power.data() + (d_rows - d_shared) * scale.bins;
    const copy_job unmask{ repeated, d_next.data(), scale.bins, true, nullptr };
    for_each(unmask, d_shared, scale.bins, *d_stream);
    d_stream->synchronize();
    std::swap(d_power, d_next);
    d_rows = d_next_rows;
    d_next_rows = d_shared = shared;
}

void spectrogram::set_noise(const std::vector<float>& gain,
                            const std::vector<float>& floor)
{
    d_gain.upload(*d_stream, gain);
    d_floor.upload(*d_stream, floor);
}

std::vector<line_sum> spectrogram::sums(const box& where, bool by_row, float least)
{
    const cells all = view();
    const int row = where.rows.begin, bin = where.bins.begin;
    const cells corner{ &all.at(row, bin), all.bins, all.gain + row, all.floor + bin };
    const int rows = where.rows.size(), bins = where.bins.size();
    const int begin = own.begin - row, end = own.end - row, count = by_row ? rows : bins;
    run_job(sum_job{ corner, rows, bins, begin, end, by_row, least, d_sums.data() },
            *d_stream);
    const line_sum* lines = d_sums.fetch(*d_stream, count);
    return { lines, lines + count };
}

void spectrogram::mask(const std::vector<row_leak>& rows,
                       int first_bin,
                       const std::vector<float>& bins)
{
    d_stream->synchronize(); // The previous mask's upload may be pending.
    d_row_leaks.upload(*d_stream, rows);
    d_bin_leaks.upload(*d_stream, bins);
    const mask_job job{ view(), first_bin, d_row_leaks.data(), d_bin_leaks.data() };
    for_each(job, rows.size(), bins.size(), *d_stream);
}

} // namespace gr::gpudsp::scan
