// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/cfar_base.h"
#include "detect/detection_message.h"
#include "detect/spectrum_scale.h"
#include "runtime/frame_cutter.h"
#include "runtime/stream_operation.h"
#include <gnuradio/gpudsp/cfar_2d.h>
#include <gnuradio/io_signature.h>

namespace gr::gpudsp {

class cfar_2d_impl final : public cfar_base<cfar_2d, cfar_detector>
{
public:
    cfar_2d_impl(const cfar_2d_settings& settings,
                 int row_bytes,
                 const std::string& device)
        : sync_block("gpudsp_cfar_2d",
                     io_signature::make(1, 1, row_bytes),
                     io_signature::make(0, 2, row_bytes)),
          cfar_base(settings, device),
          d_cutter(settings.rows, "comes out as zeros")
    {
    }

    void set_max_detections(int count) override
    {
        d_max = require_range("max_detections", count, 0, max_cells);
    }
    int max_detections() const override { return d_max; }

private:
    void begin_stream(bool resumes) override
    {
        d_cutter.restart(resumes);
        d_last_tag = pmt::make_dict();
        d_frame = resumes ? d_frame : 0;
    }

    std::size_t cut_call(std::size_t items) override
    {
        get_tags_in_window(d_tags, 0, 0, items, runtime::frame_cutter::key());
        return d_cutter.cut(nitems_read(0), items, d_tags, *d_logger);
    }

    std::size_t max_reported() override { return d_max_in_call = d_max; }

    void report(const ranked_hits& found) override
    {
        auto tag = d_tags.begin();
        std::uint64_t first_row = nitems_read(0);
        const detection* hits = found.hits.data();
        for (const unsigned count : found.counts) {
            for (; tag != d_tags.end() && tag->offset == first_row; ++tag) {
                d_last_tag =
                    runtime::is_proper_dict(tag->value) ? tag->value : pmt::make_dict();
                d_last_tag_row = first_row;
                if (const auto number =
                        runtime::number(runtime::field(d_last_tag, "frame")))
                    d_frame = static_cast<long>(*number);
            }

            const std::size_t kept = std::min<std::size_t>(count, d_max_in_call);
            if (count > 0 || format().step > 1)
                publish(filled(tag_of(first_row), count, hits, kept));
            hits += kept;
            first_row += format().step;
            ++d_frame;
        }
    }

    // A frame without a tag keeps the last one's axes, and a spectrum's rows tell the
    // time.
    pmt::pmt_t tag_of(std::uint64_t first_row) const
    {
        using namespace runtime;
        if (first_row == d_last_tag_row || pmt::is_null(d_last_tag))
            return d_last_tag;
        pmt::pmt_t carried = pmt::make_dict();
        for (const char* key : { "average", "row_axis", "col_axis" })
            if (!pmt::is_null(field(d_last_tag, key)))
                set_field(carried, key, field(d_last_tag, key));

        const spectrum_scale scale(d_last_tag,
                                   static_cast<int>(format().inputs[0] / sizeof(float)));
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
        set_field(message, "frame", pmt::from_long(d_frame));
        set_field(message, "count", pmt::from_long(count));
        set_field(message,
                  "row",
                  pmt::init_s32vector(
                      kept, column_of<std::int32_t>(hits, kept, &detection::row)));
        set_field(message,
                  "col",
                  pmt::init_s32vector(
                      kept, column_of<std::int32_t>(hits, kept, &detection::col)));
        set_floats(message, "power", hits, kept, &detection::power);
        set_floats(message, "noise", hits, kept, &detection::noise);
        set_field(message,
                  "peak",
                  pmt::init_u8vector(
                      kept, column_of<std::uint8_t>(hits, kept, &detection::peak)));
        set_floats(message, "row_frac", hits, kept, &detection::row_frac);
        set_floats(message, "col_frac", hits, kept, &detection::col_frac);
        return message;
    }

    runtime::frame_cutter d_cutter;
    std::vector<tag_t> d_tags;
    pmt::pmt_t d_last_tag;
    std::uint64_t d_last_tag_row = 0;
    long d_frame = 0; //!< The next one's number, unless its tag has one.
    std::atomic<int> d_max{ 4096 };
    std::size_t d_max_in_call = 0;
};

cfar_2d::sptr cfar_2d::make(const cfar_2d_settings& settings, const std::string& device)
{
    const int row_bytes =
        cfar_geometry::of(settings).cols.size * static_cast<int>(sizeof(float));
    return gnuradio::make_block_sptr<cfar_2d_impl>(settings, row_bytes, device);
}

} // namespace gr::gpudsp
