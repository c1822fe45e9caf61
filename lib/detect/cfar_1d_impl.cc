// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_stream.h"
#include "detect/sample_span.h"
#include "runtime/stream_clock.h"
#include <gnuradio/gpudsp/cfar_1d.h>

namespace gr::gpudsp {

class cfar_1d_impl final : public cfar_1d
{
public:
    cfar_1d_impl(const cfar_2d_settings& settings, const std::string& device)
        : cfar_1d("gpudsp_cfar_1d", cfar_stream::format_of(settings), device),
          d_detector(compute_device(), settings),
          d_delay(settings.col_span.train + settings.col_span.guard)
    {
        message_port_register_out(d_port);
        declare_sample_delay(d_delay);
    }

    double factor() const override { return d_detector.full_factor(); }
    double pfa() const override { return d_detector.rule().pfa; }
    void set_threshold(double pfa, double factor) override
    {
        d_detector.set_threshold(pfa, factor);
    }

    void enqueue(const chunk& chunk) override { d_detector.enqueue(chunk); }

private:
    void begin_stream(bool resumed) override
    {
        d_detector.set_listing(!pmt::is_null(message_subscribers(d_port)));
        d_detector.reset();
        d_clock = { resumed ? d_clock.rate : 0, 0, {}, 0 };
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_detector.refresh();
        return d_call_size = d_detector.fit_to_list(items);
    }

    void end_call() override
    {
        d_detector.warn_if_negative(*d_logger);
        if (d_detector.is_listing())
            report(d_call_size);
    }

    // The outputs lag and keep the stream's length, so its tail goes only in a message.
    void end_stream() override
    {
        if (d_detector.is_listing()) {
            d_detector.judge_tail();
            report(d_delay);
        }
    }

    //! Sends the detections among the next \p outputs positions.
    void report(std::size_t outputs)
    {
        d_hits = d_detector.take_hits(std::numeric_limits<int>::max()).hits;
        std::sort(d_hits.begin(), d_hits.end(), [](const auto& a, const auto& b) {
            return a.col < b.col;
        });

        // Tags are delayed, so they and the results count in output positions.
        get_tags_in_window(d_tags, 0, 0, outputs);
        const std::uint64_t first = std::max<std::uint64_t>(nitems_read(0), d_delay);
        auto tag = d_tags.begin();
        std::vector<double> offsets, delays;
        std::vector<float> powers, noises;
        std::optional<runtime::radio_time> start;
        for (const detection& hit : d_hits) {
            for (; tag != d_tags.end() && tag->offset <= first + hit.col; ++tag)
                d_clock.note(*tag);
            const auto time = d_clock.time_at(first + hit.col);
            start = start ? start : time;
            offsets.push_back(
                static_cast<double>(items_before_unlock() + first + hit.col - d_delay));
            powers.push_back(hit.power);
            noises.push_back(hit.noise);
            delays.push_back(time ? *time - *start : NAN);
        }
        for (; tag != d_tags.end(); ++tag)
            d_clock.note(*tag);
        if (d_hits.empty())
            return;

        pmt::pmt_t message = pmt::make_dict();
        runtime::set_field(
            message, "offset", pmt::init_f64vector(offsets.size(), offsets));
        runtime::set_field(message, "power", pmt::init_f32vector(powers.size(), powers));
        runtime::set_field(message, "noise", pmt::init_f32vector(noises.size(), noises));
        if (d_clock.rate > 0)
            set_sample_span(message,
                            static_cast<std::uint64_t>(offsets.front()),
                            d_hits.back().col - d_hits.front().col + 1,
                            d_clock.rate);
        if (start) {
            runtime::set_field(message, "rx_time", start->to_pmt());
            runtime::set_field(
                message, "time_offset", pmt::init_f64vector(delays.size(), delays));
        }
        message_port_pub(d_port, message);
    }

    const pmt::pmt_t d_port = pmt::intern("detections");
    cfar_stream d_detector;
    const unsigned d_delay;
    std::size_t d_call_size = 0;
    runtime::stream_clock d_clock;
    std::vector<detection> d_hits;
    std::vector<tag_t> d_tags;
};

cfar_1d::sptr
cfar_1d::make(int train, int guard, const cfar_rule& rule, const std::string& device)
{
    return gnuradio::make_block_sptr<cfar_1d_impl>(
        cfar_stream::settings_of(train, guard, rule), device);
}

} // namespace gr::gpudsp
