// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/sidelobes.h"
#include "arguments.h"
#include "runtime/dicts.h"
#include <algorithm>
#include <complex>

namespace gr::gpudsp {
namespace {

using runtime::field;
using runtime::set_field;

axis_response response_from(const pmt::pmt_t& dict)
{
    const pmt::pmt_t levels = field(dict, "levels"), gains = field(dict, "gains"),
                     period = field(dict, "period"), end = field(dict, "end");
    if (!pmt::is_f32vector(levels) || !pmt::is_f32vector(gains) ||
        !pmt::is_integer(period) || !pmt::is_integer(end))
        return {};
    const auto cells = [](const pmt::pmt_t& value) {
        return static_cast<int>(std::clamp<long>(pmt::to_long(value), 0, max_cells + 1));
    };
    return { pmt::f32vector_elements(levels),
             cells(period),
             pmt::f32vector_elements(gains),
             cells(end) };
}

pmt::pmt_t dict_of(const axis_response& response)
{
    pmt::pmt_t dict = pmt::make_dict();
    set_field(dict, "levels", runtime::to_pmt(response.levels));
    set_field(dict, "period", pmt::from_long(response.period));
    set_field(dict, "gains", runtime::to_pmt(response.gains));
    set_field(dict, "end", pmt::from_long(response.end));
    return dict;
}

} // namespace

axis_response axis_response::of_window(const std::vector<float>& window, int size)
{
    // In bins, a long window's response is that of 512 of its values.
    constexpr int max_distance = 64, steps = 4;
    const std::size_t count = std::min<std::size_t>(window.size(), 512);
    const double stride = static_cast<double>(window.size()) / static_cast<double>(count);
    const auto power_at = [&](double bins) {
        std::complex<double> sum;
        for (std::size_t n = 0; n < count; ++n) {
            const double position = static_cast<double>(n) * stride;
            sum += double{
                window[n * (window.size() - 1) / std::max<std::size_t>(count - 1, 1)]
            } * std::polar(1.0, 2 * M_PI * bins * position / size);
        }
        return std::norm(sum);
    };

    // The echo lies up to half a bin from its peak's cell.
    axis_response response{ std::vector<float>(std::min(size / 2, max_distance) + 1, 1),
                            size,
                            {} };
    const double peak = power_at(0.5);
    double highest = 0;
    for (int distance = static_cast<int>(response.levels.size()) - 1; distance > 1;
         --distance) {
        for (int step = 0; step < steps; ++step)
            highest = std::max(highest, power_at(distance - 0.5 + double(step) / steps));
        response.levels[distance] = static_cast<float>(highest / peak);
    }
    return response;
}

int axis_response::distance(int echo, int cell) const
{
    const int apart = std::abs(cell - echo);
    return period > 0 ? std::min(apart, std::abs(period - apart)) : apart;
}

float axis_response::level(int echo, int cell) const
{
    const int apart = distance(echo, cell), last = static_cast<int>(levels.size()) - 1;
    if (apart > last && (period == 0 || levels.empty()))
        return 0;
    // No window's sidelobes fall more slowly than with the square of the distance.
    const float fall =
        apart > last ? static_cast<float>(last) / static_cast<float>(apart) : 1;
    const bool has_gains = static_cast<std::size_t>(std::max(echo, cell)) < gains.size();
    return levels[std::min(apart, last)] * fall * fall *
           (has_gains ? gains.at(cell) / gains.at(echo) : 1);
}

sidelobe_model sidelobe_model::from(const pmt::pmt_t& dict)
{
    return { response_from(field(dict, "rows")), response_from(field(dict, "cols")) };
}

pmt::pmt_t sidelobe_model::to_pmt() const
{
    pmt::pmt_t dict = pmt::make_dict();
    set_field(dict, "rows", dict_of(rows));
    set_field(dict, "cols", dict_of(cols));
    return dict;
}

} // namespace gr::gpudsp
