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
      d_leaks(device, capacity + scale.bins),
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
    std::copy(gain.begin(), gain.end(), d_gain.host());
    std::copy(floor.begin(), floor.end(), d_floor.host());
    d_gain.upload(*d_stream, d_rows);
    d_floor.upload(*d_stream, scale.bins);
}

std::vector<line_sum> spectrogram::sums(const box& where, bool by_row, bool ignores_mask)
{
    run_job(sum_job{ view(),
                     where.rows.begin,
                     where.bins.begin,
                     where.rows.size(),
                     where.bins.size(),
                     by_row,
                     ignores_mask,
                     d_sums.device() },
            *d_stream);
    const int count = by_row ? where.rows.size() : where.bins.size();
    const line_sum* lines = d_sums.download(*d_stream, count);
    return { lines, lines + count };
}

double spectrogram::excess(const box& where)
{
    double total = 0;
    for (const line_sum& row : sums(where, true, true))
        total += row.power - row.noise;
    return total;
}

void spectrogram::mask(const box& where,
                       const std::vector<float>& row_leak,
                       const std::vector<float>& bin_leak)
{
    const int rows = where.rows.size(), bins = where.bins.size();
    d_stream->synchronize(); // The previous mask's upload may be pending.
    std::copy(bin_leak.begin(),
              bin_leak.end(),
              std::copy(row_leak.begin(), row_leak.end(), d_leaks.host()));
    d_leaks.upload(*d_stream, rows + bins);
    run(mask_job{ rows,
                  bins,
                  view(),
                  where.rows.begin,
                  where.bins.begin,
                  d_leaks.device(),
                  d_leaks.device() + rows });
}

} // namespace gr::gpudsp::scan
