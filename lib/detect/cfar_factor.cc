// SPDX-License-Identifier: GPL-3.0-or-later

// With X the cell under test and Z the noise estimate, pfa = P(X >= factor Z). A cell is
// gamma distributed with shape `looks`, so pfa = E[Q(looks, factor Z)], Q being the upper
// incomplete gamma function. For `ca` that is a beta function. For the other methods it
// is a sum over points of Z's density, which are the same for every factor tried.

#include "detect/cfar_factor.h"
#include "arguments.h"
#include "detect/gamma_distribution.h"
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <algorithm>
#include <array>
#include <map>

namespace gr::gpudsp {
namespace {

namespace math = boost::math;

//! The sizes of the groups, largest first; empty ones are 0.
using group_sizes = std::array<int, 4>;

group_sizes sorted(const cfar_groups<int>& counts)
{
    group_sizes sizes{ counts.before, counts.after, counts.above, counts.below };
    std::sort(sizes.begin(), sizes.end(), std::greater<>());
    return sizes;
}

double mean_factor(double cells, double looks, double pfa)
{
    if (looks == 1)
        return cells * std::expm1(-std::log(pfa) / cells);
    double cell_share = 0;
    const double noise_share =
        math::ibeta_inv(cells * looks, looks, pfa, &cell_share, plain_double());
    return cells * cell_share / noise_share;
}

//! The density of the greatest or the smallest group mean.
double extreme_density(bool greatest, const group_sizes& sizes, double looks, double z)
{
    double density = 0, others_pass = 1, own = 0, passes = 0;
    for (std::size_t g = 0; g < sizes.size() && sizes[g] > 0; ++g) {
        const double n = sizes[g];
        if (g == 0 || sizes[g] != sizes[g - 1]) {
            const gamma_distribution sum(n * looks);
            own = n * sum.density(n * z);
            passes = greatest ? sum.below(n * z) : sum.above(n * z);
        }
        density = density * passes + own * others_pass;
        others_pass *= passes;
    }
    return density;
}

double rank_density(double cells, double rank, double looks, double z)
{
    // From the nearer end, where the fraction of cells beyond z stays precise.
    const bool from_below = z < looks;
    const gamma_distribution cell(looks);
    const double share = from_below ? cell.below(z) : cell.above(z);
    const double place = from_below ? rank : cells + 1 - rank;
    if (share <= 0)
        return 0;
    return math::ibeta_derivative(place, cells + 1 - place, share, plain_double()) *
           cell.density(z);
}

struct point {
    double z, weight;
};

/*!
 * The trapezoid rule in log z, where the integrand is a smooth hump and the rule all but
 * exact. \p sharpness bounds 1 / variance of the hump's narrowest feature.
 */
template <class Density>
std::vector<point> sample(Density density, double typical, double sharpness, double pfa)
{
    const double step = std::min(0.35, 0.8 / std::sqrt(sharpness));
    std::vector<point> points;
    const auto walk = [&](int from, int direction, double negligible) {
        for (int i = from;; i += direction) {
            const double z = typical * std::exp(i * step);
            points.push_back({ z, density(z) * z * step });
            if (!(points.back().weight > negligible))
                return;
        }
    };
    walk(-1, -1, 1e-9 * pfa); // False alarms come from low estimates, however rare.
    walk(0, 1, 1e-9 * (1 - pfa));
    return points;
}

double solve(const std::vector<point>& points, double looks, double pfa, double guess)
{
    // Near 1 the complement is solved for, to keep precision.
    const bool is_rare = pfa < 0.5;
    const gamma_distribution cell(looks);
    const auto excess = [&](double factor) {
        double sum = 0;
        for (const auto& [z, weight] : points)
            sum += weight * (is_rare ? cell.above(factor * z) : cell.below(factor * z));
        const double logarithm = std::log(std::max(sum, 1e-300));
        return is_rare ? logarithm - std::log(pfa) : std::log1p(-pfa) - logarithm;
    };
    boost::uintmax_t iterations = 1000;
    const auto [low, high] = math::tools::bracket_and_solve_root(
        excess, guess, 1.1, false, math::tools::eps_tolerance<double>(26), iterations);
    return (low + high) / 2;
}

} // namespace

void require_pfa(double pfa)
{
    require(pfa >= 1e-30 && pfa < 1, "pfa", pfa, "be from 1e-30 to below 1");
}

double solve_factor(
    cfar_method method, const cfar_groups<int>& counts, int rank, int looks, double pfa)
{
    const double cells = counts.total(), shape = looks;
    if (method == cfar_method::ca)
        return mean_factor(cells, shape, pfa);

    // What an exactly known noise level of 1 would need.
    const double ideal = math::gamma_q_inv(shape, pfa, plain_double());
    if (method == cfar_method::os) {
        const double typical =
            math::gamma_p_inv(shape, rank / (cells + 1), plain_double());
        const auto density = [&](double z) {
            return rank_density(cells, rank, shape, z);
        };
        const double sharpness =
            2 * std::min(cells * shape, rank * shape * shape) + ideal;
        return solve(
            sample(density, typical, sharpness, pfa), shape, pfa, ideal / typical);
    }
    const group_sizes sizes = sorted(counts);
    const auto density = [&](double z) {
        return extreme_density(method == cfar_method::go, sizes, shape, z);
    };
    return solve(
        sample(density, shape, cells * shape + ideal, pfa), shape, pfa, ideal / shape);
}

cfar_factors::cfar_factors(const cfar_geometry& geometry, const cfar_rule& rule)
{
    require_pfa(rule.pfa);
    require(rule.factor == 0 || (rule.factor >= 1e-30 && rule.factor <= 1e30),
            "factor",
            rule.factor,
            "be from 1e-30 to 1e30, or 0 to solve it for pfa");
    const int looks = std::max(require_range("looks", rule.looks, 0, max_looks), 1);
    if (rule.method == cfar_method::median)
        noise_scale = looks / math::gamma_p_inv(double(looks), 0.5, plain_double());
    full = lowest = rule.factor * noise_scale;
    if (rule.factor > 0)
        return;

    std::map<group_sizes, double> known;
    const auto factor_for = [&](const cfar_groups<int>& counts) {
        const int cells = counts.total();
        if (cells == 0)
            return 1.0; // The noise is a NaN there.
        const bool minds_groups =
            geometry.method == cfar_method::go || geometry.method == cfar_method::so;
        double& factor = known[minds_groups ? sorted(counts) : group_sizes{ cells }];
        if (factor == 0)
            factor = solve_factor(
                geometry.method, counts, geometry.rank_among(cells), looks, rule.pfa);
        return factor;
    };

    full = factor_for(geometry.full_counts());
    for (int row = 0; row < geometry.rows.kinds(); ++row)
        for (int col = 0; col < geometry.cols.kinds(); ++col)
            by_kind.push_back(static_cast<float>(factor_for(geometry.counts(
                geometry.rows.first_of(row), geometry.cols.first_of(col)))));
    lowest = *std::min_element(by_kind.begin(), by_kind.end());
}

} // namespace gr::gpudsp
