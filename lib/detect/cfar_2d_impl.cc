// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/rearrange.h"
#include "detect/cfar_detector.h"
#include "detect/channels.h"
#include "detect/detection_message.h"
#include "detect/spectrum_scale.h"
#include <gnuradio/gpudsp/cfar_2d.h>

namespace gr::gpudsp {

// A call keeps about this many of the channels' values, or one frame's.
static constexpr std::size_t kept_values = 1 << 21;

static stream_format format_of(const cfar_2d_settings& settings, int channels)
{
    stream_format format = cfar_detector::format_of(settings);
    if (require_channels(channels) > 1) {
        require_frame(
            "channels", channels, "the cells of a frame", settings.rows * settings.cols);
        format.inputs.push_back(
            item_bytes<gr_complex>("channels times cols", channels * settings.cols));
    }
    return format;
}

//! A range-Doppler block's `looks`, or power_spectrum's `average`.
static int looks_in(const pmt::pmt_t& tag)
{
    const auto looks = runtime::number(runtime::field(tag, "looks"));
    return looks >= 1 && looks <= max_looks ? static_cast<int>(*looks)
                                            : spectrum_scale::average_in(tag).value_or(1);
}

class cfar_2d_impl final : public cfar_2d
{
public:
    cfar_2d_impl(const cfar_2d_settings& settings,
                 const std::string& device,
                 int channels)
        : cfar_2d("gpudsp_cfar_2d", format_of(settings, channels), device),
          d_detector(compute_device(), settings),
          d_cols(settings.cols),
          d_channels(channels),
          d_follows_tags(settings.rule.looks == 0)
    {
        message_port_register_out(d_port);
        d_detector.measure_peaks();
        if (channels > 1)
            d_values = { compute_device(), max_kept_rows() * d_channels * d_cols };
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

    void enqueue(const chunk& chunk) override
    {
        d_detector.enqueue(chunk);
        if (d_channels > 1) {
            const std::size_t count = chunk.items * d_channels * d_cols;
            chunk.stream.copy(d_values.data() + d_kept, chunk.in[1], count * sizeof(iq));
            d_kept += count;
        }
    }

private:
    std::size_t max_kept_rows() const
    {
        return format().whole_steps(kept_values / d_channels / d_cols);
    }

    // The tags of input 1 repeat those of input 0.
    bool forward_tag(tag_t& /*tag*/, int input, int /*output*/) override
    {
        return input == 0;
    }

    void begin_stream(bool resumed) override
    {
        d_detector.set_listing(!pmt::is_null(message_subscribers(d_port)));
        d_last_tag = pmt::make_dict();
        if (!resumed) {
            d_frame = 0;
            follow_looks(1);
        }
    }

    std::size_t begin_call(std::size_t items) override
    {
        // A call has one threshold, so a tag with other looks begins a new call.
        for (const tag_t& tag : frame_tags()) {
            const int looks = d_follows_tags ? looks_in(tag.value) : 1;
            if (tag.offset == nitems_read(0))
                follow_looks(looks);
            else if (looks != d_looks)
                items = std::min<std::size_t>(items, tag.offset - nitems_read(0));
        }
        d_detector.refresh();
        d_kept = 0;
        if (d_channels > 1)
            items = std::min(items, max_kept_rows());
        return d_detector.fit_to_list(items);
    }

    void follow_looks(int looks)
    {
        if (looks != d_looks)
            d_detector.set_looks(looks);
        d_looks = looks;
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
            if (count > 0 || format().step > 1) {
                pmt::pmt_t message = filled(tag_of(first_row), count, hits, kept);
                if (d_channels > 1)
                    runtime::set_field(
                        message, "channel_values", values_of(first_row, hits, kept));
                message_port_pub(d_port, message);
            }
            hits += kept;
            first_row += format().step;
            ++d_frame;
        }
    }

    pmt::pmt_t
    values_of(std::uint64_t first_row, const detection* hits, std::size_t count)
    {
        const std::size_t top = first_row - nitems_read(0);
        std::vector<unsigned> places;
        for (const detection* hit = hits; hit != hits + count; ++hit)
            for (int channel = 0; channel < d_channels; ++channel)
                places.push_back(((top + hit->row) * d_channels + channel) * d_cols +
                                 hit->col);
        std::vector<gr_complex> values(places.size());
        if (places.size() > d_places.size()) {
            d_places = { compute_device(), 2 * places.size() };
            d_listed = { compute_device(), 2 * places.size() };
        }
        if (count > 0) {
            d_stream->upload(
                d_places.data(), places.data(), places.size() * sizeof(unsigned));
            const gather<iq> step{ d_values.data(), d_places.data(), d_listed.data() };
            for_each(step, 1, places.size(), *d_stream);
            d_stream->download(
                values.data(), d_listed.data(), values.size() * sizeof(iq));
            d_stream->synchronize();
        }
        return pmt::init_c32vector(places.size(), values.data());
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
        copy_fields(carried,
                    d_last_tag,
                    { "average", "looks", "row_samples", "row_axis", "col_axis" });

        const auto scale =
            spectrum_scale(d_last_tag, d_cols)
                .after(static_cast<std::int64_t>(first_row - d_last_tag_row));
        if (scale.average)
            set_field(carried, "sample_start", pmt::from_uint64(scale.sample_start));
        if (scale.average && scale.time)
            set_field(carried, "rx_time", scale.time->to_pmt());
        return carried;
    }

    pmt::pmt_t filled(pmt::pmt_t message,
                      unsigned count,
                      const detection* hits,
                      std::size_t kept) const
    {
        using runtime::set_field;
        if (const spectrum_scale scale(message, d_cols); scale.average)
            runtime::set_sample_span(message,
                                     scale.sample_start,
                                     format().step * scale.row_samples,
                                     static_cast<double>(scale.row_samples) /
                                         scale.row_seconds);
        set_field(message, "frame", pmt::from_long(d_frame));
        set_field(message, "count", pmt::from_long(count));
        set_detections(message, hits, kept);
        return message;
    }

    const pmt::pmt_t d_port = pmt::intern("detections");
    cfar_detector d_detector;
    const int d_cols, d_channels;
    const bool d_follows_tags; //!< The user has given no `looks`.
    int d_looks = 1;
    pmt::pmt_t d_last_tag;
    std::uint64_t d_last_tag_row = 0;
    long d_frame = 0; //!< The next one's number, unless its tag has one.
    std::int64_t d_crowded = 0, d_crowded_when_warned = 0; //!< In frames.
    std::atomic<int> d_max{ 4096 };

    // A call's values of several channels stay on the device. Only listed ones leave it.
    dev::array<iq> d_values, d_listed;
    dev::array<unsigned> d_places;
    std::size_t d_kept = 0;
    const std::unique_ptr<dev::stream> d_stream = compute_device().make_stream();
};

cfar_2d::sptr
cfar_2d::make(const cfar_2d_settings& settings, const std::string& device, int channels)
{
    return gnuradio::make_block_sptr<cfar_2d_impl>(settings, device, channels);
}

} // namespace gr::gpudsp
