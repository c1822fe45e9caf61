// SPDX-License-Identifier: GPL-3.0-or-later

#include "air.h"
#include <uhd/exception.hpp>
#include <algorithm>

namespace b210 {
namespace {

using uhd::rx_metadata_t;
using uhd::stream_cmd_t;

class receiver final : public uhd::rx_streamer
{
public:
    receiver(std::shared_ptr<board> radio, uhd::stream_args_t format)
        : d_radio(std::move(radio)), d_format(std::move(format))
    {
    }

    std::size_t get_num_channels() const override { return d_format.channels.size(); }
    std::size_t get_max_num_samps() const override { return packet_samples(d_format); }

    void issue_stream_cmd(const stream_cmd_t& command) override
    {
        const board::lock held(d_radio->mutex);
        if (command.stream_mode == stream_cmd_t::STREAM_MODE_STOP_CONTINUOUS)
            stop();
        else if (command.stream_mode == stream_cmd_t::STREAM_MODE_START_CONTINUOUS)
            start(command);
        else
            throw uhd::not_implemented_error("only continuous streaming is simulated");
        d_radio->changed.notify_all();
    }

    // Gives one packet at most, whatever the caller allows.
    std::size_t recv(const buffs_type& buffers,
                     std::size_t capacity,
                     rx_metadata_t& metadata,
                     double timeout,
                     bool /*one_packet*/) override
    {
        board::lock held(d_radio->mutex);
        metadata.reset();
        auto count = static_cast<std::int64_t>(std::min(capacity, get_max_num_samps()));
        if (d_in_flight.count > 0 && timeout > 0) {
            count = std::min(count, d_in_flight.count);
            d_in_flight.count -= count;
            return deliver(d_in_flight.place, count, buffers, metadata);
        }
        for (;;) {
            if (!d_radio->await(held, timeout, [&] { return d_is_late || ready(count); }))
                return fail(metadata, rx_metadata_t::ERROR_CODE_TIMEOUT);
            if (std::exchange(d_is_late, false))
                return fail(metadata, rx_metadata_t::ERROR_CODE_LATE_COMMAND);
            const std::int64_t taken = ready(count);
            const script::span loss = next_overflow();
            const bool is_lost = d_place.position >= loss.first;
            if (is_lost)
                d_place.position += taken;
            else
                deliver(d_place, taken, buffers, metadata);
            d_radio->read_time = time_of(d_place.tick());
            d_radio->changed.notify_all();
            if (!is_lost)
                return taken;
            if (d_place.position == loss.end)
                return fail(metadata, rx_metadata_t::ERROR_CODE_OVERFLOW);
        }
    }

private:
    struct cursor {
        std::int64_t start = 0, position = 0;
        std::int64_t tick() const { return start + position; }
    };

    static std::size_t fail(rx_metadata_t& metadata, rx_metadata_t::error_code_t code)
    {
        metadata.error_code = code;
        return 0;
    }

    double rate() const { return d_radio->rx[d_format.channels.front()].rate; }
    time_spec_t time_of(std::int64_t tick) const
    {
        return time_spec_t::from_ticks(tick, rate());
    }

    void start(const stream_cmd_t& command)
    {
        if (!command.stream_now && d_radio->plan.late_starts-- > 0)
            d_radio->set_time(command.time_spec + 0.01);
        const time_spec_t now = d_radio->now();
        d_is_late = !command.stream_now && command.time_spec < now;
        if (d_is_late)
            return;
        d_place = { (command.stream_now ? now : command.time_spec).to_ticks(rate()), 0 };
        d_radio->read_time = time_of(d_place.tick());
        d_radio->burst_has_ended = false;
    }

    void stop()
    {
        if (d_radio->read_time && d_place.position > 0)
            d_in_flight = { d_place, d_radio->plan.in_flight };
        d_radio->now();
        d_radio->read_time.reset();
    }

    //! The one under way, or else the next.
    script::span next_overflow() const
    {
        for (const script::span& loss : d_radio->plan.overflows)
            if (loss.end > d_place.position)
                return loss;
        return { INT64_MAX, INT64_MAX };
    }

    //! How many of the next \p count samples can be taken now.
    std::int64_t ready(std::int64_t count) const
    {
        board& radio = *d_radio;
        if (!radio.read_time ||
            (!radio.events.empty() &&
             radio.events.front().time_spec + board::event_delay < *radio.read_time))
            return 0;
        const script::span loss = next_overflow();
        const std::int64_t edge = d_place.position < loss.first ? loss.first : loss.end;
        count = std::min(count, edge - d_place.position);
        if (radio.tx_channel && !radio.burst_has_ended)
            count = std::clamp<std::int64_t>(radio.sent_until - d_place.tick(), 0, count);
        return time_of(d_place.tick() + count) <= radio.now() ? count : 0;
    }

    std::size_t deliver(cursor& place,
                        std::int64_t count,
                        const buffs_type& buffers,
                        rx_metadata_t& metadata) const
    {
        for (std::size_t port = 0; port < get_num_channels(); ++port) {
            auto samples = listen(
                *d_radio, d_format.channels[port], place.start, place.position, count);
            quantize(d_format, samples);
            const auto* parts = reinterpret_cast<const float*>(samples.data());
            if (d_format.cpu_format == "fc32")
                std::copy_n(parts, 2 * count, static_cast<float*>(buffers[port]));
            else
                std::transform(
                    parts,
                    parts + 2 * count,
                    static_cast<std::int16_t*>(buffers[port]),
                    [](float x) { return 32767 * x + std::copysign(0.5F, x); });
        }
        metadata.has_time_spec = true;
        metadata.time_spec = time_of(place.tick());
        place.position += count;
        return count;
    }

    const std::shared_ptr<board> d_radio;
    const uhd::stream_args_t d_format;
    cursor d_place;
    bool d_is_late = false;
    //! A read that does not wait misses these.
    struct {
        cursor place;
        std::int64_t count = 0;
    } d_in_flight;
};

} // namespace

uhd::rx_streamer::sptr make_receiver(std::shared_ptr<board> radio,
                                     const uhd::stream_args_t& format)
{
    if (format.cpu_format != "fc32" && format.cpu_format != "sc16")
        throw uhd::not_implemented_error("only fc32 and sc16 can be received");
    return std::make_shared<receiver>(std::move(radio), format);
}

} // namespace b210
