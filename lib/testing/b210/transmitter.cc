// SPDX-License-Identifier: GPL-3.0-or-later

#include "board.h"
#include <uhd/exception.hpp>
#include <algorithm>

namespace b210 {
namespace {

using uhd::async_metadata_t;

//! As in the FPGA, a late packet is dropped, and the next one in time is sent.
//! Only the first channel reaches the air.
class transmitter final : public uhd::tx_streamer
{
public:
    transmitter(std::shared_ptr<board> radio, uhd::stream_args_t format)
        : d_radio(std::move(radio)), d_format(std::move(format))
    {
        const board::lock held(d_radio->mutex);
        d_radio->tx_channel = d_format.channels.front();
    }

    ~transmitter() override
    {
        const board::lock held(d_radio->mutex);
        d_radio->tx_channel.reset();
    }

    std::size_t get_num_channels() const override { return d_format.channels.size(); }
    std::size_t get_max_num_samps() const override { return packet_samples(d_format); }

    std::size_t send(const buffs_type& buffers,
                     std::size_t count,
                     const uhd::tx_metadata_t& metadata,
                     double timeout) override
    {
        board::lock held(d_radio->mutex);
        if (metadata.start_of_burst) {
            d_burst_start.reset();
            d_is_sending = false;
        }
        const auto* samples = static_cast<const sample*>(buffers[0]);
        for (std::size_t done = 0; done < count;) {
            if (!d_radio->await(held, timeout, [this] { return has_room(); }))
                return done;
            const std::size_t size = std::min(count - done, get_max_num_samps());
            // A packet cannot overtake the one before it.
            const std::int64_t first = metadata.has_time_spec
                                           ? metadata.time_spec.to_ticks(rate()) +
                                                 static_cast<std::int64_t>(done)
                                           : std::max(d_radio->sent_until, air_tick());
            queue({ first, { samples + done, samples + done + size } });
            done += size;
        }
        d_radio->burst_has_ended = d_radio->burst_has_ended || metadata.end_of_burst;
        return count;
    }

    bool recv_async_msg(async_metadata_t& metadata, double timeout) override
    {
        board::lock held(d_radio->mutex);
        auto& events = d_radio->events;
        if (!d_radio->await(held, timeout, [&] {
                return !events.empty() && events.front().time_spec + board::event_delay <=
                                              d_radio->air_time();
            }))
            return false;
        metadata = events.front();
        events.pop_front();
        return true;
    }

private:
    double rate() const { return d_radio->tx[d_format.channels.front()].rate; }
    std::int64_t air_tick() const { return d_radio->air_time().to_ticks(rate()); }

    // Also forgets the packets whose last echo has passed.
    bool has_room()
    {
        auto& sent = d_radio->sent;
        const std::int64_t now = air_tick();
        std::int64_t oldest = now;
        for (const script::echo& echo : d_radio->plan.echoes)
            oldest = std::min(oldest, now - echo.delay);
        while (!sent.empty() && sent.front().end() <= oldest)
            sent.pop_front();
        const auto waiting =
            std::partition_point(sent.begin(), sent.end(), [&](const auto& packet) {
                return packet.end() <= now;
            });
        return sent.end() - waiting < d_radio->plan.send_frames;
    }

    void queue(board::packet packet)
    {
        d_burst_start = d_burst_start.value_or(packet.first);
        // When the packet reaches the head of the FPGA's queue.
        std::int64_t arrival = std::max(air_tick(), d_radio->sent_until);
        for (const script::span& stall : d_radio->plan.underflows)
            if (packet.first - *d_burst_start >= stall.first)
                arrival = std::max(arrival, *d_burst_start + stall.end);

        const bool is_late = packet.first < arrival;
        if (is_late && d_is_sending)
            tell(async_metadata_t::EVENT_CODE_UNDERFLOW, d_radio->sent_until);
        else if (is_late)
            tell(async_metadata_t::EVENT_CODE_TIME_ERROR, arrival);
        d_is_sending = !is_late;
        d_radio->sent_until = std::max(d_radio->sent_until, packet.end());
        if (!is_late) {
            quantize(d_format, packet.samples);
            d_radio->sent.push_back(std::move(packet));
        }
        d_radio->changed.notify_all();
    }

    void tell(async_metadata_t::event_code_t code, std::int64_t tick)
    {
        async_metadata_t& event = d_radio->events.emplace_back();
        event.event_code = code;
        event.has_time_spec = true;
        event.time_spec = time_spec_t::from_ticks(tick, rate());
    }

    const std::shared_ptr<board> d_radio;
    const uhd::stream_args_t d_format;
    std::optional<std::int64_t> d_burst_start;
    bool d_is_sending = false;
};

} // namespace

uhd::tx_streamer::sptr make_transmitter(std::shared_ptr<board> radio,
                                        const uhd::stream_args_t& format)
{
    if (format.cpu_format != "fc32")
        throw uhd::not_implemented_error("only fc32 can be sent");
    return std::make_shared<transmitter>(std::move(radio), format);
}

} // namespace b210
