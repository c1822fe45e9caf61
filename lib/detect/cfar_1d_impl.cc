// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/cfar_detector.h"
#include "detect/cfar_factor.h"
#include "runtime/radio_tags.h"
#include <gnuradio/gpudsp/cfar_1d.h>

namespace gr::gpudsp {

static stream_format format_of(int window)
{
    stream_format format{ { sizeof(float) }, { sizeof(float), sizeof(float) } };
    format.optional_outputs = true;
    format.efficient_items = std::size_t{ 4 } * window;
    return format;
}

//! Each segment is evaluated as a frame of one row, with the earlier inputs that its
//! windows need, so the output lags the input by train + guard.
class cfar_1d_impl final : public cfar_1d
{
public:
    cfar_1d_impl(const cfar_2d_settings& settings, const std::string& device)
        : cfar_1d("gpudsp_cfar_1d", format_of(settings.cols), device),
          d_delay(settings.cols / 2),
          d_segment(compute_device().is_host() ? 1 << 16 : 1 << 20),
          d_detector(compute_device(), settings, d_segment),
          d_row(compute_device(), settings.cols + d_segment),
          d_spare(compute_device(), d_row.size())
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

    void enqueue(const chunk& chunk) override
    {
        for (std::size_t done = 0; done < chunk.items; done += d_segment)
            judge(chunk, done, std::min<std::size_t>(d_segment, chunk.items - done));
    }

private:
    //! A job for the results of the row's \p count columns from \p first on.
    cfar_job job_for(int first, int count) const
    {
        cfar_job job = d_detector.make_job();
        job.geometry.cols.size = d_size;
        job.in = d_row.data();
        job.first_col = first;
        job.out_cols = count;
        return job;
    }

    void judge(const chunk& chunk, std::size_t first, int count)
    {
        dev::stream& stream = chunk.stream;
        const int kept = std::exchange(d_size, d_size + count);
        stream.copy(
            d_row.data() + kept, chunk.input<float>() + first, sizeof(float) * count);

        // The row's left edge is within reach only where it is the start of the stream.
        const int blanks = std::clamp(d_delay - kept, 0, count);
        const auto after_blanks = [&](int port) {
            float* out = chunk.output<float>(port);
            if (out && blanks > 0)
                stream.zero(out + first, sizeof(float) * blanks);
            return out ? out + first + blanks : nullptr;
        };
        cfar_job job = job_for(kept + blanks - d_delay, count - blanks);
        job.verdict = after_blanks(0);
        job.threshold = after_blanks(1);
        if (job.out_cols > 0)
            d_detector.run(job, stream);

        const float* end = d_row.data() + d_size;
        d_size = std::min(d_size, 2 * d_delay + 1);
        stream.copy(d_spare.data(), end - d_size, sizeof(float) * d_size);
        std::swap(d_row, d_spare);
    }

    void begin_stream(bool resumed) override
    {
        d_detector.set_listing(!pmt::is_null(message_subscribers(d_port)));
        d_size = 0;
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
        const int count = std::min(d_size, d_delay);
        if (!d_detector.is_listing() || count == 0)
            return;
        cfar_job job = job_for(d_size - count, count);

        // In a stream shorter than a window, windows shrink on both sides at once.
        dev::array<float> factors;
        if (job.factors && d_size < 2 * d_delay + 1) {
            cfar_rule solved = d_detector.rule();
            solved.factor = 0;
            factors = { compute_device(), cfar_factors(job.geometry, solved).by_kind };
            job.factors = factors.data();
        }
        const auto stream = compute_device().make_stream();
        d_detector.run(job, *stream);
        stream->synchronize();
        report(d_delay);
    }

    //! Sends the detections among the next \p outputs positions.
    void report(std::size_t outputs)
    {
        auto hits = d_detector.take_hits(std::numeric_limits<int>::max()).hits;
        std::sort(hits.begin(), hits.end(), [](const auto& a, const auto& b) {
            return a.col < b.col;
        });

        // Tags are delayed, so they and the results count in output positions.
        get_tags_in_window(d_tags, 0, 0, outputs);
        const std::uint64_t first = std::max<std::uint64_t>(nitems_read(0), d_delay);
        auto tag = d_tags.begin();
        std::vector<double> offsets, delays;
        std::vector<float> powers, noises;
        std::optional<runtime::radio_time> start;
        for (const detection& hit : hits) {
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
        if (hits.empty())
            return;

        pmt::pmt_t message = pmt::make_dict();
        runtime::set_field(message, "offset", runtime::to_pmt(offsets));
        runtime::set_field(message, "power", runtime::to_pmt(powers));
        runtime::set_field(message, "noise", runtime::to_pmt(noises));
        if (d_clock.rate > 0)
            runtime::set_sample_span(message,
                                     static_cast<std::uint64_t>(offsets.front()),
                                     hits.back().col - hits.front().col + 1,
                                     d_clock.rate);
        if (start) {
            runtime::set_field(message, "rx_time", start->to_pmt());
            runtime::set_field(message, "time_offset", runtime::to_pmt(delays));
        }
        message_port_pub(d_port, message);
    }

    const pmt::pmt_t d_port = pmt::intern("detections");
    const int d_delay, d_segment;
    cfar_detector d_detector;
    dev::array<float> d_row, d_spare; //!< Two, since a copy must not overlap itself.
    int d_size = 0; //!< Between segments, the earlier inputs in the row.
    std::size_t d_call_size = 0;
    runtime::stream_clock d_clock;
    std::vector<tag_t> d_tags;
};

cfar_1d::sptr
cfar_1d::make(int train, int guard, const cfar_rule& rule, const std::string& device)
{
    require_range("train", train, 1, max_cfar_cells_per_side);
    require_range("guard", guard, 0, max_cfar_cells_per_side);
    // The frame that stands for the stream is wide enough for every kind of window.
    const cfar_2d_settings settings{
        1, 2 * (train + guard) + 1, {}, { train, guard }, cfar_window::cross, rule
    };
    return gnuradio::make_block_sptr<cfar_1d_impl>(settings, device);
}

} // namespace gr::gpudsp
