// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/cfar_detector.h"
#include "detect/detection_message.h"
#include "detect/sample_span.h"
#include "detect/spectrum_scale.h"
#include <gnuradio/gpudsp/cfar_2d.h>

namespace gr::gpudsp {

class cfar_2d_impl final : public cfar_2d
{
public:
    cfar_2d_impl(const cfar_2d_settings& settings, const std::string& device)
        : cfar_2d("gpudsp_cfar_2d", cfar_detector::format_of(settings), device),
          d_detector(compute_device(), settings),
          d_cols(settings.cols),
          d_follows_average(settings.rule.looks == 0)
    {
        message_port_register_out(d_port);
        d_detector.measure_peaks();
    }

    double factor() const override { return d_detector.full_factor(); }
    double pfa() const override { return d_detector.rule().pfa; }
    void set_threshold(double pfa, double factor) override
    {
        d_detector.set_threshold(pfa, factor);
    }

    void set_max_detections(int count) override
    {
        d_max = require_range("max_detections", count, 0, max_cells);
    }
    int max_detections() const override { return d_max; }

    void enqueue(const chunk& chunk) override { d_detector.enqueue(chunk); }

private:
    void begin_stream(bool resumed) override
    {
        d_detector.set_listing(!pmt::is_null(message_subscribers(d_port)));
        d_last_tag = pmt::make_dict();
        if (!resumed) {
            d_frame = 0;
            follow_average(1);
        }
    }

    std::size_t begin_call(std::size_t items) override
    {
        // A call has one threshold, so a tag with another `average` begins a new call.
        for (const tag_t& tag : frame_tags()) {
            const int average =
                d_follows_average ? spectrum_scale::average_in(tag.value).value_or(1) : 1;
            if (tag.offset == nitems_read(0))
                follow_average(average);
            else if (average != d_average)
                items = std::min<std::size_t>(items, tag.offset - nitems_read(0));
        }
        d_detector.refresh();
        return d_detector.fit_to_list(items);
    }

    void follow_average(int average)
    {
        if (average != d_average)
            d_detector.set_looks(average);
        d_average = average;
    }

    void end_call() override
    {
        d_detector.warn_if_negative(*d_logger);
        if (d_detector.is_listing())
            report(d_max);
    }

    void report(std::size_t max_hits)
    {
        const ranked_hits& found = d_detector.take_hits(max_hits);
        if (max_hits > 0)
            warn_of_crowding(found.crowded_frames, max_hits);
        auto tag = frame_tags().begin();
        std::uint64_t first_row = nitems_read(0);
        const detection* hits = found.hits.data();
        for (const unsigned count : found.counts) {
            for (; tag != frame_tags().end() && tag->offset == first_row; ++tag) {
                d_last_tag =
                    runtime::is_proper_dict(tag->value) ? tag->value : pmt::make_dict();
                d_last_tag_row = first_row;
                if (const auto number =
                        runtime::number(runtime::field(d_last_tag, "frame")))
                    d_frame = static_cast<long>(*number);
            }

            const std::size_t kept = std::min<std::size_t>(count, max_hits);
            if (count > 0 || format().step > 1)
                message_port_pub(d_port, filled(tag_of(first_row), count, hits, kept));
            hits += kept;
            first_row += format().step;
            ++d_frame;
        }
    }

    // At the first such frame, and each time that their number has doubled.
    void warn_of_crowding(int frames, std::size_t max_hits)
    {
        d_crowded += frames;
        if (d_crowded <= 2 * d_crowded_when_warned)
            return;
        d_logger->warn("{} of the frames so far had more than max_detections, {}, peaks; "
                       "the rest are left out",
                       d_crowded,
                       max_hits);
        d_crowded_when_warned = d_crowded;
    }

    // An untagged frame keeps the previous axes. A spectrum's rows give the time.
    pmt::pmt_t tag_of(std::uint64_t first_row) const
    {
        using namespace runtime;
        if (first_row == d_last_tag_row || pmt::is_null(d_last_tag))
            return d_last_tag;
        pmt::pmt_t carried = pmt::make_dict();
        for (const char* key : { "average", "row_samples", "row_axis", "col_axis" })
            if (!pmt::is_null(field(d_last_tag, key)))
                set_field(carried, key, field(d_last_tag, key));

        const spectrum_scale scale(d_last_tag, d_cols);
        const std::uint64_t rows = first_row - d_last_tag_row;
        if (scale.average)
            set_field(carried,
                      "sample_start",
                      pmt::from_uint64(scale.sample_start + rows * scale.row_samples));
        if (scale.average && scale.time)
            set_field(
                carried,
                "rx_time",
                (*scale.time + static_cast<double>(rows) * scale.row_seconds).to_pmt());
        return carried;
    }

    pmt::pmt_t filled(pmt::pmt_t message,
                      unsigned count,
                      const detection* hits,
                      std::size_t kept) const
    {
        using runtime::set_field;
        if (const spectrum_scale scale(message, d_cols); scale.average)
            set_sample_span(message,
                            scale.sample_start,
                            format().step * scale.row_samples,
                            static_cast<double>(scale.row_samples) / scale.row_seconds);
        set_field(message, "frame", pmt::from_long(d_frame));
        set_field(message, "count", pmt::from_long(count));
        set_detections(message, hits, kept);
        return message;
    }

    const pmt::pmt_t d_port = pmt::intern("detections");
    cfar_detector d_detector;
    const int d_cols;
    const bool d_follows_average; //!< The user has given no `looks`.
    int d_average = 1;
    pmt::pmt_t d_last_tag;
    std::uint64_t d_last_tag_row = 0;
    long d_frame = 0; //!< The next one's number, unless its tag has one.
    std::int64_t d_crowded = 0, d_crowded_when_warned = 0; //!< In frames.
    std::atomic<int> d_max{ 4096 };
};

cfar_2d::sptr cfar_2d::make(const cfar_2d_settings& settings, const std::string& device)
{
    return gnuradio::make_block_sptr<cfar_2d_impl>(settings, device);
}

} // namespace gr::gpudsp
