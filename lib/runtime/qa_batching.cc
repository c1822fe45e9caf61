// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/output_window.h"
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {

using namespace runtime;
using namespace std::chrono_literals;

class qa_batching : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_batching);
    CPPUNIT_TEST(a_batch_is_8_mib_on_the_larger_side);
    CPPUNIT_TEST(limits_lower_the_batch_but_not_below_a_step);
    CPPUNIT_TEST(the_deadline_runs_from_the_first_pending_item);
    CPPUNIT_TEST(a_slow_buffer_is_reported_once);
    CPPUNIT_TEST(the_window_opens_for_a_fast_reader_and_closes_again);
    CPPUNIT_TEST(one_gulp_does_not_open_the_window);
    CPPUNIT_TEST(tags_narrow_the_window_down_to_its_floor);
    CPPUNIT_TEST_SUITE_END();

    static constexpr std::size_t mebi = 1 << 20, plenty = 1 << 30;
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

    void the_deadline_runs_from_the_first_pending_item()
    {
        batch_deadline deadline;
        CPPUNIT_ASSERT(deadline.time_left(d_start, 250ms) == 250ms);
        CPPUNIT_ASSERT(deadline.time_left(d_start + 100500us, 250ms) == 149ms);
        CPPUNIT_ASSERT(deadline.time_left(d_start + 9s, 250ms) == 0ms);
        deadline.clear();
        CPPUNIT_ASSERT(deadline.time_left(d_start + 9s, 250ms) == 250ms);
    }

    void a_slow_buffer_is_reported_once()
    {
        slow_buffer_watch watch;
        CPPUNIT_ASSERT(!watch.proves_slow(0, 1000, d_start));
        CPPUNIT_ASSERT(!watch.proves_slow(1, 1000, d_start + 900ms));
        CPPUNIT_ASSERT(!watch.proves_slow(1500, 1000, d_start + 1s));
        CPPUNIT_ASSERT(watch.proves_slow(3000, 1000, d_start + 3s));
        CPPUNIT_ASSERT(!watch.proves_slow(3001, 1000, d_start + 9s));
    }

    void the_window_opens_for_a_fast_reader_and_closes_again()
    {
        output_window window(8192, mebi, d_start);
        std::uint64_t read = 0;
        for (int call = 0; call < 8; ++call)
            read += window.room({ read, 0, plenty, plenty }, d_start + call * 1ms);
        assert_size(mebi, window.room({ read, 0, plenty, plenty }, d_start + 9ms));
        assert_size(0, window.room({ read, mebi - 100, plenty, plenty }, d_start + 9ms));
        assert_size(50, window.room({ read, mebi - 100, 50, plenty }, d_start + 9ms));

        window.room({ read, 0, plenty, plenty }, d_start + 1s);
        assert_size(8192, window.room({ read + 48000, 0, plenty, plenty }, d_start + 2s));
    }

    void one_gulp_does_not_open_the_window()
    {
        output_window window(8192, mebi, d_start);
        assert_size(8192, window.room({ 8000, 0, plenty, plenty }, d_start + 1us));
    }

    void tags_narrow_the_window_down_to_its_floor()
    {
        output_window window(8192, mebi, d_start);
        assert_size(12800, window.room({ plenty, 100, plenty, 12800 }, d_start));
        assert_size(8092, window.room({ plenty, 100, plenty, 0 }, d_start));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_batching);

} // namespace gr::gpudsp
