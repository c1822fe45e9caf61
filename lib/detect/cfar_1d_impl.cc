// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_base.h"
#include "detect/cfar_stream.h"
#include "detect/detection_message.h"
#include "runtime/stream_clock.h"
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/io_signature.h>

namespace gr::gpudsp {

class cfar_1d_impl final : public cfar_base<cfar_1d, cfar_stream>
{
public:
    cfar_1d_impl(const cfar_2d_settings& settings, const std::string& device)
        : sync_block("gpudsp_cfar_1d",
                     io_signature::make(1, 1, sizeof(float)),
                     io_signature::make(0, 2, sizeof(float))),
          cfar_base(settings, device),
          d_delay(settings.col_span.train + settings.col_span.guard)
    {
        declare_sample_delay(d_delay);
    }

private:
    void begin_stream(bool resumes) override
    {
        d_detector.reset();
        d_earlier_items = resumes ? d_earlier_items + d_end : 0;
        d_end = 0;
        d_clock = { resumes ? d_clock.rate : 0, 0, {}, 0 };
    }

    std::size_t cut_call(std::size_t items) override
    {
        d_end = nitems_read(0) + items;
        return items;
    }

    void report(const ranked_hits& found) override
    {
        d_hits = found.hits;
        std::sort(d_hits.begin(), d_hits.end(), [](const auto& a, const auto& b) {
            return a.col < b.col;
        });

        // Tags come delayed, so they and the verdicts count in output positions.
        get_tags_in_range(d_tags, 0, nitems_read(0), d_end);
        const std::uint64_t first = std::max<std::uint64_t>(nitems_read(0), d_delay);
        auto tag = d_tags.begin();
        std::vector<double> offsets, delays;
        std::optional<runtime::radio_time> start;
        for (const detection& hit : d_hits) {
            for (; tag != d_tags.end() && tag->offset <= first + hit.col; ++tag)
                d_clock.note(*tag);
            const auto time = d_clock.time_at(first + hit.col);
            start = start ? start : time;
            offsets.push_back(
                static_cast<double>(d_earlier_items + first + hit.col - d_delay));
            delays.push_back(time ? *time - *start : NAN);
        }
        for (; tag != d_tags.end(); ++tag)
            d_clock.note(*tag);
        if (d_hits.empty())
            return;

        pmt::pmt_t message = pmt::make_dict();
        runtime::set_field(
            message, "offset", pmt::init_f64vector(offsets.size(), offsets));
        set_floats(message, "power", d_hits.data(), d_hits.size(), &detection::power);
        set_floats(message, "noise", d_hits.data(), d_hits.size(), &detection::noise);
        if (start) {
            runtime::set_field(message, "rx_time", start->to_pmt());
            runtime::set_field(
                message, "time_offset", pmt::init_f64vector(delays.size(), delays));
        }
        publish(message);
    }

    const unsigned d_delay;
    std::uint64_t d_earlier_items = 0; //!< Those before unlock() zeroed the counters.
    std::uint64_t d_end = 0;           //!< Of the latest call.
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
