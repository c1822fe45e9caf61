// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/pulse_grid.h"
#include "integers.h"

namespace gr::gpudsp {

pulse_grid::pulse_grid(const shape& frames,
                       double samp_rate,
                       std::int64_t start,
                       gr::logger& log)
    : d_shape(frames), d_log(log), d_meter(samp_rate), d_start(start), d_next_start(start)
{
}

void pulse_grid::resume(const runtime::unlock_loss& loss)
{
    for (const auto& [offset, time] : loss.times) {
        tag_t tag;
        tag.offset = d_offset + std::llround(offset);
        tag.key = runtime::rx().time;
        tag.value = time.to_pmt();
        note(tag);
    }
    d_position += d_meter.renumber(std::exchange(d_offset, 0), loss.items, loss.history);
    d_trusted_offset = 0;
    if (loss.is_certain)
        return;
    d_awaits_time = d_awaits_time || d_meter.has_times();
    d_log.warn("unlock() dropped different amounts of streams that are joined, so {}",
               d_awaits_time ? "frames are lost until an rx_time tag"
                             : "ranges may shift");
}

void pulse_grid::move_to(std::int64_t start)
{
    d_start = start;
    d_next_start =
        start + round_up(std::max<std::int64_t>(d_position - start, 0), d_shape.period);
}

void pulse_grid::count_from(const runtime::radio_time& origin)
{
    d_origin = origin;
    d_awaits_time = d_awaits_time || !d_meter.has_times();
}

void pulse_grid::await_time(std::size_t items)
{
    d_awaits_time = true;
    d_trusted_offset = d_offset + items;
}

bool pulse_grid::ends_wait(const tag_t& tag) const
{
    return tag.offset >= d_trusted_offset || (d_origin && d_meter.tells(tag, *d_origin));
}

void pulse_grid::note(const tag_t& tag)
{
    const loss_meter::reading reading = d_meter.note(tag);
    d_position += reading.lost;
    d_awaits_time = d_awaits_time && !(reading.tells_time && ends_wait(tag));
    if (reading.clock_change != 0)
        d_log.warn("rx_time jumps by {:.6g} s, which is taken for a clock being set",
                   reading.clock_change);
    if (reading.wrong_rate != 0 && !std::exchange(d_doubts_rate, true))
        d_log.warn("an rx_rate tag of {} is ignored, as samp_rate differs",
                   reading.wrong_rate);
}

// The items before the next tag that breaks the count of samples.
std::int64_t pulse_grid::unbroken(std::size_t items, const std::vector<tag_t>& tags) const
{
    loss_meter ahead = d_meter;
    for (const tag_t& tag : tags) {
        if (tag.offset == d_offset)
            continue;
        const loss_meter::reading reading = ahead.note(tag);
        if (reading.lost > 0 || (reading.tells_time && d_awaits_time && ends_wait(tag)))
            return static_cast<std::int64_t>(tag.offset - d_offset);
    }
    return static_cast<std::int64_t>(items);
}

void pulse_grid::skip_lost_frames()
{
    const std::int64_t lost = divide_up(d_position - d_next_start, d_shape.frame());
    d_next_start += lost * d_shape.frame();
    d_next_frame += lost;
    d_lost_frames += lost;
    ++d_losses;
    if (d_losses == next_power_of_two(d_losses)) // Exponential back-off.
        d_log.warn("samples were lost, and with them {} frames so far", d_lost_frames);
}

pulse_grid::segment pulse_grid::take(std::size_t items, const std::vector<tag_t>& tags)
{
    auto tag = tags.begin();
    for (; tag != tags.end() && tag->offset == d_offset; ++tag)
        note(*tag);

    if (d_origin && !d_awaits_time) {
        d_position = d_meter.count_from(*std::exchange(d_origin, std::nullopt), d_offset);
        d_next_start = d_start;
    }
    if (d_origin && d_offset == 0 && !d_meter.has_times())
        d_log.warn("a start time is set, so no frame comes before an rx_time tag");
    if (!d_origin && d_position > d_next_start)
        skip_lost_frames();

    std::int64_t count = unbroken(items, tags), frames = 0;
    if (d_position < d_next_start)
        count = std::min(count, d_next_start - d_position);
    else if (!d_awaits_time)
        frames = (count + d_shape.period - d_shape.samples) / d_shape.frame();
    if (frames > 0)
        count = std::min(count, frames * d_shape.frame());

    const segment taken{ static_cast<std::size_t>(count), frames, d_next_frame, d_meter };
    d_offset += count;
    d_position += count;
    d_next_start += frames * d_shape.frame();
    d_next_frame += frames;
    for (; tag != tags.end() && tag->offset < d_offset; ++tag)
        note(*tag);
    return taken;
}

} // namespace gr::gpudsp
