// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/radio_tags.h"
#include <gnuradio/io_signature.h>
#include <gnuradio/sync_block.h>
#include <chrono>
#include <thread>

namespace gr::gpudsp::bench {

//! Plays a loop on each channel in real time, in a B210's packets. Drops samples if
//! readers are late.
class paced_source final : public sync_block
{
public:
    paced_source(std::vector<gr_complex> loop, double rate, int channels)
        : sync_block("paced_source",
                     io_signature::make(0, 0, 0),
                     io_signature::make(channels, channels, sizeof(gr_complex))),
          d_loop(std::move(loop)),
          d_rate(rate)
    {
    }

    //! On the clock of the rx_time tags.
    double now() const
    {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - d_began)
            .count();
    }

    std::uint64_t dropped() const { return d_dropped; }

    int work(int noutput_items,
             gr_vector_const_void_star& /*in*/,
             gr_vector_void_star& out) override
    {
        if (nitems_written(0) == 0) {
            d_began = std::chrono::steady_clock::now(); // Some blocks are slow to start.
            tag_time();
        }
        while (due() < packet)
            std::this_thread::sleep_for(std::chrono::duration<double>(packet / d_rate));
        if (const std::uint64_t waiting = due(); waiting > receive_frames * packet) {
            d_dropped += waiting;
            d_position += waiting - packet;
            tag_time();
        }

        const std::uint64_t place = d_position % d_loop.size();
        const auto count = std::min<std::uint64_t>(
            { static_cast<std::uint64_t>(noutput_items), packet, d_loop.size() - place });
        for (void* channel : out)
            std::copy_n(&d_loop[place], count, static_cast<gr_complex*>(channel));
        d_position += count;
        return static_cast<int>(count);
    }

private:
    static constexpr std::uint64_t packet = 2040, receive_frames = 512;

    std::uint64_t due() const
    {
        return static_cast<std::uint64_t>(now() * d_rate) - d_position;
    }

    void tag_time()
    {
        const auto time =
            runtime::radio_time{} + static_cast<double>(d_position) / d_rate;
        add_item_tag(0, nitems_written(0), pmt::intern("rx_time"), time.to_pmt());
        add_item_tag(
            0, nitems_written(0), pmt::intern("rx_rate"), pmt::from_double(d_rate));
    }

    const std::vector<gr_complex> d_loop;
    const double d_rate;
    std::chrono::steady_clock::time_point d_began;
    std::uint64_t d_position = 0;
    std::atomic<std::uint64_t> d_dropped{ 0 };
};

} // namespace gr::gpudsp::bench
