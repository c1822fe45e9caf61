// SPDX-License-Identifier: GPL-3.0-or-later

#include "fft/windows.h"
#include "filter/fir_settings.h"
#include "radar/doppler_transform.h"
#include <gnuradio/gpudsp/kernel/fir.h>
#include <numeric>

namespace gr::gpudsp {
namespace {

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

range_compression matched_filter(dev::device& device,
                                 const range_doppler_settings& settings,
                                 std::vector<gr_complex> reference)
{
    require_all_finite("reference", reference);
    while (!reference.empty() && reference.back() == gr_complex())
        reference.pop_back();
    const int length = require_range("the length of reference, less the zeros at its end",
                                     reference.size(),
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

    const auto gains = settings.flat_noise ? flattening_gains(taps, settings.samples)
                                           : std::vector<float>(settings.samples, 1);
    axis_response response{ sidelobe_levels(reference, taps), 0, {} };
    response.end = static_cast<int>(gains.size()) -
                   (settings.flat_noise ? std::min(few_taps, length - 1) : 0);

    // The zeros keep the rows apart, so a frame passes through the filter as one stream.
    // Frames do not: a transform would spread a NaN from one to the next.
    const int pitch = round_up(settings.samples + length - 1, 4);
    fir_job frame{};
    frame.in_size = frame.out_size = frame.cycles =
        std::int64_t{ settings.pulses } * pitch;
    frame.start = length - 1;
    frame.cycle_stride = frame.branch_stride = 1;
    const std::shared_ptr engine = make_fir_engine(
        device, fir_settings::of<gr_complex, gr_complex>(taps, 1, 1).design());
    const auto run = [=](const iq* in, iq* out, int frames, auto& stream) {
        fir_job job = frame;
        for (std::int64_t at = 0; at < frames * job.cycles; at += job.cycles) {
            job.in = job.past = in + at;
            job.out = out + at;
            engine->run(job, stream);
        }
    };
    return { pitch, gains, response, run };
}

range_compression beat_spectrum(dev::device& device,
                                const range_doppler_settings& settings)
{
    const int size = settings.samples;
    const std::size_t pulses = settings.pulses;
    std::vector<float> window = window_of(settings.range_window, size);
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    for (float& weight : window)
        weight = static_cast<float>(weight / sum);

    const auto weights = std::make_shared<dev::array<float>>(device, window);
    const std::size_t rows = doppler_transform::frames_at_once(device, settings) * pulses;
    const std::shared_ptr engine = make_fft(device, { size, true, rows, true });
    const auto run = [=](const iq* in, iq* out, int frames, auto& stream) {
        engine->run({ in, out, frames * pulses, weights->data() }, stream);
    };
    return {
        size, std::vector<float>(size, 1), axis_response::of_window(window, size), run
    };
}

} // namespace gr::gpudsp
