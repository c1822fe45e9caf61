// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/gamma_distribution.h"
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {

class qa_gamma_distribution : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_gamma_distribution);
    CPPUNIT_TEST(the_expansion_matches_boost_far_into_both_tails);
    CPPUNIT_TEST_SUITE_END();

    void the_expansion_matches_boost_far_into_both_tails()
    {
        for (const double shape : { 100.0, 101.0, 3000.0, 1e6 }) {
            const gamma_distribution gamma(shape);
            for (int step = -48; step <= 48; ++step) {
                const double x = shape * std::exp(step / (4 * std::sqrt(shape)));
                CPPUNIT_ASSERT_DOUBLES_EQUAL(
                    1, gamma.below(x) / boost::math::gamma_p(shape, x), 1e-6);
                CPPUNIT_ASSERT_DOUBLES_EQUAL(
                    1, gamma.above(x) / boost::math::gamma_q(shape, x), 1e-6);
                CPPUNIT_ASSERT_DOUBLES_EQUAL(
                    1,
                    gamma.density(x) / boost::math::gamma_p_derivative(shape, x),
                    1e-6);
            }
            CPPUNIT_ASSERT(gamma.below(1e-300) == 0 && gamma.above(1e-300) == 1);
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_gamma_distribution);

} // namespace gr::gpudsp
