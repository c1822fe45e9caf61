// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/doppler_transform.h"
#include "array/rearrange.h"
#include "device/devices.h"
#include "fft/fftw_plans.h"
#include "fft/windows.h"
#include "radar/map_steps.h"
#include "runtime/dicts.h"
#include <algorithm>
#include <numeric>

namespace gr::gpudsp {
namespace {

// A row with less of the noise than this holds only rounding, and is left empty.
constexpr double min_noise_share = 1e-6;

/*!
 * The power that unit white noise gives in a row of Doppler \p angle per pulse: the
 * squared norm of the weights that the canceller and the window together put on the
 * pulses. Near zero Doppler its terms nearly cancel, so it is formed from differences of
 * the window.
 */
class canceller_noise
{
public:
    canceller_noise(const std::vector<float>& window, int order) : d_order(order)
    {
        // With z = exp(j angle), the weights are (D + (1 - z) S)^order of the window,
        // where D takes its difference and S shifts it.
        std::vector<std::vector<double>> terms(order + 1,
                                               { window.begin(), window.end() });
        for (int k = 0; k <= order; ++k) {
            for (int step = 0; step < order; ++step) {
                std::vector<double>& term = terms[k];
                term.insert(step < k ? term.begin() : term.end(), 0);
                if (step >= k)
                    std::adjacent_difference(term.begin(), term.end(), term.begin());
            }
        }
        for (int a = 0; a <= order; ++a)
            for (int b = 0; b <= order; ++b)
                d_products[a][b] =
                    ways(a) * ways(b) *
                    std::inner_product(
                        terms[a].begin(), terms[a].end(), terms[b].begin(), 0.0);
    }

    double at(double angle) const
    {
        const std::complex<double> step = 1.0 - std::polar(1.0, angle);
        const std::array<std::complex<double>, 3> powers{ 1, step, step * step };
        double sum = 0;
        for (int a = 0; a <= d_order; ++a)
            for (int b = 0; b <= d_order; ++b)
                sum += d_products[a][b] * (powers[a] * std::conj(powers[b])).real();
        return sum;
    }

private:
    double ways(int k) const { return d_order == 2 && k == 1 ? 2 : 1; }

    const int d_order;
    std::array<std::array<double, 3>, 3> d_products{};
};

//! What a constant gives in each row.
std::vector<std::complex<double>>
response_to_constant(const std::vector<gr_complex>& weights)
{
    const dev::array<gr_complex> in(dev::cpu_device(), weights),
        out(dev::cpu_device(), weights.size());
    fftw_plans(static_cast<int>(weights.size())).forward(in.data(), out.data());
    return { out.data(), out.data() + out.size() };
}

} // namespace

doppler_design::doppler_design(const range_doppler_settings& settings)
    : order(settings.mti == mti_filter::three_pulse
                ? 2
                : settings.mti == mti_filter::two_pulse)
{
    const bool removes_mean = settings.mti == mti_filter::mean;
    const int pulses = settings.pulses, middle = pulses / 2;

    const std::vector<float> window = window_of(settings.doppler_window, pulses - order);
    weights.resize(pulses);
    for (std::int64_t p = order; p < pulses; ++p)
        weights[p] = std::polar(1.0, 2 * M_PI * (p * middle % pulses) / pulses) *
                     double{ window[p - order] };

    // Scale each row to the noise of the window alone, with a unit echo at 1.
    const double sum = std::accumulate(window.begin(), window.end(), 0.0);
    const double plain = canceller_noise(window, 0).at(0);
    const canceller_noise filtered(window, order);
    std::vector<double> noise(pulses);
    for (int row = 0; row < pulses; ++row)
        noise[row] = filtered.at(2 * M_PI * (row - middle) / pulses);

    if (removes_mean) {
        // Each row loses `leak` times the middle one, whose noise it partly shares.
        std::vector<gr_complex> squared(pulses);
        for (std::size_t i = 0; i < weights.size(); ++i)
            squared[i] = weights[i] * window[i];
        const auto constant = response_to_constant(weights),
                   shared = response_to_constant(squared);
        for (int row = 0; row < pulses; ++row) {
            const std::complex<double> leak = constant[row] / sum;
            leaks.emplace_back(leak);
            noise[row] +=
                std::norm(leak) * plain - 2 * (std::conj(leak) * shared[row]).real();
        }
    }
    for (const double level : noise) {
        const bool is_empty = removes_mean && level < min_noise_share * plain;
        gains.push_back(is_empty ? 0 : static_cast<float>(plain / level / (sum * sum)));
    }

    response = axis_response::of_window(window, pulses);
    // In a canceller's notch, the gain makes a peak of a mover's sidelobes.
    if (order > 0)
        response.gains = gains;
}

int doppler_transform::frames_at_once(const dev::device& device,
                                      const range_doppler_settings& settings)
{
    const int cells = device.code() == dev::backend::cuda ? 1 << 21 : 1 << 15;
    return std::max(cells / (settings.samples * settings.pulses), 1);
}

doppler_transform::doppler_transform(dev::device& device,
                                     const range_doppler_settings& settings,
                                     const range_compression& ranges)
    : pulses(settings.pulses),
      samples(settings.samples),
      channels(settings.channels),
      pitch(ranges.pitch),
      max_frames(frames_at_once(device, settings)),
      design(settings),
      sidelobes(sidelobe_model{ design.response, ranges.response }.to_pmt()),
      weights(device, design.weights),
      leaks(device, design.leaks),
      rows(device, static_cast<std::size_t>(max_frames) * pulses * pitch),
      scratch(device, rows.size()),
      row_gains(device, design.gains),
      column_gains(device, ranges.gains),
      fft(make_fft(device, { pulses, true, rows.size() / pulses }))
{
}

void doppler_transform::run(
    int frames, float* out, dev::stream& stream, int channel, iq* values) const
{
    iq *front = rows.data(), *back = scratch.data();
    transpose_frames(front, back, frames, pulses, pitch, stream);
    fft->run({ back, front, std::size_t(frames) * pitch }, stream);
    transpose_frames(front, back, frames, pitch, pulses, stream);

    map_power power{
        back, pulses, samples, pitch, row_gains.data(), column_gains.data()
    };
    power.columns = static_cast<int>(column_gains.size());
    power.leaks = design.leaks.empty() ? nullptr : as_iq(leaks.data());
    power.out = out;
    power.values = values;
    power.channel = channel;
    power.channels = channels;
    for_each(power, frames * pulses, samples, stream);
}

void doppler_transform::describe(pmt::pmt_t& frame,
                                 double velocity_step,
                                 double first_range,
                                 double range_step) const
{
    using runtime::axis, runtime::set_field;
    const int still_row = pulses / 2;
    const axis velocity{ "velocity", "m/s", -still_row * velocity_step, velocity_step };
    set_field(frame, "row_axis", velocity.to_pmt());
    set_field(frame, "col_axis", axis{ "range", "m", first_range, range_step }.to_pmt());
    set_field(frame, "sidelobes", sidelobes);
}

} // namespace gr::gpudsp
