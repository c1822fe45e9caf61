// SPDX-License-Identifier: GPL-3.0-or-later

#include "scan/spectrogram.h"

namespace gr::gpudsp::scan {

spectrogram::spectrogram(dev::device& device, const resolution& scale, int capacity)
    : scale(scale),
      capacity(capacity),
      d_power(device, static_cast<std::size_t>(capacity) * scale.bins),
      d_next(device, d_power.size()),
      d_scratch(device, d_power.size() / scratch_rows()),
      d_gain(device, capacity),
      d_floor(device, scale.bins),
      d_bin_leaks(device, scale.bins),
      d_row_leaks(device, capacity),
      d_sums(device, std::max(capacity, scale.bins)),
      d_stream(device.make_stream())
{
}

cells spectrogram::view() const
{
    return { d_power.data(), scale.bins, d_gain.device(), d_floor.device() };
}

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes the flag.
void spectrogram::append(const float* in,
                         int rows,
                         int* saw_negative,
                         dev::stream& stream)
{
    float* out = d_next.data() + d_next_rows * scale.bins;
    run_job<cell_job>(copy_job{ rows, scale.bins, in, out, false, saw_negative }, stream);
    d_next_rows += rows;
}

void spectrogram::turn(int shared)
{
    const float* repeated = d_power.data() + (d_rows - d_shared) * scale.bins;
    run(copy_job{ d_shared, scale.bins, repeated, d_next.data(), true, nullptr });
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

std::vector<line_sum> spectrogram::sums(const box& where, bool by_row, bool ignores_mask)
{
    const cells all = view();
    const int row = where.rows.begin, bin = where.bins.begin;
    run_job(sum_job{ { &all.at(row, bin), all.bins, all.gain + row, all.floor + bin },
                     where.rows.size(),
                     where.bins.size(),
                     own.begin - row,
                     own.end - row,
                     by_row,
                     ignores_mask ? -INFINITY : 0,
                     d_sums.device() },
            *d_stream);
    const int count = by_row ? where.rows.size() : where.bins.size();
    const line_sum* lines = d_sums.download(*d_stream, count);
    return { lines, lines + count };
}

void spectrogram::mask(const std::vector<row_leak>& rows,
                       int first_bin,
                       const std::vector<float>& bins)
{
    d_stream->synchronize(); // The previous mask's upload may be pending.
    d_row_leaks.upload(*d_stream, rows);
    d_bin_leaks.upload(*d_stream, bins);
    run(mask_job{ static_cast<int>(rows.size()),
                  static_cast<int>(bins.size()),
                  view(),
                  first_bin,
                  d_row_leaks.device(),
                  d_bin_leaks.device() });
}

} // namespace gr::gpudsp::scan
