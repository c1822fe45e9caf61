// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/pulse_grid.h"
#include "radar/row_cutting.h"
#include "runtime/frame_cutter.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/pulse_framer.h>
#include <map>

namespace gr::gpudsp {

class pulse_framer_impl final : public runtime::operation_block<pulse_framer, row_cutting>
{
public:
    pulse_framer_impl(std::unique_ptr<row_cutting> op,
                      const pulse_grid::shape& shape,
                      double samp_rate)
        : block("gpudsp_pulse_framer", inputs_of(*op), outputs_of(*op)),
          operation_block(std::move(op)),
          d_shape(shape),
          d_samp_rate(require_positive("samp_rate", samp_rate))
    {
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

private:
    void restart(bool resumes) override
    {
        if (resumes && d_grid)
            return d_grid->resume();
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
        get_tags_in_window(d_tags, 0, 0, items);
        const pulse_grid::stretch taken = d_grid->take(items, d_tags);
        d_lost_frames = d_grid->lost_frames();
        d_has_frames = taken.frames > 0;
        tag_frames(taken);
        if (tag_propagation_policy() == TPP_CUSTOM)
            move_tags(taken.items);
        return taken.items;
    }

    void end_stream() override
    {
        get_tags_in_range(
            d_tags, 0, nitems_read(0), std::numeric_limits<std::int64_t>::max());
        d_grid->preview(d_tags);
    }

    bool drops(std::size_t /*items*/) const override { return !d_has_frames; }
    bool passes(const tag_t& /*tag*/, int /*input*/, int /*output*/) const override
    {
        return false;
    }

    void tag_frames(pulse_grid::stretch taken)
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
            add_item_tag(0,
                         nitems_written(0) + n * d_shape.pulses,
                         runtime::frame_cutter::key(),
                         value,
                         alias_pmt());
        }
    }

    // A tag goes to the row of its pulse. The radio's rate and tuning outlast dropped
    // samples.
    void move_tags(std::size_t items)
    {
        const std::uint64_t first = nitems_read(0), first_row = nitems_written(0);
        if (d_has_frames) {
            for (const auto& [key, tag] : d_held)
                add_item_tag(0, first_row, tag.key, tag.value, tag.srcid);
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
                add_item_tag(0, moved);
            else if (key == "rx_rate" || key == "rx_freq")
                d_held.insert_or_assign(key, moved);
        }
    }

    const pulse_grid::shape d_shape;
    const double d_samp_rate;
    std::atomic<std::int64_t> d_start{ 0 };
    std::atomic<std::uint64_t> d_lost_frames{ 0 };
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
                        const std::string& device) -> sptr
{
    period = period == 0 ? samples : period;
    auto block = gnuradio::make_block_sptr<pulse_framer_impl>(
        std::make_unique<row_cutting>(dev::select(device), samples, pulses, period),
        pulse_grid::shape{ samples, period, pulses },
        samp_rate);
    block->set_start(start);
    return block;
}

} // namespace gr::gpudsp
