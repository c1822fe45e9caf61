// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "radar/pulse_grid.h"
#include "runtime/dicts.h"
#include "runtime/frame_cutter.h"
#include "runtime/peer.h"
#include <map>

namespace gr::gpudsp {

/*!
 * The base of a block that makes frames of rows from a radio's samples, and tags them. A
 * call holds whole frames, or else samples that give no output.
 */
template <class Interface>
class framer_base : public Interface
{
public:
    std::uint64_t lost_frames() const final { return d_lost_frames; }

    // A chunk starts with a frame, and may end without the gap after its last row.
    std::size_t output_size(std::size_t items) const final
    {
        const std::size_t frames =
            (items + d_shape.period - d_shape.samples) / d_shape.frame();
        return d_has_frames ? frames * d_shape.pulses : 0;
    }

protected:
    framer_base(const char* name,
                const stream_format& format,
                const std::string& device,
                const pulse_grid::shape& shape,
                double samp_rate)
        : Interface(name, format, device),
          d_shape(shape),
          d_samp_rate(require_positive("samp_rate", samp_rate))
    {
        runtime::peer::of(*this)->before_restart = [this] {
            d_unlock_loss = runtime::unlock_loss::before(*this);
        };
    }

    //! For begin_stream(). Returns whether the grid goes on from the previous run.
    bool begin_grid(bool resumed, std::int64_t start)
    {
        if (resumed && d_grid) {
            d_grid->resume(d_unlock_loss);
            return true;
        }
        d_grid.emplace(d_shape, d_samp_rate, start, *this->d_logger);
        d_lost_frames = 0;
        d_held.clear();
        return false;
    }

    std::size_t begin_call(std::size_t items) override
    {
        this->get_tags_in_window(d_tags, 0, 0, items);
        const pulse_grid::segment taken = d_grid->take(items, d_tags);
        d_lost_frames = d_grid->lost_frames();
        d_has_frames = taken.frames > 0;
        tag_frames(taken);
        if (this->tag_propagation_policy() == block::TPP_CUSTOM)
            move_tags(taken.items);
        return taken.items;
    }

    //! May add to the tag of the frame that begins at input item \p first.
    virtual void describe(pmt::pmt_t& /*frame*/, std::uint64_t /*first*/) {}

    const pulse_grid::shape d_shape;
    const double d_samp_rate;
    std::optional<pulse_grid> d_grid;
    bool d_has_frames = true;

private:
    bool forward_tag(tag_t& /*tag*/, int /*input*/, int /*output*/) final
    {
        return false; // move_tags() has done it.
    }

    void tag_outputs(const tag_t& tag)
    {
        for (std::size_t port = 0; port < this->format().outputs.size(); ++port)
            this->add_item_tag(port, tag);
    }

    void tag_frames(pulse_grid::segment taken)
    {
        auto tag = d_tags.begin();
        for (std::int64_t n = 0; n < taken.frames; ++n) {
            const std::uint64_t first = this->nitems_read(0) + n * d_shape.frame();
            for (; tag != d_tags.end() && tag->offset <= first; ++tag)
                if (tag->offset > this->nitems_read(0))
                    taken.clock.note(*tag);
            tag_t frame;
            frame.offset = this->nitems_written(0) + n * d_shape.pulses;
            frame.key = runtime::frame_key();
            frame.srcid = this->alias_pmt();
            frame.value = pmt::make_dict();
            runtime::set_field(
                frame.value, "frame", pmt::from_long(taken.first_frame + n));
            runtime::set_field(
                frame.value, "rx_time", taken.clock.time_at(first).to_pmt());
            runtime::set_sample_span(frame.value,
                                     this->items_before_unlock() + first,
                                     d_shape.frame() - d_shape.period + d_shape.samples,
                                     d_samp_rate);
            describe(frame.value, first);
            tag_outputs(frame);
        }
    }

    // A tag moves to its pulse's row. Rate and frequency tags survive dropped samples.
    void move_tags(std::size_t items)
    {
        const std::uint64_t first = this->nitems_read(0),
                            first_row = this->nitems_written(0);
        if (d_has_frames)
            for (auto& [key, tag] : std::exchange(d_held, {})) {
                tag.offset = first_row;
                tag_outputs(tag);
            }
        for (const tag_t& tag : d_tags) {
            const std::string key =
                pmt::is_symbol(tag.key) ? pmt::symbol_to_string(tag.key) : "";
            if (tag.offset >= first + items || key == "rx_time" || key == "frame")
                continue;
            tag_t moved = tag;
            moved.offset = first_row + (tag.offset - first) / d_shape.period;
            runtime::scale_rate(moved, 1, d_shape.period);
            if (d_has_frames)
                tag_outputs(moved);
            else if (key == "rx_rate" || key == "rx_freq")
                d_held.insert_or_assign(key, moved);
        }
    }

    std::atomic<std::uint64_t> d_lost_frames{ 0 };
    runtime::unlock_loss d_unlock_loss;
    std::vector<tag_t> d_tags;
    std::map<std::string, tag_t> d_held;
};

} // namespace gr::gpudsp
