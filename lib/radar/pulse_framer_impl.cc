// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/channels.h"
#include "radar/framer_base.h"
#include "radar/row_cutting.h"
#include "runtime/topology.h"
#include <gnuradio/gpudsp/pulse_framer.h>

namespace gr::gpudsp {

static stream_format format_of(int samples, int pulses, int period, int channels)
{
    const std::size_t row_bytes = item_bytes<gr_complex>("samples", samples);
    require(period >= samples,
            "period",
            period,
            fmt::format("be 0, or at least samples, {}", samples));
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
        const pmt::pmt_t port = pmt::intern("start_time");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) {
            if (const auto time = runtime::radio_time::from(message))
                keep_start_time(*time);
            else
                d_logger->warn(
                    "ignored a start_time that has not the form of an rx_time");
        });
        // The block ends with its stream, and not when the sender of messages does.
        set_msg_handler(pmt::intern("system"), [](const pmt::pmt_t&) {});
    }

    void set_start_time(std::int64_t seconds, double fraction) override
    {
        require(seconds >= 0, "seconds", seconds, "be 0 or more");
        require(
            fraction >= 0 && fraction < 1, "fraction", fraction, "be from 0 to under 1");
        keep_start_time({ static_cast<std::uint64_t>(seconds), fraction });
    }

    void set_start(std::int64_t start) override
    {
        require(start >= 0 && start <= std::int64_t{ 1 } << 60,
                "start",
                start,
                "be from 0 to 2^60");
        d_start = start;
    }

    void enqueue(const chunk& chunk) override
    {
        for (std::size_t port = 0; port < format().inputs.size(); ++port)
            run_job(row_cutting_job{ chunk.input<gr_complex>(port),
                                     chunk.output<gr_complex>(port),
                                     output_size(chunk.items),
                                     static_cast<std::size_t>(d_shape.samples),
                                     static_cast<std::size_t>(d_shape.period) },
                    chunk.stream);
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
        if (const auto time = take_start_time()) {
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

    void keep_start_time(const runtime::radio_time& time)
    {
        const std::lock_guard lock(d_start_time_mutex);
        d_start_time = time;
    }

    std::optional<runtime::radio_time> take_start_time()
    {
        const std::lock_guard lock(d_start_time_mutex);
        return std::exchange(d_start_time, std::nullopt);
    }

    std::atomic<std::int64_t> d_start{ 0 };
    std::mutex d_start_time_mutex;
    std::optional<runtime::radio_time> d_start_time;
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
    return gnuradio::make_block_sptr<pulse_framer_impl>(samples,
                                                        pulses,
                                                        samp_rate,
                                                        period == 0 ? samples : period,
                                                        start,
                                                        device,
                                                        channels);
}

} // namespace gr::gpudsp
