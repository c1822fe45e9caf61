// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/pulse_grid.h"
#include "integers.h"

namespace gr::gpudsp {
namespace {

// Past this a double no longer counts single samples, and the clock must have been set.
constexpr double most_lost = 0x1p50;

std::optional<runtime::radio_time> time_in(const tag_t& tag)
{
    static const pmt::pmt_t rx_time = pmt::intern("rx_time");
    return pmt::eq(tag.key, rx_time) ? runtime::radio_time::from(tag.value)
                                     : std::nullopt;
}

//! By how many samples a tag's time is later than \p clock expects.
double lead_of(const tag_t& tag, const runtime::stream_clock& clock)
{
    const auto told = time_in(tag), expected = clock.time_at(tag.offset);
    return told && expected ? std::round((*told - *expected) * clock.rate) : 0;
}

} // namespace

pulse_grid::pulse_grid(const shape& frames,
                       double samp_rate,
                       std::int64_t start,
                       gr::logger& log)
    : d_shape(frames),
      d_log(log),
      d_clock{ samp_rate, 0, runtime::radio_time{}, 0 },
      d_next_start(start)
{
}

void pulse_grid::resume()
{
    d_clock.time = d_clock.time_at(d_offset);
    d_clock.offset = d_offset = 0;
    d_awaits_time = d_has_times;
    if (d_awaits_time)
        d_log.info("unlock() lost samples; no frame follows until an rx_time tag");
    else if (d_position > 0)
        d_log.warn("unlock() lost samples, and without rx_time tags ranges may shift");
}

void pulse_grid::move_to(std::int64_t start)
{
    d_next_start =
        start + round_up(std::max<std::int64_t>(d_position - start, 0), d_shape.period);
}

void pulse_grid::note(const tag_t& tag)
{
    const double lead = d_has_times ? lead_of(tag, d_clock) : 0;
    if (lead < 0 || lead > most_lost)
        d_log.warn("rx_time jumps by {:.6g} s, which is taken for a clock being set",
                   lead / d_clock.rate);
    else
        d_position += static_cast<std::int64_t>(lead);
    if (time_in(tag)) {
        d_has_times = true;
        d_awaits_time = false;
    }
    d_clock.note(tag);
}

// The items before the next tag that breaks the count of samples.
std::int64_t pulse_grid::unbroken(std::size_t items, const std::vector<tag_t>& tags) const
{
    runtime::stream_clock clock = d_clock;
    bool has_times = d_has_times;
    for (const tag_t& tag : tags) {
        if (tag.offset == d_offset || !time_in(tag)) {
            clock.note(tag);
            continue;
        }
        if (d_awaits_time || (has_times && lead_of(tag, clock) != 0))
            return static_cast<std::int64_t>(tag.offset - d_offset);
        clock.note(tag);
        has_times = true;
    }
    return static_cast<std::int64_t>(items);
}

pulse_grid::stretch pulse_grid::take(std::size_t items, const std::vector<tag_t>& tags)
{
    auto tag = tags.begin();
    for (; tag != tags.end() && tag->offset == d_offset; ++tag)
        note(*tag);

    if (d_position > d_next_start && !d_awaits_time) {
        const std::int64_t lost = divide_up(d_position - d_next_start, d_shape.frame());
        d_next_start += lost * d_shape.frame();
        d_next_frame += lost;
        d_lost_frames += lost;
        ++d_losses;
        if (d_losses == next_power_of_two(d_losses)) // Ever more rarely.
            d_log.warn("samples were lost, and with them {} frames so far",
                       d_lost_frames);
    }

    std::int64_t count = unbroken(items, tags), frames = 0;
    if (d_position < d_next_start)
        count = std::min(count, d_next_start - d_position);
    else if (!d_awaits_time)
        frames = (count + d_shape.period - d_shape.samples) / d_shape.frame();
    if (frames > 0)
        count = std::min(count, frames * d_shape.frame());

    const stretch taken{ static_cast<std::size_t>(count), frames, d_next_frame, d_clock };
    d_offset += count;
    d_position += count;
    d_next_start += frames * d_shape.frame();
    d_next_frame += frames;
    for (; tag != tags.end() && tag->offset < d_offset; ++tag)
        note(*tag);
    return taken;
}

} // namespace gr::gpudsp
