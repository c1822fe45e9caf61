// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_stream.h"
#include "device/select.h"
#include "filter/fir_stream.h"
#include "runtime/block_base.h"
#include "testing/allocations.h"
#include "testing/crossover.h"
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/top_block.h>
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {
namespace {

struct any_block : virtual sync_block, device_block {
};

io_signature::sptr floats(int ports)
{
    return io_signature::make(ports, ports, sizeof(float));
}

class crossover_block final : public runtime::sync_base<any_block>
{
public:
    explicit crossover_block(std::size_t history)
        : sync_block("crossover", floats(2), floats(2)),
          sync_base(dev::select("auto"), testing::crossover_format(history))
    {
    }

private:
    void enqueue(const runtime::chunk& chunk) override { testing::cross_over(chunk); }
};

//! Runs an operation, and notes after each call how often its thread has allocated.
class metered_block final : public runtime::sync_base<any_block>
{
public:
    metered_block(runtime::operation& op, const runtime::stream_format& format)
        : sync_block("metered", floats(1), floats(1)),
          sync_base(dev::select("auto"), format),
          d_op(op)
    {
    }

    std::uint64_t after_first = 0, after_last = 0;

private:
    void enqueue(const runtime::chunk& chunk) override { d_op.enqueue(chunk); }

    void end_call() override
    {
        after_last = testing::allocations_on_this_thread();
        if (stats().calls == 0)
            after_first = after_last;
    }

    runtime::operation& d_op;
};

} // namespace

class qa_block_base : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_block_base);
    CPPUNIT_TEST(several_inputs_and_outputs_stay_on_the_device);
    CPPUNIT_TEST(nothing_is_allocated_in_steady_state);
    CPPUNIT_TEST_SUITE_END();

    void several_inputs_and_outputs_stay_on_the_device()
    {
        constexpr std::size_t items = 5'000'003, bytes = items * sizeof(float);
        const auto top = make_top_block("crossovers");
        const auto a = gnuradio::make_block_sptr<crossover_block>(100);
        const auto b = gnuradio::make_block_sptr<crossover_block>(3);
        const auto first = blocks::vector_sink_f::make(),
                   second = blocks::vector_sink_f::make();
        // The second block has one input from the first, and one from the host.
        tag_t mark;
        mark.offset = 4'000'000;
        mark.key = pmt::intern("mark");
        top->connect(
            blocks::vector_source_f::make(testing::ramp(items, 1), false, 1, { mark }),
            0,
            a,
            0);
        top->connect(blocks::vector_source_f::make(testing::ramp(items, 2)), 0, a, 1);
        top->connect(a, 1, b, 0);
        top->connect(a, 0, blocks::null_sink::make(sizeof(float)), 0);
        top->connect(blocks::vector_source_f::make(testing::ramp(items, 3)), 0, b, 1);
        top->connect(b, 0, first, 0);
        top->connect(b, 1, second, 0);
        top->run();

        auto delayed = testing::ramp(items - 103, 1);
        delayed.insert(delayed.begin(), 103, 0);
        CPPUNIT_ASSERT(first->data() == testing::ramp(items, 3));
        CPPUNIT_ASSERT(second->data() == delayed);
        CPPUNIT_ASSERT(first->tags().size() == 1 &&
                       second->tags().at(0).offset == mark.offset);

        const std::uint64_t one_stream = a->device() == "cpu" ? 0 : bytes;
        CPPUNIT_ASSERT_EQUAL(one_stream, a->stats().bytes_downloaded);
        CPPUNIT_ASSERT(b->stats().bytes_uploaded <= one_stream + one_stream / 100);
    }

    static void assert_no_allocation(runtime::operation& op,
                                     const runtime::stream_format& format)
    {
        const auto top = make_top_block("steady");
        const auto block = gnuradio::make_block_sptr<metered_block>(op, format);
        const auto head = blocks::head::make(sizeof(float), 20'000'000);
        top->connect(blocks::null_source::make(sizeof(float)), 0, head, 0);
        top->connect(head, 0, block, 0);
        top->connect(block, 0, blocks::null_sink::make(sizeof(float)), 0);
        block->set_expected_rate(
            1e9); // No warning of a slow stream, which would allocate.
        top->run();

        CPPUNIT_ASSERT(block->stats().calls > 8 && block->after_first > 0);
        CPPUNIT_ASSERT_EQUAL(block->after_first, block->after_last);
    }

    void nothing_is_allocated_in_steady_state()
    {
        dev::device& device = dev::select("auto");
        if (device.name().rfind("test", 0) == 0)
            return; // Its queue of deferred work lives on the heap.
        for (const std::size_t taps : { 8, 500 }) {
            const auto settings =
                fir_settings::of<float, float>(std::vector<float>(taps, 1), 1, 1);
            fir_stream filter(device, settings);
            assert_no_allocation(filter, settings.format());
        }
        const auto settings = cfar_stream::settings_of(16, 2, {});
        cfar_stream detector(device, settings);
        assert_no_allocation(detector, cfar_stream::format_of(settings));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_block_base);

} // namespace gr::gpudsp
