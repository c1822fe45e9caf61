// SPDX-License-Identifier: GPL-3.0-or-later

// Blocks written on the public base class, as a user would write them.

#include "filter/fir_stream.h"
#include "runtime/array_runner.h"
#include "testing/allocations.h"
#include "testing/crossover.h"
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/gpudsp/quadrature_demod_cf.h>
#include <gnuradio/top_block.h>
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {
namespace {

class crossover_block final : public device_block
{
public:
    explicit crossover_block(std::size_t history)
        : device_block("crossover", testing::crossover_format(history), "auto")
    {
    }

    void enqueue(const chunk& chunk) override { testing::cross_over(chunk); }
};

//! Frames of 4 rows. Input 0 has one float per row and input 1 three, and both pass.
class framed_block final : public device_block
{
public:
    framed_block() : device_block("framed", shape(), "auto") {}

    void enqueue(const chunk& chunk) override
    {
        for (std::size_t port = 0; port < 2; ++port)
            chunk.stream.copy(
                chunk.out[port], chunk.in[port], chunk.items * format().inputs[port]);
    }

    std::string hooks;

private:
    static stream_format shape()
    {
        auto format = stream_format::framed(4, sizeof(float), sizeof(float));
        format.inputs = format.outputs = { sizeof(float), 3 * sizeof(float) };
        return format;
    }

    void begin_stream(bool /*resumed*/) override { hooks += "begin "; }
    void end_stream() override { hooks += "end"; }
};

//! Runs an operation, and notes after each call how often its thread has allocated.
class metered_block final : public device_block
{
public:
    explicit metered_block(operation& op)
        : device_block("metered", op.format(), "auto"), d_op(op)
    {
    }

    std::uint64_t after_first = 0, after_last = 0;

private:
    void enqueue(const chunk& chunk) override { d_op.enqueue(chunk); }

    void end_call() override
    {
        after_last = testing::allocations_on_this_thread();
        if (stats().calls == 0)
            after_first = after_last;
    }

    operation& d_op;
};

} // namespace

class qa_device_block_api : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_device_block_api);
    CPPUNIT_TEST(several_inputs_and_outputs_stay_on_the_device);
    CPPUNIT_TEST(a_frame_tag_on_any_input_starts_a_frame);
    CPPUNIT_TEST(a_demodulator_needs_no_history);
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

    static std::vector<tag_t> frame_tags_at(const std::vector<std::uint64_t>& offsets)
    {
        std::vector<tag_t> tags(offsets.size());
        for (std::size_t i = 0; i < tags.size(); ++i) {
            tags[i].offset = offsets[i];
            tags[i].key = pmt::intern("frame");
        }
        return tags;
    }

    void a_frame_tag_on_any_input_starts_a_frame()
    {
        // Rows 4 and 5 are cut short by input 1, 10 by input 0, and 15 by the end.
        constexpr std::size_t rows = 16;
        const std::array offsets{ frame_tags_at({ 0, 11 }), frame_tags_at({ 0, 6 }) };
        const auto top = make_top_block("frames");
        const auto block = gnuradio::make_block_sptr<framed_block>();
        std::vector<blocks::vector_sink_f::sptr> sinks;
        for (const int port : { 0, 1 }) {
            const int width = 1 + 2 * port;
            const auto source = blocks::vector_source_f::make(
                testing::ramp(rows * width, 1), false, width, offsets[port]);
            top->connect(source, 0, block, port);
            top->connect(
                block, port, sinks.emplace_back(blocks::vector_sink_f::make(width)), 0);
        }
        top->run();

        for (const int port : { 0, 1 }) {
            const int width = 1 + 2 * port;
            auto wanted = testing::ramp(rows * width, 1);
            for (const int row : { 4, 5, 10, 15 })
                std::fill_n(&wanted[row * width], width, 0);
            CPPUNIT_ASSERT(sinks[port]->data() == wanted);
            std::vector<std::uint64_t> tagged;
            for (const tag_t& tag : sinks[port]->tags())
                tagged.push_back(tag.offset);
            CPPUNIT_ASSERT((tagged == std::vector<std::uint64_t>{ 0, 6, 11 }));
        }
        CPPUNIT_ASSERT_EQUAL(std::string("begin end"), block->hooks);
    }

    static void assert_no_allocation(operation& op)
    {
        const auto top = make_top_block("steady");
        const auto block = gnuradio::make_block_sptr<metered_block>(op);
        const auto head = blocks::head::make(sizeof(float), 20'000'000);
        top->connect(blocks::null_source::make(sizeof(float)), 0, head, 0);
        top->connect(head, 0, block, 0);
        top->connect(block, 0, blocks::null_sink::make(sizeof(float)), 0);
        top->run();

        CPPUNIT_ASSERT(block->stats().calls > 8 && block->after_first > 0);
        CPPUNIT_ASSERT_EQUAL(block->after_first, block->after_last);
    }

    void a_demodulator_needs_no_history()
    {
        const auto block = quadrature_demod_cf::make(1);
        runtime::array_runner runner(*block);
        const std::array<gr_complex, 4> in{ { { 1, 0 }, { 1, 1 }, { 0, 1 }, { 1, 0 } } };
        std::array<float, 4> out{};
        runner.run(&in[0], 1, { &out[0] });
        runner.run(&in[1], 2, { &out[1] });
        runner.run(&in[3], 1, { &out[3] });
        const std::array<int, 4> eighths{ 0, 1, 1, -2 };
        for (std::size_t i = 0; i < out.size(); ++i)
            CPPUNIT_ASSERT_DOUBLES_EQUAL(eighths[i] * M_PI_4, out[i], 1e-6);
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
            assert_no_allocation(filter);
        }
        assert_no_allocation(*cfar_1d::make(16, 2, {}, device.name()));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_device_block_api);

} // namespace gr::gpudsp
