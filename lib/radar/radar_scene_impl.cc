// SPDX-License-Identifier: GPL-3.0-or-later

#include "radar/scene.h"
#include "runtime/radio_time.h"
#include <gnuradio/gpudsp/radar_scene.h>

namespace gr::gpudsp {
namespace {

std::int64_t require_count(const char* name, std::int64_t count)
{
    require(
        count >= 0 && count <= std::int64_t{ 1 } << 50, name, count, "be from 0 to 2^50");
    return count;
}

class radar_scene_impl final : public radar_scene
{
public:
    radar_scene_impl(scene_settings settings, const std::string& device)
        : radar_scene("gpudsp_radar_scene", { {}, { sizeof(gr_complex) } }, device),
          d_settings(std::move(settings)),
          d_scene(compute_device(), d_settings)
    {
        std::sort(d_settings.overflows.begin(),
                  d_settings.overflows.end(),
                  [](const auto& a, const auto& b) { return a.first < b.first; });
    }

    void set_targets(const std::vector<scene_target>& targets) override
    {
        d_scene.set_targets(targets);
    }
    void overflow(std::int64_t samples) override
    {
        d_to_lose += require_count("samples", samples);
    }

    void enqueue(const chunk& chunk) override { d_scene.enqueue(chunk); }

private:
    void begin_stream(bool resumed) override
    {
        if (!resumed) {
            d_scene.position = 0;
            d_next_overflow = 0;
        }
        d_tagged_position = -1;
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_scene.refresh();
        std::int64_t& position = d_scene.position;
        position += d_to_lose.exchange(0);
        const auto& overflows = d_settings.overflows;
        for (; d_next_overflow < overflows.size() &&
               overflows[d_next_overflow].first <= position;
             ++d_next_overflow)
            position = std::max(position,
                                overflows[d_next_overflow].first +
                                    overflows[d_next_overflow].count);

        std::int64_t end =
            position + static_cast<std::int64_t>(std::min(items, d_scene.max_at_once()));
        if (d_next_overflow < overflows.size())
            end = std::min(end, overflows[d_next_overflow].first);
        if (d_settings.length > 0)
            end = std::min(end, d_settings.length);
        if (end <= position)
            return 0;
        if (std::exchange(d_tagged_position, end) != position)
            tag_as_a_radio(position);
        return static_cast<std::size_t>(end - position);
    }

    void tag_as_a_radio(std::int64_t position)
    {
        const auto time = runtime::radio_time{} + d_settings.start_time +
                          static_cast<double>(position) / d_settings.samp_rate;
        for (const auto& [key, value] :
             { std::pair("rx_time", time.to_pmt()),
               std::pair("rx_rate", pmt::from_double(d_settings.samp_rate)),
               std::pair("rx_freq", pmt::from_double(d_settings.center_freq)) })
            add_item_tag(0, nitems_written(0), pmt::intern(key), value, alias_pmt());
    }

    scene_settings d_settings;
    scene d_scene;
    std::atomic<std::int64_t> d_to_lose{ 0 };
    std::size_t d_next_overflow = 0;
    //! The position that the latest tags imply for the next sample.
    std::int64_t d_tagged_position = -1;
};

} // namespace

auto radar_scene::make(const scene_settings& settings, const std::string& device) -> sptr
{
    require_count("length", settings.length);
    require(settings.start_time >= 0 && settings.start_time <= 1e15,
            "start_time",
            settings.start_time,
            "be from 0 to 1e15");
    for (const auto& [first, count] : settings.overflows) {
        require(require_count("the first sample of an overflow", first) > 0,
                "the first sample of an overflow",
                first,
                "come after the stream's first");
        require_count("the length of an overflow", count);
    }
    return gnuradio::make_block_sptr<radar_scene_impl>(settings, device);
}

} // namespace gr::gpudsp
