// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp {

//! A range and its rate of change, with their covariance: a Kalman filter's state.
struct track_state {
    double range = 0, velocity = 0;
    double range_variance = 0, velocity_variance = 0, covariance = 0;

    //! After \p seconds at one unknown acceleration, of standard deviation \p sigma.
    track_state predicted(double seconds, double sigma) const
    {
        const double t = seconds, dv = sigma * t, dr = dv * t / 2;
        return { range + t * velocity,
                 velocity,
                 range_variance + t * (2 * covariance + t * velocity_variance) + dr * dr,
                 velocity_variance + dv * dv,
                 covariance + t * velocity_variance + dr * dv };
    }

    //! The innovation: \p measured less this, with the covariance of that difference.
    track_state residual(const track_state& measured) const
    {
        return { measured.range - range,
                 measured.velocity - velocity,
                 measured.range_variance + range_variance,
                 measured.velocity_variance + velocity_variance,
                 covariance };
    }

    double determinant() const
    {
        return range_variance * velocity_variance - covariance * covariance;
    }

    //! The squared Mahalanobis distance from zero.
    double distance() const
    {
        return (range * range * velocity_variance - 2 * range * velocity * covariance +
                velocity * velocity * range_variance) /
               determinant();
    }

    /*!
     * With a measurement z of diagonal covariance R, and the residual y of covariance S,
     * the state becomes z - R S^-1 y, and its covariance R - R S^-1 R.
     */
    track_state corrected(const track_state& measured) const
    {
        const track_state y = residual(measured);
        const double r = measured.range_variance, v = measured.velocity_variance;
        const double rr = y.velocity_variance / y.determinant(),
                     vv = y.range_variance / y.determinant(),
                     rv = -y.covariance / y.determinant();
        return { measured.range - r * (rr * y.range + rv * y.velocity),
                 measured.velocity - v * (rv * y.range + vv * y.velocity),
                 r - r * rr * r,
                 v - v * vv * v,
                 -r * rv * v };
    }
};

} // namespace gr::gpudsp
