// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/buffer_sizer.h"
#include "runtime/flow_meter.h"
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {

using namespace runtime;
using namespace std::chrono_literals;

class qa_batching : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_batching);
    CPPUNIT_TEST(a_batch_is_8_mib_on_the_larger_side);
    CPPUNIT_TEST(limits_lower_the_batch_but_not_below_a_step);
    CPPUNIT_TEST(the_meter_settles_at_50_ms_of_a_steady_flow);
    CPPUNIT_TEST(the_meter_rises_for_a_fast_reader_and_falls_again);
    CPPUNIT_TEST(filling_the_buffers_downstream_is_no_flow);
    CPPUNIT_TEST(measurement_replaces_an_assumed_rate);
    CPPUNIT_TEST_SUITE_END();

    static constexpr std::size_t mebi = 1 << 20;
    const clock::time_point d_start{};

    static stream_format complex_format(std::size_t up, std::size_t down)
    {
        stream_format format;
        format.inputs = format.outputs = { 8 };
        format.interpolation = up;
        format.decimation = format.step = down;
        return format;
    }

    static void assert_size(std::size_t wanted, std::size_t got)
    {
        CPPUNIT_ASSERT_EQUAL(wanted, got);
    }

    void a_batch_is_8_mib_on_the_larger_side()
    {
        assert_size(mebi, batch_items(complex_format(1, 1), {}));
        assert_size(mebi / 280 * 280, batch_items(complex_format(1, 280), {}));
        assert_size(mebi / 16, batch_items(complex_format(16, 1), {}));
        auto bank = complex_format(1, 2);
        bank.outputs.assign(64, 8);
        assert_size(mebi / 32, batch_items(bank, {}));
    }

    void limits_lower_the_batch_but_not_below_a_step()
    {
        const auto format = complex_format(1, 100);
        assert_size(32700, batch_items(format, { true, 0, 0.01, 0 }));
        assert_size(2400, batch_items(format, { false, 48e3, 0.01, 0 }));
        assert_size(24000, batch_items(format, { false, 48e3, 0.5, 0 }));
        assert_size(500, batch_items(format, { false, 0, 0.01, 10 }));
        assert_size(100, batch_items(format, { false, 1, 0.01, 1 }));
    }

    void the_meter_settles_at_50_ms_of_a_steady_flow()
    {
        flow_meter meter(50ms, mebi);
        std::size_t items = 0;
        for (std::uint64_t ms = 0; ms < 4000; ++ms)
            items = meter.update(48 * ms, d_start + ms * 1ms);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(2400, items, 10);
    }

    void the_meter_rises_for_a_fast_reader_and_falls_again()
    {
        flow_meter meter(50ms, mebi);
        std::uint64_t read = 0;
        std::size_t limit = 0;
        for (int call = 0; call < 100; ++call) {
            read += std::clamp<std::size_t>(limit, 8192, mebi) / 2;
            limit = meter.update(read, d_start + call * 100us);
        }
        CPPUNIT_ASSERT(limit >= mebi);
        CPPUNIT_ASSERT(meter.update(read, d_start + 3s) < 8192);
    }

    void filling_the_buffers_downstream_is_no_flow()
    {
        assert_size(8192, flow_meter(50ms, mebi).update(8 * 8192, d_start + 1us));
    }

    void measurement_replaces_an_assumed_rate()
    {
        flow_meter meter(50ms, mebi);
        meter.assume(1e6, d_start);
        assert_size(50'000, meter.update(0, d_start));
        CPPUNIT_ASSERT(meter.update(0, d_start + 2s) < 500);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_batching);

} // namespace gr::gpudsp
