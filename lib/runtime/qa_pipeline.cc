// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/pipeline.h"
#include "testing/crossover.h"
#include <gnuradio/gpudsp/device.h>
#include <cppunit/extensions/HelperMacros.h>
#include <set>

namespace gr::gpudsp {

using namespace runtime;

class qa_pipeline : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_pipeline);
    CPPUNIT_TEST(every_route_delivers_every_item);
    CPPUNIT_TEST(chunks_take_turns_on_several_streams_and_compute_in_order);
    CPPUNIT_TEST_SUITE_END();

    static constexpr std::size_t history = 77, items = 3'000'001,
                                 bytes = items * sizeof(float);
    dev::device& d_device = dev::select("auto");

    struct crossover final : operation {
        explicit crossover(dev::device& device)
            : operation(device, testing::crossover_format(history))
        {
        }
        void enqueue(const chunk& chunk) override { testing::cross_over(chunk); }
    };

    //! Outputs, for each chunk, the first item of the chunk before it.
    struct relay final : operation {
        relay(dev::device& device, const stream_format& format)
            : operation(device, format), held(dev::array<float>::zeros(device, 1))
        {
        }

        void enqueue(const chunk& chunk) override
        {
            chunk.stream.zero(chunk.out[0], chunk.items * sizeof(float));
            chunk.stream.copy(chunk.out[0], held.data(), sizeof(float));
            chunk.stream.copy(held.data(), chunk.in[0], sizeof(float));
            streams.insert(&chunk.stream);
            sizes.push_back(chunk.items);
        }

        dev::array<float> held;
        std::set<dev::stream*> streams;
        std::vector<std::size_t> sizes;
    };

    template <class T>
    static auto bytes_of(T* items)
    {
        return reinterpret_cast<
            std::conditional_t<std::is_const_v<T>, const char*, char*>>(items);
    }

    void every_route_delivers_every_item()
    {
        auto first = testing::ramp(history + items, 0);
        const auto second = testing::ramp(items, -5e6F);
        const dev::array<float> second_on_device(d_device, second), kept(d_device, items);

        for (const bool pinned : { false, true }) {
            std::vector<float> swapped(items), delayed(items), kept_copy(items);
            std::vector<dev::memory> registrations;
            for (auto* array : { &first, &swapped, &delayed })
                if (pinned)
                    registrations.push_back(
                        d_device.pin(array->data(), array->size() * sizeof(float)));

            const route host{ false, true, pinned }, device{ true, false, false },
                both{ true, true, pinned };
            const ports where{
                { { host, nullptr, bytes_of(&first[history]) },
                  { device, bytes_of(second_on_device.data()), nullptr } },
                { { host, nullptr, bytes_of(swapped.data()) },
                  { both, bytes_of(kept.data()), bytes_of(delayed.data()) } }
            };
            pipeline line(d_device, testing::crossover_format(history));
            crossover op(d_device);
            line.prepare(where);
            CPPUNIT_ASSERT_EQUAL(items, line.run(op, where, items, history));
            line.last_stream().download(kept_copy.data(), kept.data(), bytes);
            line.finish();

            CPPUNIT_ASSERT(swapped == second);
            CPPUNIT_ASSERT(delayed == testing::ramp(items, 0));
            CPPUNIT_ASSERT(kept_copy == delayed);
            CPPUNIT_ASSERT_EQUAL(std::uint64_t{ 2 * bytes }, line.bytes_downloaded());
            CPPUNIT_ASSERT(line.bytes_uploaded() >= bytes &&
                           line.bytes_uploaded() < bytes + bytes / 1000);
        }
    }

    void chunks_take_turns_on_several_streams_and_compute_in_order()
    {
        stream_format format;
        format.inputs = format.outputs = { sizeof(float) };
        format.step = 1000;
        const auto in = testing::ramp(items, 1);
        std::vector<float> out(items);
        const route host{ false, true, false };
        const ports where{ { { host, nullptr, bytes_of(in.data()) } },
                           { { host, nullptr, bytes_of(out.data()) } } };

        pipeline line(d_device, format);
        relay op(d_device, format);
        line.prepare(where);
        line.run(op, where, items, 0);
        line.finish();

        CPPUNIT_ASSERT_EQUAL(std::size_t{ 3 }, op.streams.size());
        std::size_t start = 0;
        float earlier = 0;
        for (const std::size_t size : op.sizes) {
            CPPUNIT_ASSERT(start % format.step == 0 && size * sizeof(float) >= 1 << 20);
            CPPUNIT_ASSERT_EQUAL(earlier, out[start]);
            earlier = in[start];
            start += size;
        }
        CPPUNIT_ASSERT_EQUAL(items, start);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_pipeline);

} // namespace gr::gpudsp
