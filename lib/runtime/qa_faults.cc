// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/test_device.h"
#include "testing/chains.h"
#include "testing/crossover.h"
#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/gpudsp/kernel/cfar_2d.h>
#include <gnuradio/gpudsp/kernel/fir.h>
#include <gnuradio/top_block.h>
#include <cppunit/extensions/HelperMacros.h>

namespace gr::gpudsp {

using dev::test::action;

class qa_faults : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_faults);
    CPPUNIT_TEST(each_failure_in_turn_is_named_and_gives_no_wrong_sample);
    CPPUNIT_TEST(a_setter_that_fails_leaves_its_block_as_it_was);
    CPPUNIT_TEST(the_array_classes_name_each_failure_and_work_again);
    CPPUNIT_TEST(a_fault_is_sent_and_ends_an_endless_flowgraph);
    CPPUNIT_TEST(a_buffer_that_cannot_be_pinned_is_staged);
    CPPUNIT_TEST(a_shared_buffer_is_pinned_once);
    CPPUNIT_TEST_SUITE_END();

public:
    void tearDown() override { dev::test::heal(); }

private:
    static constexpr std::size_t items = 60'000;

    static constexpr std::array actions{ action::allocate,   action::allocate_pinned,
                                         action::pin,        action::make_stream,
                                         action::upload,     action::download,
                                         action::copy,       action::zero,
                                         action::synchronize };

    struct outcome {
        std::vector<float> samples;
        std::string errors;
    };

    static fir_filter_fff::sptr identity()
    {
        auto block = fir_filter_fff::make(1, { 1, 0 }, "test");
        block->set_expected_rate(2e5);
        return block;
    }

    static outcome run_chain()
    {
        try {
            const auto top = make_top_block("faults");
            const auto first = identity(), second = identity();
            const auto sink = blocks::vector_sink_f::make();
            top->connect(
                blocks::vector_source_f::make(testing::ramp(items, 1)), 0, first, 0);
            top->connect(first, 0, second, 0);
            top->connect(second, 0, sink, 0);
            top->run();
            return { sink->data(), first->error() + second->error() };
        } catch (const std::runtime_error& refusal) {
            return { {}, refusal.what() };
        }
    }

    //! Returns false once the chain does the action no more than \p skip times.
    static bool survives(const std::string& name,
                         const testing::chain& whole,
                         action what,
                         std::uint64_t skip)
    {
        if (what == action::allocate_pinned) // Staging needs most of such memory.
            dev::test::fail(action::pin, 0, 100);
        const std::uint64_t before = dev::test::attempts(what);
        dev::test::fail(what, skip);
        std::string errors;
        std::size_t count = 0;
        try {
            const testing::chain flow(name, "test");
            flow.top().run();
            CPPUNIT_ASSERT_MESSAGE(name, flow.begins_as(whole));
            errors = flow.errors();
            count = flow.samples().size();
        } catch (const std::runtime_error& refusal) {
            errors = refusal.what();
        }
        dev::test::heal();

        const bool has_failed = dev::test::attempts(what) - before > skip;
        if (has_failed && what != action::pin)
            CPPUNIT_ASSERT_MESSAGE(name + ": " + errors,
                                   errors.find("failed on request") != std::string::npos);
        else
            CPPUNIT_ASSERT_MESSAGE(name + ": " + errors,
                                   errors.empty() && count == whole.samples().size());
        return has_failed;
    }

    void each_failure_in_turn_is_named_and_gives_no_wrong_sample()
    {
        std::map<action, int> failures;
        for (const std::string& name : testing::chain::names()) {
            const testing::chain whole(name, "cpu");
            whole.top().run();
            const std::size_t resources = dev::test::live_resources();
            for (const action what : actions)
                for (std::uint64_t skip = 0; survives(name, whole, what, skip); ++skip) {
                    CPPUNIT_ASSERT_EQUAL(resources, dev::test::live_resources());
                    ++failures[what];
                }
        }
        CPPUNIT_ASSERT_EQUAL(actions.size(), failures.size());
    }

    //! Fails each action of \p attempt in turn, and then calls \p check. Counts the
    //! failures.
    static int fail_in_turn(const std::function<void()>& attempt,
                            const std::function<void()>& check)
    {
        int failures = 0;
        for (const action what : actions) {
            bool has_failed = true;
            for (std::uint64_t skip = 0; has_failed; ++skip) {
                const std::uint64_t before = dev::test::attempts(what);
                std::string cause;
                dev::test::fail(what, skip);
                try {
                    attempt();
                } catch (const std::runtime_error& fault) {
                    cause = fault.what();
                }
                dev::test::heal();
                has_failed = dev::test::attempts(what) - before > skip;
                CPPUNIT_ASSERT_EQUAL_MESSAGE(cause,
                                             has_failed,
                                             cause.find("failed on request") !=
                                                 std::string::npos);
                failures += has_failed;
                check();
            }
        }
        return failures;
    }

    void a_setter_that_fails_leaves_its_block_as_it_was()
    {
        int failures = 0;
        for (const std::string& name : testing::chain::names()) {
            const testing::chain unchanged(name, "cpu");
            unchanged.top().run();
            for (std::size_t index = 0; index < unchanged.changes().size(); ++index) {
                const std::string label = name + ", change " + std::to_string(index);
                const testing::chain changed(name, "cpu");
                changed.changes()[index]();
                changed.top().run();
                CPPUNIT_ASSERT_MESSAGE(label, !changed.begins_as(unchanged));

                auto flow = std::make_unique<testing::chain>(name, "test");
                const testing::chain* expected = nullptr;
                const auto attempt = [&] {
                    expected = &unchanged;
                    flow->changes()[index]();
                    expected = &changed;
                };
                const auto check = [&] {
                    flow->top().run();
                    CPPUNIT_ASSERT_EQUAL_MESSAGE(
                        label, expected->samples().size(), flow->samples().size());
                    CPPUNIT_ASSERT_MESSAGE(label, flow->begins_as(*expected));
                    flow = std::make_unique<testing::chain>(name, "test");
                };
                failures += fail_in_turn(attempt, check);
            }
        }
        CPPUNIT_ASSERT(failures > 0);
    }

    void the_array_classes_name_each_failure_and_work_again()
    {
        const std::vector<float> x = testing::ramp(4096, 1);
        const cfar_span span{ 2, 1, cfar_edge::shrink };
        const cfar_2d_settings settings{
            64, 64, span, span, cfar_window::box, { cfar_method::ca, 0.5 }
        };
        const auto results = [&](kernel::fir_fff& filter, kernel::cfar_2d& detector) {
            filter.reset();
            std::vector<float> all = filter.push(x);
            for (const float value : filter.flush())
                all.push_back(value);
            for (const detection& hit : detector.find(x.data(), 1))
                all.push_back(hit.power);
            return all;
        };
        kernel::fir_fff filter({ 1, 2, 3 }, 1, "test");
        kernel::cfar_2d detector(settings, "test");
        const std::vector<float> whole = results(filter, detector);
        const std::size_t resources = dev::test::live_resources();

        const auto attempt = [&] {
            kernel::fir_fff new_filter({ 1, 2, 3 }, 1, "test");
            kernel::cfar_2d new_detector(settings, "test");
            CPPUNIT_ASSERT(results(new_filter, new_detector) == whole);
            CPPUNIT_ASSERT(results(filter, detector) == whole);
        };
        const auto check = [&] {
            CPPUNIT_ASSERT(results(filter, detector) == whole);
            CPPUNIT_ASSERT_EQUAL(resources, dev::test::live_resources());
        };
        CPPUNIT_ASSERT(fail_in_turn(attempt, check) > 20);
    }

    void a_fault_is_sent_and_ends_an_endless_flowgraph()
    {
        const auto top = make_top_block("endless");
        const auto block = identity();
        const auto messages = blocks::message_debug::make();
        top->connect(blocks::null_source::make(sizeof(float)), 0, block, 0);
        top->connect(block, 0, blocks::null_sink::make(sizeof(float)), 0);
        top->msg_connect(block, "error", messages, "store");
        dev::test::fail(action::download, 5);
        top->run();

        const std::string cause = "test device: download failed on request";
        CPPUNIT_ASSERT_EQUAL(cause, block->error());
        CPPUNIT_ASSERT_EQUAL(std::size_t{ 1 },
                             static_cast<std::size_t>(messages->num_messages()));
        CPPUNIT_ASSERT_EQUAL(cause, pmt::symbol_to_string(messages->get_message(0)));

        top->start();
        CPPUNIT_ASSERT_EQUAL(std::string(), block->error());
        top->stop();
        top->wait();
    }

    void a_buffer_that_cannot_be_pinned_is_staged()
    {
        const std::uint64_t before = dev::test::attempts(action::allocate_pinned);
        CPPUNIT_ASSERT(run_chain().samples == testing::ramp(items, 1));
        CPPUNIT_ASSERT_EQUAL(before, dev::test::attempts(action::allocate_pinned));

        dev::test::fail(action::pin, 0, 2);
        CPPUNIT_ASSERT(run_chain().samples == testing::ramp(items, 1));
        CPPUNIT_ASSERT(dev::test::attempts(action::allocate_pinned) > before);
    }

    void a_shared_buffer_is_pinned_once()
    {
        const auto top = make_top_block("siblings");
        const auto source = blocks::vector_source_f::make(testing::ramp(items, 1));
        for (int i = 0; i < 3; ++i) {
            const auto block = identity();
            top->connect(source, 0, block, 0);
            top->connect(block, 0, blocks::null_sink::make(sizeof(float)), 0);
        }
        const std::uint64_t before = dev::test::attempts(action::pin);
        top->run();
        CPPUNIT_ASSERT_EQUAL(before + 1 + 3, dev::test::attempts(action::pin));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_faults);

} // namespace gr::gpudsp
