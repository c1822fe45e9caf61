// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "script.h"
#include <uhd/stream.hpp>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

namespace b210 {

using uhd::time_spec_t;

//! One direction of one channel.
struct tuning {
    double rate = 125e3, hertz = 100e6;
};

/*!
 * What the receiver and the transmitter share, all under one mutex.
 *
 * The clock runs in real time, but while the receiver is started it waits for the host to
 * read. So a busy host slows the radio down, and only the script causes faults.
 */
class board
{
public:
    using lock = std::unique_lock<std::mutex>;

    explicit board(const uhd::device_addr_t& address) : plan(address) {}

    time_spec_t now();
    void set_time(const time_spec_t& time);

    //! How far the signal has got: what is sent for an earlier time is late.
    time_spec_t air_time();

    //! Waits up to \p timeout seconds for \p condition, which may depend on the clock.
    template <class Condition>
    bool await(lock& held, double timeout, Condition condition)
    {
        const auto deadline = host_clock::now() + std::chrono::duration<double>(timeout);
        while (!condition()) {
            if (host_clock::now() >= deadline)
                return false;
            changed.wait_for(held, std::chrono::milliseconds(2));
        }
        return true;
    }

    void report(const std::string& name, const std::string& value) const;

    script plan;
    std::mutex mutex;
    std::condition_variable changed;
    std::array<tuning, channels> rx, tx;

    //! The time of the next sample to be received, while the receiver is started.
    std::optional<time_spec_t> read_time;

    //! Samples for the antenna, in order. `first` is in ticks of the sample rate.
    struct packet {
        std::int64_t first;
        std::vector<sample> samples;
        std::int64_t end() const
        {
            return first + static_cast<std::int64_t>(samples.size());
        }
    };
    std::deque<packet> sent;
    std::optional<std::size_t> tx_channel; //!< While a transmit streamer exists.
    std::int64_t sent_until = 0;           //!< Dropped packets count too.
    bool burst_has_ended = false;          //!< Since the receiver was started.

    //! The transmitter's messages that the host has not fetched.
    std::deque<uhd::async_metadata_t> events;
    //! gr-uhd sleeps this long between polls, so each message is held for as long.
    static constexpr double event_delay = 0.1;

private:
    using host_clock = std::chrono::steady_clock;

    time_spec_t d_time{ 0.0 };
    host_clock::time_point d_read_at = host_clock::now();
};

//! The samples in a USB packet of the default size.
std::size_t packet_samples(const uhd::stream_args_t& format);

//! Rounds and clips \p samples as the wire format does.
void quantize(const uhd::stream_args_t& format, std::vector<sample>& samples);

uhd::rx_streamer::sptr make_receiver(std::shared_ptr<board> radio,
                                     const uhd::stream_args_t& format);
uhd::tx_streamer::sptr make_transmitter(std::shared_ptr<board> radio,
                                        const uhd::stream_args_t& format);

} // namespace b210
