// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/range_compression.h"
#include "fft/fft.h"
#include "fft/windows.h"
#include "filter/fir_settings.h"
#include "radar/range_doppler_map.h"
#include <gnuradio/gpudsp/kernel/fir.h>
#include <numeric>

namespace gr::gpudsp {
namespace {

// The zeros keep the rows apart, so a frame passes through the filter as one stream.
// Frames do not: a transform would spread a NaN from one to the next.
class matched_filter final : public range_compression
{
public:
    matched_filter(dev::device& device,
                   const fir_design& design,
                   const range_doppler_settings& settings,
                   std::vector<float> gains,
                   axis_response response)
        : d_pulses(settings.pulses),
          d_past(design.shape.length - 1),
          d_pitch(round_up(settings.samples + d_past, aligned_samples)),
          d_gains(std::move(gains)),
          d_response(std::move(response)),
          d_engine(
              make_fir_engine(device, design, fir_methods(device, design.shape).front()))
    {
    }

    int pitch() const override { return d_pitch; }
    std::vector<float> column_gains() const override { return d_gains; }
    axis_response response() const override { return d_response; }

    void run(const gr_complex* in,
             gr_complex* out,
             std::size_t rows,
             dev::stream& stream) override
    {
        fir_job job{};
        job.in_size = job.out_size = job.cycles = std::int64_t{ d_pulses } * d_pitch;
        job.start = d_past;
        job.cycle_stride = job.branch_stride = 1;
        for (std::size_t row = 0; row < rows; row += d_pulses) {
            job.in = job.past = in + row * d_pitch;
            job.out = out + row * d_pitch;
            d_engine->run(job, stream);
        }
    }

private:
    static constexpr int aligned_samples = 4;

    const int d_pulses, d_past, d_pitch;
    const std::vector<float> d_gains;
    const axis_response d_response;
    const std::unique_ptr<fir_engine> d_engine;
};

class beat_spectrum final : public range_compression
{
public:
    beat_spectrum(dev::device& device,
                  const std::vector<float>& weights,
                  std::size_t usual_rows)
        : d_weights(device, weights),
          d_response(axis_response::of_window(weights, pitch())),
          d_engine(make_fft(device, { pitch(), true, usual_rows, true }))
    {
    }

    int pitch() const override { return static_cast<int>(d_weights.size()); }
    std::vector<float> column_gains() const override
    {
        return std::vector<float>(pitch(), 1);
    }
    axis_response response() const override { return d_response; }

    void run(const gr_complex* in,
             gr_complex* out,
             std::size_t rows,
             dev::stream& stream) override
    {
        d_engine->run({ in, out, rows, d_weights.data() }, stream);
    }

private:
    const dev::array<float> d_weights;
    const axis_response d_response;
    const std::unique_ptr<fft_engine> d_engine;
};

// A column with less noise than this is mostly FFT rounding error, and is left out.
constexpr double min_noise_share = 1e-6;
// An echo that reaches the row's end shows in the last columns, falling as one over their
// taps. Up to this many taps that is too steep to pass for a ridge.
constexpr int few_taps = 8;

//! The gains that give each column the noise of one whose \p taps all lie within the row.
std::vector<float> flattening_gains(const std::vector<gr_complex>& taps, int samples)
{
    // The last column has only the pulse's first sample, which is the last tap.
    std::vector<double> noise(taps.size());
    std::transform_inclusive_scan(
        taps.rbegin(), taps.rend(), noise.begin(), std::plus<>(), [](gr_complex tap) {
            return std::norm(std::complex<double>(tap));
        });
    std::vector<float> gains(samples, 1);
    std::transform(noise.begin(), noise.end(), gains.rbegin(), [&](double part) {
        return static_cast<float>(noise.back() / part);
    });
    while (!(gains.back() <= 1 / min_noise_share))
        gains.pop_back();
    return gains;
}

//! For each distance from an echo, the highest of its sidelobes within a column of that.
std::vector<float> sidelobe_levels(const std::vector<gr_complex>& reference,
                                   const std::vector<gr_complex>& taps)
{
    kernel::fir_ccc filter(taps, 1, "cpu");
    const std::vector<gr_complex> before = filter.push(reference), after = filter.flush();
    std::vector<float> powers(taps.size() + 2);
    for (std::size_t lag = 1; lag < taps.size(); ++lag)
        powers[lag] =
            std::max(std::norm(before[taps.size() - 1 - lag]), std::norm(after[lag - 1]));

    // A peak within the main lobe, which ends where the power stops falling, is an echo
    // of its own unless it is much weaker.
    powers[0] = 1;
    const auto lobe_end =
        std::adjacent_find(powers.begin(), powers.end(), std::less_equal<>());
    std::replace_if(
        powers.begin(), lobe_end, [](float power) { return power > 0.05F; }, 0.05F);
    std::vector<float> levels(taps.size() + 1);
    for (std::size_t lag = 1; lag < levels.size(); ++lag)
        levels[lag] = std::max({ powers[lag - 1], powers[lag], powers[lag + 1] });
    return levels;
}

} // namespace

std::unique_ptr<range_compression>
make_matched_filter(dev::device& device,
                    const range_doppler_settings& settings,
                    std::vector<gr_complex> reference)
{
    require_all_finite("reference", reference);
    while (!reference.empty() && reference.back() == gr_complex())
        reference.pop_back();
    const int length = require_range("the length of reference, less the zeros at its end",
                                     static_cast<std::int64_t>(reference.size()),
                                     1,
                                     std::min(settings.samples, max_taps));

    const std::vector<float> window = window_of(settings.range_window, length);
    double peak = 0;
    for (int k = 0; k < length; ++k)
        peak += window[k] * std::norm(std::complex<double>(reference[k]));
    require(std::isnormal(peak),
            "the energy of reference under range_window",
            peak,
            "not be zero");

    std::vector<gr_complex> taps(length);
    for (int k = 0; k < length; ++k)
        taps[length - 1 - k] =
            std::conj(std::complex<double>(reference[k])) * (window[k] / peak);

    std::vector<float> gains = settings.flat_noise
                                   ? flattening_gains(taps, settings.samples)
                                   : std::vector<float>(settings.samples, 1);
    axis_response response{ sidelobe_levels(reference, taps), 0, {} };
    response.end = static_cast<int>(gains.size()) -
                   (settings.flat_noise ? std::min(few_taps, length - 1) : 0);
    return std::make_unique<matched_filter>(
        device,
        fir_settings::of<gr_complex, gr_complex>(taps, 1, 1).design(),
        settings,
        std::move(gains),
        std::move(response));
}

std::unique_ptr<range_compression>
make_beat_spectrum(dev::device& device, const range_doppler_settings& settings)
{
    const std::vector<float> window = window_of(settings.range_window, settings.samples);
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    std::vector<float> weights(window.size());
    for (std::size_t k = 0; k < window.size(); ++k)
        weights[k] = static_cast<float>(window[k] / sum);
    return std::make_unique<beat_spectrum>(
        device,
        weights,
        static_cast<std::size_t>(doppler_transform::frames_at_once(device, settings)) *
            settings.pulses);
}

} // namespace gr::gpudsp
