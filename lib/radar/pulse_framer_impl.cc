// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/channels.h"
#include "detect/sample_span.h"
#include "radar/pulse_grid.h"
#include "radar/row_cutting.h"
#include "runtime/frame_cutter.h"
#include "runtime/topology.h"
#include <gnuradio/gpudsp/pulse_framer.h>
#include <map>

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

class pulse_framer_impl final : public pulse_framer
{
public:
    pulse_framer_impl(int samples,
                      int pulses,
                      double samp_rate,
                      int period,
                      std::int64_t start,
                      const std::string& device,
                      int channels)
        : pulse_framer("gpudsp_pulse_framer",
                       format_of(samples, pulses, period, channels),
                       device),
          d_shape{ samples, period, pulses },
          d_samp_rate(require_positive("samp_rate", samp_rate))
    {
        set_start(start);
        runtime::peer::of(*this)->before_restart = [this] {
            d_unlock_loss = runtime::unlock_loss::before(*this);
        };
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

    std::uint64_t lost_frames() const override { return d_lost_frames; }

    // A chunk starts with a frame, and may end without the gap after its last row.
    std::size_t output_size(std::size_t items) const override
    {
        return round_down(items + d_shape.period - d_shape.samples, format().step) /
               d_shape.period;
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
        d_doubts_time = resumed && d_grid;
        if (d_doubts_time)
            return d_grid->resume(d_unlock_loss);
        d_grid_start = d_start;
        d_grid =
            std::make_unique<pulse_grid>(d_shape, d_samp_rate, d_grid_start, *d_logger);
        d_lost_frames = 0;
        d_held.clear();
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
        get_tags_in_window(d_tags, 0, 0, items);
        const pulse_grid::segment taken = d_grid->take(items, d_tags);
        d_lost_frames = d_grid->lost_frames();
        d_has_frames = taken.frames > 0;
        if (!d_has_frames)
            discard_call();
        tag_frames(taken);
        if (tag_propagation_policy() == TPP_CUSTOM)
            move_tags(taken.items);
        return taken.items;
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

    bool forward_tag(tag_t& /*tag*/, int /*input*/, int /*output*/) override
    {
        return false; // move_tags() has done it.
    }

    void tag_outputs(std::uint64_t row,
                     const pmt::pmt_t& key,
                     const pmt::pmt_t& value,
                     const pmt::pmt_t& source)
    {
        for (unsigned port = 0; port < format().outputs.size(); ++port)
            add_item_tag(port, row, key, value, source);
    }

    void tag_frames(pulse_grid::segment taken)
    {
        auto tag = d_tags.begin();
        for (std::int64_t n = 0; n < taken.frames; ++n) {
            const std::uint64_t first = nitems_read(0) + n * d_shape.frame();
            for (; tag != d_tags.end() && tag->offset <= first; ++tag)
                if (tag->offset > nitems_read(0))
                    taken.clock.note(*tag);
            pmt::pmt_t value = pmt::make_dict();
            runtime::set_field(value, "frame", pmt::from_long(taken.first_frame + n));
            runtime::set_field(value, "rx_time", taken.clock.time_at(first).to_pmt());
            set_sample_span(value,
                            items_before_unlock() + first,
                            d_shape.frame() - d_shape.period + d_shape.samples,
                            d_samp_rate);
            tag_outputs(nitems_written(0) + n * d_shape.pulses,
                        runtime::frame_key(),
                        value,
                        alias_pmt());
        }
    }

    // A tag moves to its pulse's row. Rate and frequency tags survive dropped samples.
    void move_tags(std::size_t items)
    {
        const std::uint64_t first = nitems_read(0), first_row = nitems_written(0);
        if (d_has_frames) {
            for (const auto& [key, tag] : d_held)
                tag_outputs(first_row, tag.key, tag.value, tag.srcid);
            d_held.clear();
        }
        for (const tag_t& tag : d_tags) {
            const std::string key =
                pmt::is_symbol(tag.key) ? pmt::symbol_to_string(tag.key) : "";
            if (tag.offset >= first + items || key == "rx_time" || key == "frame")
                continue;
            tag_t moved = tag;
            moved.offset = first_row + (tag.offset - first) / d_shape.period;
            if (const auto rate = runtime::number(tag.value); rate && key == "rx_rate")
                moved.value = pmt::from_double(*rate / d_shape.period);
            if (d_has_frames)
                tag_outputs(moved.offset, moved.key, moved.value, moved.srcid);
            else if (key == "rx_rate" || key == "rx_freq")
                d_held.insert_or_assign(key, moved);
        }
    }

    const pulse_grid::shape d_shape;
    const double d_samp_rate;
    std::atomic<std::int64_t> d_start{ 0 };
    std::atomic<std::uint64_t> d_lost_frames{ 0 };
    std::mutex d_start_time_mutex;
    std::optional<runtime::radio_time> d_start_time;
    runtime::unlock_loss d_unlock_loss;
    bool d_doubts_time = false;
    std::int64_t d_grid_start = 0;
    std::unique_ptr<pulse_grid> d_grid;
    bool d_has_frames = false;
    std::vector<tag_t> d_tags;
    std::map<std::string, tag_t> d_held;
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
