// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/rearrange.h"
#include "detect/channels.h"
#include "radar/framer_base.h"
#include "runtime/handover.h"
#include "runtime/message_base.h"
#include "runtime/topology.h"
#include <gnuradio/gpudsp/pulse_framer.h>

namespace gr::gpudsp {

static stream_format format_of(int samples, int pulses, int period, int channels)
{
    const std::size_t row_bytes = item_bytes<gr_complex>("samples", samples);
    if (period < samples)
        refuse("period", period, fmt::format("be 0, or at least samples, {}", samples));
    auto format = stream_format::decimating(sizeof(gr_complex), row_bytes, period);
    format.step =
        require_frame("pulses", pulses, period > samples ? "period" : "samples", period);
    format.takes_tail = true;
    format.inputs.resize(require_channels(channels), sizeof(gr_complex));
    format.outputs.resize(channels, row_bytes);
    return format;
}

class pulse_framer_impl final : public framer_base<pulse_framer>
{
public:
    pulse_framer_impl(int samples,
                      int pulses,
                      double samp_rate,
                      int period,
                      std::int64_t start,
                      const std::string& device,
                      int channels)
        : framer_base("gpudsp_pulse_framer",
                      format_of(samples, pulses, period, channels),
                      device,
                      { samples, period, pulses },
                      samp_rate)
    {
        set_start(start);
        runtime::on_message(*this, d_logger, "start_time", [this](const auto& message) {
            const auto time = runtime::radio_time::from(message);
            if (!time)
                throw std::invalid_argument("it has not the form of an rx_time");
            d_start_time.set(time);
        });
        // The block ends with its stream, and not when the sender of messages does.
        set_msg_handler(pmt::intern("system"), [](const pmt::pmt_t&) {});
    }

    void set_start_time(std::int64_t seconds, double fraction) override
    {
        require(seconds >= 0, "seconds", seconds, "be 0 or more");
        require(
            fraction >= 0 && fraction < 1, "fraction", fraction, "be from 0 to under 1");
        d_start_time.set({ { static_cast<std::uint64_t>(seconds), fraction } });
    }

    void set_start(std::int64_t start) override
    {
        d_start = require_within("start", start, 0, 1e18);
    }

    void enqueue(const chunk& chunk) override
    {
        const int period = d_shape.period, samples = d_shape.samples;
        for (std::size_t port = 0; port < format().inputs.size(); ++port) {
            const row_copy copy{
                chunk.input<iq>(port), chunk.output<iq>(port), period, samples
            };
            for_each(copy, output_size(chunk.items), samples, chunk.stream);
        }
    }

private:
    void begin_stream(bool resumed) override
    {
        d_grid_start = resumed && d_grid ? d_grid_start : d_start.load();
        d_doubts_time = begin_grid(resumed, d_grid_start);
    }

    std::size_t begin_call(std::size_t items) override
    {
        if (const std::int64_t start = d_start; start != d_grid_start)
            d_grid->move_to(d_grid_start = start);
        if (const auto time = d_start_time.set({})) {
            d_grid->count_from(*time);
            d_doubts_time = true;
        }
        // A packet left in flight by a stop takes a USRP's first tag, and the new stream
        // follows it with none.
        if (std::exchange(d_doubts_time, false) && runtime::request_time_tag(*this))
            d_grid->await_time(items);
        items = framer_base::begin_call(items);
        if (!d_has_frames)
            discard_call();
        return items;
    }

    std::atomic<std::int64_t> d_start{ 0 };
    runtime::setting<std::optional<runtime::radio_time>> d_start_time;
    bool d_doubts_time = false;
    std::int64_t d_grid_start = 0;
};

auto pulse_framer::make(int samples,
                        int pulses,
                        double samp_rate,
                        int period,
                        std::int64_t start,
                        const std::string& device,
                        int channels) -> sptr
{
    period = period == 0 ? samples : period;
    return gnuradio::make_block_sptr<pulse_framer_impl>(
        samples, pulses, samp_rate, period, start, device, channels);
}

} // namespace gr::gpudsp
