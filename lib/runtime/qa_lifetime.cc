// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/test_device.h"
#include "testing/chains.h"
#include <gnuradio/gpudsp/device.h>
#include <cppunit/extensions/HelperMacros.h>
#include <malloc.h>
#include <filesystem>
#include <fstream>
#include <thread>

namespace gr::gpudsp {

class qa_lifetime : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_lifetime);
    CPPUNIT_TEST(every_chain_gives_what_it_does_on_the_cpu);
    CPPUNIT_TEST(five_hundred_lives_leave_memory_flat);
    CPPUNIT_TEST_SUITE_END();

    // Not the resident size, which also grows with what malloc keeps for each thread.
    static std::size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

    //! GNU Radio's buffers, and pinned memory. Not the code pages of VOLK's ORC kernels,
    //! which are mapped once, whenever one is first called.
    static int shared_mappings()
    {
        std::ifstream maps("/proc/self/maps");
        int count = 0;
        for (std::string line; std::getline(maps, line);)
            count += line.find(" rw-s ") != std::string::npos &&
                     line.find("orcexec") == std::string::npos;
        return count;
    }

    static long entries_in(const char* folder)
    {
        return std::distance(std::filesystem::directory_iterator(folder), {});
    }

    static void live(int first, int last)
    {
        for (int round = first; round < last; ++round) {
            const auto& names = testing::chain::names();
            const testing::chain flow(names[round % names.size()], "auto", true);
            const auto pause = std::chrono::microseconds(round % 7 * 300);
            flow.top().start();
            std::this_thread::sleep_for(pause);
            flow.top().stop();
            flow.top().wait();
            flow.top().start();
            for (const auto& change : flow.changes())
                change();
            flow.top().lock();
            flow.top().unlock();
            std::this_thread::sleep_for(pause);
            flow.top().stop();
            flow.top().wait();
            CPPUNIT_ASSERT_EQUAL(std::string(), flow.errors());
        }
    }

    void every_chain_gives_what_it_does_on_the_cpu()
    {
        for (const std::string& name : testing::chain::names()) {
            const testing::chain here(name, "auto"), reference(name, "cpu");
            here.top().run();
            reference.top().run();
            CPPUNIT_ASSERT_EQUAL(std::string(), here.errors());
            CPPUNIT_ASSERT_EQUAL(reference.samples().size(), here.samples().size());
            CPPUNIT_ASSERT_MESSAGE(name, here.begins_as(reference));
        }
    }

    void five_hundred_lives_leave_memory_flat()
    {
        dev::device& device = dev::select("auto");
        live(0, 50); // Allocators and libraries fill their caches.
        const std::size_t heap = heap_bytes();
        const int mappings = shared_mappings();
        const std::size_t gpu = device.free_memory(), held = dev::test::live_resources();
        const long files = entries_in("/proc/self/fd");

        live(50, 550);
        // PMT keeps a symbol for each block's name for ever.
        CPPUNIT_ASSERT_LESS(heap + (1 << 20), heap_bytes());
        CPPUNIT_ASSERT_EQUAL(mappings, shared_mappings());
        if (device.code() == dev::backend::cuda)
            CPPUNIT_ASSERT_GREATEREQUAL(gpu, device.free_memory());
        CPPUNIT_ASSERT_EQUAL(held, dev::test::live_resources());
        CPPUNIT_ASSERT_EQUAL(files, entries_in("/proc/self/fd"));
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_lifetime);

} // namespace gr::gpudsp
