// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The gamma distribution of scale 1, quickly: a large window takes a million evaluations.

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace gr::gpudsp {

// Long double would be five times slower, and digits past the eighth are not needed.
using plain_double =
    boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/*!
 * For large shapes Boost is slow, and overflows far out in the lower tail. There, two
 * terms of Temme's uniform expansion are good to seven digits, in the tails too.
 */
class gamma_distribution
{
public:
    explicit gamma_distribution(double shape) : d_shape(shape) {}

    double density(double x) const
    {
        if (d_shape < large)
            return boost::math::gamma_p_derivative(d_shape, x, plain_double());
        return std::sqrt(d_shape / (2 * M_PI)) *
               std::exp(-exponent(x) - 1 / (12 * d_shape)) / x;
    }

    double below(double x) const
    {
        return d_shape < large ? boost::math::gamma_p(d_shape, x, plain_double())
                               : tail(x, -1);
    }

    double above(double x) const
    {
        if (d_shape == 1)
            return std::exp(-x);
        return d_shape < large ? boost::math::gamma_q(d_shape, x, plain_double())
                               : tail(x, 1);
    }

private:
    static constexpr double large = 100;

    double exponent(double x) const
    {
        return std::max(x - d_shape - d_shape * std::log(x / d_shape), 0.0);
    }

    //! \p side is 1 for the upper one, and -1 for the lower.
    double tail(double x, double side) const
    {
        const double mu = x / d_shape - 1, power = exponent(x);
        const double eta = std::copysign(std::sqrt(2 * power / d_shape), mu);
        // Near the mean the closed forms cancel, and their series take over.
        const bool is_near = std::abs(eta) < 0.05;
        const double first =
            is_near ? -1.0 / 3 + eta * (1.0 / 12 - eta * (2.0 / 135 - eta / 864))
                    : 1 / mu - 1 / eta;
        const double second =
            is_near ? -1.0 / 540 - eta * (1.0 / 288 - eta / 378)
                    : 1 / (eta * eta * eta) - (1 + mu + mu * mu / 12) / (mu * mu * mu);
        const double correction =
            std::exp(-power) / std::sqrt(2 * M_PI * d_shape) * (first + second / d_shape);
        return std::max(std::erfc(side * std::copysign(std::sqrt(power), mu)) / 2 +
                            side * correction,
                        0.0);
    }

    double d_shape;
};

} // namespace gr::gpudsp
