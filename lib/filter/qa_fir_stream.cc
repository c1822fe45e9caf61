// SPDX-License-Identifier: GPL-3.0-or-later

// Users get the cheapest method for their sizes. This tries all that are valid for them.

#include "arguments.h"
#include "filter/fir_stream.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/device.h>
#include <cppunit/extensions/HelperMacros.h>
#include <random>
#include <set>

namespace gr::gpudsp {

class qa_fir_stream : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_fir_stream);
    CPPUNIT_TEST(every_method_matches_the_definition);
    CPPUNIT_TEST(every_shape_has_a_method);
    CPPUNIT_TEST(a_long_filter_uses_overlap_save_at_any_decimation);
    CPPUNIT_TEST_SUITE_END();

    using exact = std::complex<double>;
    using signal = std::vector<exact>;

    dev::device& d_device = dev::select("auto");
    std::mt19937 d_random{ 7 };

    int size_up_to(int maximum)
    {
        return static_cast<int>(std::exp(
            std::uniform_real_distribution<>(0, std::log(maximum + 1))(d_random)));
    }

    //! Whole numbers, which every sample type holds exactly.
    signal noise(std::size_t count, bool is_complex)
    {
        std::uniform_int_distribution<> part(-999, 999);
        signal values(count);
        for (exact& value : values)
            value = { 1.0 * part(d_random), is_complex ? 1.0 * part(d_random) : 0 };
        return values;
    }

    fir_settings draw_settings(int trial)
    {
        using type = sample_type;
        constexpr std::array<std::pair<type, type>, 5> types{
            { { type::complex64, type::complex64 },
              { type::float32, type::float32 },
              { type::float32, type::complex64 },
              { type::int16, type::complex64 },
              { type::float32, type::int16 } }
        };
        fir_settings settings;
        std::tie(settings.input, settings.output) = types[trial % types.size()];
        const bool is_complex = settings.output == type::complex64;
        for (const exact tap : noise(size_up_to(trial % 3 == 0 ? 64 : 12'000),
                                     is_complex && trial % 2 == 0))
            settings.taps.emplace_back(tap / 4096.0);

        const int kind = trial / static_cast<int>(types.size()) % 6;
        settings.decimation =
            kind == 0 || kind == 1 ? 1 : size_up_to(kind == 5 ? 300 : 12);
        settings.interpolation = kind == 1 || kind == 2 ? 1 + size_up_to(9) : 1;
        settings.vector_output = true;
        if (is_complex && kind >= 4)
            for (int channel = kind == 4 ? 1 : size_up_to(6); channel > 0; --channel)
                settings.center_freqs.push_back(
                    std::uniform_real_distribution<>(-0.5, 0.5)(d_random));
        return settings;
    }

    static exact
    definition(const fir_settings& settings, const signal& x, std::size_t output)
    {
        const auto time =
            static_cast<long>(output / settings.channels()) * settings.decimation;
        const double center = settings.center_freqs.empty()
                                  ? 0
                                  : settings.center_freqs[output % settings.channels()];
        const auto taps = static_cast<long>(settings.taps.size());
        exact sum;
        for (long k = time % settings.interpolation; k < taps && k <= time;
             k += settings.interpolation) {
            const long n = (time - k) / settings.interpolation;
            const double turns = center * static_cast<double>(2 * n + taps - 1) / 2;
            sum += exact(settings.taps[k]) * x[n] *
                   (center == 0 ? 1 : std::polar(1.0, -2 * M_PI * turns));
        }
        return sum;
    }

    template <class Action>
    static void with_type(sample_type type, Action action)
    {
        if (type == sample_type::int16)
            action(std::int16_t{});
        else if (type == sample_type::float32)
            action(float{});
        else
            action(std::complex<float>{});
    }

    //! Filters in chunks of random sizes.
    signal filter(const fir_settings& settings, const fir_method& method, const signal& x)
    {
        fir_stream stream(d_device, settings, method);
        runtime::array_runner runner(stream);
        signal y;
        with_type(settings.input, [&](auto in_sample) {
            std::vector<decltype(in_sample)> in;
            for (const exact value : x) {
                if constexpr (std::is_arithmetic_v<decltype(in_sample)>)
                    in.push_back(value.real());
                else
                    in.emplace_back(value);
            }
            with_type(settings.output, [&](auto out_sample) {
                for (std::size_t done = 0, count = 0; done < in.size(); done += count) {
                    count = std::min<std::size_t>(size_up_to(200'000), in.size() - done);
                    std::vector<decltype(out_sample)> out(stream.output_size(count) *
                                                          settings.channels());
                    runner.run(&in[done], count, { out.data() });
                    y.insert(y.end(), out.begin(), out.end());
                }
            });
        });
        return y;
    }

    void every_method_matches_the_definition()
    {
        std::set<fir_algorithm> tried;
        // Under compute-sanitizer: each type with each kind of filter once.
        const bool is_brief = std::getenv("GPUDSP_TEST_BRIEF") != nullptr;
        for (int trial = 0; trial < (is_brief ? 30 : 90); ++trial) {
            const fir_settings settings = draw_settings(trial);
            const signal x =
                noise(is_brief ? 5000 : 70'000, settings.input == sample_type::complex64);
            const std::size_t outputs =
                divide_up(x.size() * settings.interpolation, settings.decimation) *
                settings.channels();
            std::vector<std::pair<std::size_t, exact>> probes;
            for (std::size_t at = 0; at < outputs;
                 at += 1 + d_random() % (outputs / 100 + 1))
                probes.emplace_back(at, definition(settings, x, at));
            probes.emplace_back(outputs - 1, definition(settings, x, outputs - 1));

            std::optional<signal> first;
            for (const fir_method& method :
                 fir_methods(d_device, settings.design().shape)) {
                const signal y = filter(settings, method, x);
                const std::string name =
                    fmt::format("trial {}, algorithm {}, transform {}",
                                trial,
                                static_cast<int>(method.algorithm),
                                method.transform);
                CPPUNIT_ASSERT_EQUAL_MESSAGE(name, outputs, y.size());

                // Check some against the definition, all against the first method.
                mismatch from_definition{ settings }, from_first{ settings };
                for (const auto& [at, wanted] : probes)
                    from_definition.add(y[at], wanted);
                for (std::size_t at = 0; first && at < outputs; ++at)
                    from_first.add(y[at], (*first)[at]);
                CPPUNIT_ASSERT_MESSAGE(
                    name, from_definition.is_within(2e-6) && from_first.is_within(4e-6));
                if (!first)
                    first = y;
                tried.insert(method.algorithm);
            }
        }
        CPPUNIT_ASSERT_EQUAL(
            std::size_t{ d_device.code() == dev::backend::cuda ? 4U : 3U }, tried.size());
    }

    //! The relative L2 error; for integer output, whether all are within 1.
    struct mismatch {
        const fir_settings& settings;
        double error = 0, power = 0;

        void add(exact got, exact wanted)
        {
            if (settings.output == sample_type::int16)
                error +=
                    std::abs(got.real() -
                             std::trunc(std::clamp(wanted.real(), -32768.0, 32767.0))) > 1
                        ? INFINITY
                        : 0;
            else
                error += std::norm(got - wanted);
            power += std::norm(wanted);
        }

        bool is_within(double tolerance) const
        {
            return error <= tolerance * tolerance * power;
        }
    };

    void a_long_filter_uses_overlap_save_at_any_decimation()
    {
        for (const int decimation : { 2048, 2240, 5000 }) {
            fir_shape bank;
            bank.complex_taps = true;
            bank.decimation = decimation;
            bank.branches = 40;
            bank.length = 30 * decimation;
            CPPUNIT_ASSERT(fir_methods(d_device, bank).front().transform > 0);
        }
    }

    void every_shape_has_a_method()
    {
        for (int trial = 0; trial < 20'000; ++trial) {
            fir_shape shape;
            shape.input = shape.output =
                trial % 2 == 0 ? sample_type::float32 : sample_type::complex64;
            shape.decimation = size_up_to(max_decimation);
            shape.staggered = trial % 4 != 1;
            shape.branches =
                size_up_to(shape.staggered ? max_interpolation : max_channels);
            shape.length = size_up_to(std::min(
                max_taps, (shape.staggered ? max_taps : max_bank_taps) / shape.branches));
            const auto methods = fir_methods(d_device, shape);
            CPPUNIT_ASSERT_MESSAGE(fmt::format("{} x {} taps, decimation {}",
                                               shape.branches,
                                               shape.length,
                                               shape.decimation),
                                   !methods.empty());
            CPPUNIT_ASSERT(shape.length > 64 || methods.front().transform == 0);
        }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_fir_stream);

} // namespace gr::gpudsp
