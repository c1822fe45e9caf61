// SPDX-License-Identifier: GPL-3.0-or-later

#include "tap_design.h"
#include <boost/math/constants/constants.hpp>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::gpudsp::apps {
namespace {

using boost::math::double_constants::pi;
using response = std::vector<std::complex<double>>;

// The ripples of a band's edges and of their mirrors add up, hence more than 80.
constexpr double attenuation_db = 88;

// Not gr::filter::firdes, whose complex filters accumulate phase in a float and lose
// their stop band when they are long.
response windowed_band(double low, double high, double transition)
{
    const int reach = static_cast<int>(kaiser_length(transition)) / 2;
    const double beta = 0.1102 * (attenuation_db - 8.7), width = high - low;
    const double peak = std::cyl_bessel_i(0, beta);
    response taps(2 * reach + 1);
    for (int n = 0; n <= reach; ++n) {
        const double along = static_cast<double>(n) / reach;
        const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - along * along));
        const double ideal = n == 0 ? width : std::sin(pi * width * n) / (pi * n);
        taps[reach + n] = ideal * window / peak * std::polar(1.0, pi * (low + high) * n);
        taps[reach - n] = std::conj(taps[reach + n]);
    }
    return taps;
}

io::tap_list scaled(const response& taps, double gain, bool is_complex = false)
{
    io::tap_list list{ {}, is_complex };
    for (const std::complex<double> tap : taps)
        list.taps.emplace_back(gain * tap.real(), is_complex ? gain * tap.imag() : 0);
    return list;
}

io::tap_list with_unit_sum(const response& taps)
{
    return scaled(
        taps,
        1 / std::accumulate(taps.begin(), taps.end(), std::complex<double>()).real());
}

} // namespace

double kaiser_length(double transition)
{
    return 2 * std::ceil((attenuation_db - 7.95) / (14.36 * transition) / 2) + 1;
}

io::tap_list moving_average(int length) { return with_unit_sum(response(length, 1)); }

io::tap_list gaussian(double sigma)
{
    const int reach = static_cast<int>(std::ceil(4 * sigma));
    response taps;
    for (int n = -reach; n <= reach; ++n)
        taps.emplace_back(std::exp(-0.5 * (n / sigma) * (n / sigma)));
    return with_unit_sum(taps);
}

io::tap_list low_pass(double edge, double transition)
{
    return with_unit_sum(windowed_band(-edge, edge, transition));
}

io::tap_list high_pass(double edge, double transition)
{
    io::tap_list list = low_pass(edge, transition);
    std::transform(
        list.taps.begin(), list.taps.end(), list.taps.begin(), std::negate<>());
    list.taps[list.taps.size() / 2] += 1;
    return list;
}

io::tap_list band_pass(double low, double high, double transition, bool is_one_sided)
{
    return scaled(
        windowed_band(low, high, transition), is_one_sided ? 1 : 2, is_one_sided);
}

} // namespace gr::gpudsp::apps
