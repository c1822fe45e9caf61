// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_base.h"
#include "runtime/frame_cutter.h"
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
          d_cutter(settings.rows)
    {
    }

private:
    void restart(bool resumes) override
    {
        d_cutter.restart(resumes);
        d_short_frames = 0;
    }

    std::size_t begin_call(std::size_t items) override
    {
        get_tags_in_window(d_tags, 0, 0, items, runtime::frame_cutter::key());
        items = d_cutter.cut(nitems_read(0), items, d_tags);
        if (items < format().step)
            warn_of_short_frame(items);
        return cfar_base::begin_call(items);
    }

    // Ever more rarely, since a wrong `rows` cuts every frame short.
    void warn_of_short_frame(std::size_t rows)
    {
        ++d_short_frames;
        if (d_short_frames == next_power_of_two(d_short_frames))
            d_logger->warn(
                "a frame has only {} of {} rows, and comes out as zeros ({} so far)",
                rows,
                format().step,
                d_short_frames);
    }

    runtime::frame_cutter d_cutter;
    std::vector<tag_t> d_tags;
    std::uint64_t d_short_frames = 0;
};

cfar_2d::sptr cfar_2d::make(const cfar_2d_settings& settings, const std::string& device)
{
    const int row_bytes =
        cfar_geometry::of(settings).cols.size * static_cast<int>(sizeof(float));
    return gnuradio::make_block_sptr<cfar_2d_impl>(settings, row_bytes, device);
}

} // namespace gr::gpudsp
