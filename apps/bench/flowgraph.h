// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/top_block.h>
#include <thread>

namespace gr::gpudsp::bench {

//! Throws the fault of any block of ours among \p blocks.
inline void check_faults(const std::vector<block_sptr>& blocks)
{
    for (const block_sptr& block : blocks)
        if (const auto* ours = dynamic_cast<device_block*>(block.get());
            ours && !ours->error().empty())
            throw std::runtime_error(ours->error());
}

//! Connects \p blocks in a row after \p source, by as many ports as each takes.
inline void connect_chain(top_block& top,
                          basic_block_sptr source,
                          const std::vector<basic_block_sptr>& blocks)
{
    for (const basic_block_sptr& next : blocks) {
        for (int port = 0; port < next->input_signature()->min_streams(); ++port)
            top.connect(source, port, next, port);
        source = next;
    }
}

//! Runs \p top for \p time. Returns the items per second that \p counted writes.
inline double output_rate(top_block& top,
                          block& counted,
                          const std::vector<block_sptr>& checked,
                          std::chrono::milliseconds time)
{
    const auto warming = time * 3 / 10;
    top.start();
    std::this_thread::sleep_for(warming);
    const auto start = std::chrono::steady_clock::now();
    const std::uint64_t before = counted.nitems_written(0);
    std::this_thread::sleep_for(time - warming);
    const auto items = static_cast<double>(counted.nitems_written(0) - before);
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    top.stop();
    top.wait();
    check_faults(checked);
    return items / elapsed.count();
}

} // namespace gr::gpudsp::bench
