// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/test_device.h"
#include <gnuradio/gpudsp/device.h>
#include <cppunit/extensions/HelperMacros.h>
#include <cmath>

namespace gr::gpudsp {

class qa_device : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_device);
    CPPUNIT_TEST(a_stream_waits_for_the_one_that_it_follows);
    CPPUNIT_TEST(too_much_memory_is_refused_with_both_sizes);
    CPPUNIT_TEST(memory_is_told_apart);
    CPPUNIT_TEST(the_test_device_exposes_missing_steps);
    CPPUNIT_TEST_SUITE_END();

    dev::device& d_device = dev::select("auto");

    void a_stream_waits_for_the_one_that_it_follows()
    {
        const std::vector<float> sent(1 << 22, 3);
        std::vector<float> received(sent.size());
        const dev::array<float> a(d_device, sent.size()), b(d_device, sent.size());
        const auto first = d_device.make_stream(), second = d_device.make_stream();

        first->upload(a.data(), sent.data(), a.bytes());
        first->copy(b.data(), a.data(), a.bytes());
        first->zero(b.data(), sizeof(float));
        first->mark();
        second->follow(*first);
        second->download(received.data(), b.data(), b.bytes());
        second->synchronize();

        CPPUNIT_ASSERT_EQUAL(0.0F, received.front());
        CPPUNIT_ASSERT(std::equal(sent.begin() + 1, sent.end(), received.begin() + 1));
    }

    void too_much_memory_is_refused_with_both_sizes()
    {
        std::string message;
        try {
            dev::require_memory(d_device, std::size_t{ 1 } << 50, "a frame");
        } catch (const std::runtime_error& problem) {
            message = problem.what();
        }
        CPPUNIT_ASSERT(message.find("a frame needs 1073741824 MiB") == 0);
        CPPUNIT_ASSERT(message.find("MiB free") != std::string::npos);

        CPPUNIT_ASSERT_THROW(d_device.allocate(std::size_t{ 1 } << 50),
                             std::runtime_error);
        CPPUNIT_ASSERT(dev::array<char>::zeros(d_device, 16).data());
    }

    void memory_is_told_apart()
    {
        using dev::residence;
        const auto on_host = [&](residence where) {
            return d_device.is_host() ? residence::device : where;
        };
        std::vector<char> plain(1 << 20);
        CPPUNIT_ASSERT(d_device.locate(d_device.allocate(64).get()) == residence::device);
        CPPUNIT_ASSERT(d_device.locate(d_device.allocate_pinned(64).get()) ==
                       on_host(residence::pinned));
        {
            const dev::memory registration = d_device.pin(plain.data(), plain.size());
            CPPUNIT_ASSERT(d_device.locate(&plain[99]) == on_host(residence::pinned));
        }
        CPPUNIT_ASSERT(d_device.locate(&plain[99]) == on_host(residence::pageable));
    }

    void the_test_device_exposes_missing_steps()
    {
        dev::device& gpu = dev::test::test_device(0);
        const dev::array<float> unwritten(gpu, 1);
        const auto stream = gpu.make_stream();
        float value = 1;
        stream->download(&value, unwritten.data(), sizeof value);
        CPPUNIT_ASSERT_EQUAL(1.0F, value);
        stream->synchronize();
        CPPUNIT_ASSERT(std::isnan(value));

        stream->download(&value, unwritten.data() + 1, sizeof value);
        CPPUNIT_ASSERT_THROW(stream->synchronize(), std::logic_error);
        const auto other_gpu = dev::test::test_device(1).make_stream();
        other_gpu->zero(unwritten.data(), sizeof value);
        CPPUNIT_ASSERT_THROW(other_gpu->synchronize(), std::logic_error);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_device);

} // namespace gr::gpudsp
