// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_fft.h"
#include <cppunit/extensions/HelperMacros.h>
#include <random>

namespace gr::gpudsp {

class qa_matrix_fft : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_matrix_fft);
    CPPUNIT_TEST(every_radix_and_overlap_matches_the_definition);
    CPPUNIT_TEST(other_sizes_are_declined);
    CPPUNIT_TEST_SUITE_END();

    using points = std::vector<std::complex<float>>;

    static void assert_is_transform(const points& got, const points& x, bool forward)
    {
        const std::size_t size = x.size();
        std::vector<std::complex<double>> roots(size);
        for (std::size_t n = 0; n < size; ++n)
            roots[n] = std::polar(1.0, (forward ? -2 : 2) * M_PI * n / size);
        double error = 0, power = 0;
        for (std::size_t k = 0; k < size; ++k) {
            std::complex<double> bin;
            for (std::size_t n = 0; n < size; ++n)
                bin += std::complex<double>(x[n]) * roots[n * k % size];
            error += std::norm(std::complex<double>(got[k]) - bin);
            power += std::norm(bin);
        }
        CPPUNIT_ASSERT_LESS(5e-7, std::sqrt(error / power));
    }

    void every_radix_and_overlap_matches_the_definition()
    {
        std::mt19937 random;
        std::normal_distribution<float> normal;
        for (const int size : { 8 * 8,
                                9 * 10,
                                11 * 13,
                                14 * 15,
                                25 * 27,
                                17 * 19,
                                37 * 58,
                                8 * 127,
                                26 * 33,
                                2048 })
            for (const bool forward : { true, false }) {
                points x, weighted, got(size);
                std::vector<float> weights;
                for (int n = 0; n < size; ++n) {
                    x.push_back({ normal(random), normal(random) });
                    weights.push_back(normal(random));
                    weighted.push_back(x[n] * weights[n]);
                }
                auto fft = matrix_fft::of(size, forward);
                CPPUNIT_ASSERT(fft.has_value());
                fft->run(x.data(), weights.data(), got.data());
                assert_is_transform(got, weighted, forward);

                got = x;
                fft->run(got.data(), nullptr, got.data());
                assert_is_transform(got, x, forward);
            }
    }

    void other_sizes_are_declined()
    {
        for (const int size : { 1, 63, 7 * 13, 131 * 512, 4099 })
            CPPUNIT_ASSERT(!matrix_fft::of(size, true));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_matrix_fft);

} // namespace gr::gpudsp
