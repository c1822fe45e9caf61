// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/burst_cells.h"
#include "detect/burst_tracker.h"
#include "detect/cfar_factor.h"
#include "detect/negative_watch.h"
#include "detect/spectrum_scale.h"
#include <gnuradio/gpudsp/burst_detector.h>
#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp {
namespace {

constexpr int call_cells = 1 << 20;

stream_format format_of(std::size_t bins)
{
    stream_format format;
    format.inputs = { bins * sizeof(float) };
    format.frames = framing::drop_short; // Of one row each, so none is ever short.
    return format;
}

pmt::pmt_t message_for(const burst& found, const spectrum_scale& scale)
{
    const auto rows = found.last_row - found.first_row + 1;
    const auto seconds = [&](auto count) {
        return static_cast<double>(count) * scale.row_seconds;
    };
    // Without the radio's time, it counts from the start of the stream.
    const auto origin = scale.time.value_or(runtime::radio_time{} +
                                            seconds(scale.sample_start) /
                                                static_cast<double>(scale.row_samples));

    pmt::pmt_t message = pmt::make_dict();
    const auto set = [&](const char* key, const pmt::pmt_t& value) {
        runtime::set_field(message, key, value);
    };
    set("sample_start",
        pmt::from_uint64(scale.sample_start + found.first_row * scale.row_samples));
    set("sample_count", pmt::from_uint64(rows * scale.row_samples));
    set("rx_time", (origin + seconds(found.first_row)).to_pmt());
    set("duration", pmt::from_double(seconds(rows)));
    set("freq_lower", pmt::from_double(scale.frequency.at(found.low_bin - 0.5)));
    set("freq_upper", pmt::from_double(scale.frequency.at(found.high_bin + 0.5)));
    set("snr_db", pmt::from_double(10 * std::log10(found.excess)));
    return message;
}

class burst_detector_impl final : public burst_detector
{
public:
    burst_detector_impl(const burst_settings& settings, const std::string& device)
        : burst_detector("gpudsp_burst_detector", format_of(settings.bins), device),
          d_settings(settings),
          d_call_rows(divide_up(call_cells, settings.bins)),
          d_states(compute_device(), settings.bins),
          d_waiting(compute_device(), quiet_rows * settings.bins),
          d_quiet(compute_device(), settings.train * settings.bins),
          d_excess(compute_device(), d_call_rows * settings.bins),
          d_host_excess(compute_device().allocate_pinned(d_excess.bytes())),
          d_negatives(compute_device()),
          d_tracker(settings.bins,
                    settings.min_rows,
                    settings.max_gap,
                    [this](const burst& found) {
                        message_port_pub(d_port, message_for(found, d_scale));
                    })
    {
        message_port_register_out(d_port);
    }

private:
    void begin_stream(bool /*resumed*/) override { retrain({}); }
    void end_stream() override { d_tracker.finish_all(); }

    void retrain(const spectrum_scale& scale)
    {
        d_tracker.finish_all();
        d_scale = scale;
        d_rows = 0;
        d_rows_in_call = 0;
        const int looks =
            d_settings.looks > 0 ? d_settings.looks : scale.average.value_or(1);
        d_factor = static_cast<float>(solve_factor(
            cfar_method::ca, { d_settings.train, 0, 0, 0 }, 0, looks, d_settings.pfa));
    }

    // A frame tag begins a call of its own.
    std::size_t begin_call(std::size_t items) override
    {
        items = std::min(items, d_call_rows);
        for (const tag_t& tag : frame_tags()) {
            if (tag.offset > nitems_read(0))
                return std::min<std::size_t>(items, tag.offset - nitems_read(0));
            if (const spectrum_scale next(tag.value, d_settings.bins);
                d_rows == 0 || !d_scale.continues_in(next, d_rows))
                retrain(next);
        }
        return items;
    }

    void enqueue(const chunk& chunk) override
    {
        if (d_rows == 0) {
            chunk.stream.zero(d_states.data(), d_states.bytes());
            chunk.stream.zero(d_quiet.data(), d_quiet.bytes());
        }
        const std::size_t done = d_rows_in_call * d_settings.bins;
        const burst_job job{ d_settings.bins,
                             d_settings.train,
                             d_settings.relearn_rows,
                             d_factor,
                             static_cast<const float*>(chunk.in[0]),
                             static_cast<int>(chunk.items),
                             d_excess.data() + done,
                             d_states.data(),
                             d_waiting.data(),
                             static_cast<int>(d_rows % quiet_rows),
                             d_quiet.data(),
                             d_negatives.flag() };
        judge_rows(compute_device(), job, chunk.stream);
        chunk.stream.download(
            host_excess() + done, job.excess, chunk.items * format().inputs[0]);
        d_rows += job.rows;
        d_rows_in_call += chunk.items;
    }

    void end_call() override
    {
        d_negatives.report(*d_logger);
        for (std::size_t row = 0; row < d_rows_in_call; ++row)
            d_tracker.add_row(host_excess() + row * d_settings.bins);
        d_rows_in_call = 0;
    }

    float* host_excess() const { return static_cast<float*>(d_host_excess.get()); }

    const pmt::pmt_t d_port = pmt::intern("bursts");
    const burst_settings d_settings;
    const std::size_t d_call_rows;
    const dev::array<bin_state> d_states;
    const dev::array<float> d_waiting, d_quiet, d_excess;
    const dev::memory d_host_excess;
    negative_watch d_negatives;
    burst_tracker d_tracker;
    spectrum_scale d_scale;
    float d_factor = 0;
    std::int64_t d_rows = 0; //!< Since training began.
    std::size_t d_rows_in_call = 0;
};

} // namespace

burst_detector::sptr burst_detector::make(const burst_settings& settings,
                                          const std::string& device)
{
    constexpr int any = std::numeric_limits<int>::max() / 2;
    require_range("bins", settings.bins, 1, 1 << 22);
    require_range("train",
                  settings.train,
                  1,
                  std::min(max_cfar_cells_per_side, max_cells / settings.bins));
    require_pfa(settings.pfa);
    require_range("looks", settings.looks, 0, max_looks);
    require_range("min_rows", settings.min_rows, 1, any);
    require_range("max_gap", settings.max_gap, 0, any);
    require_range("relearn_rows", settings.relearn_rows, 1, any);
    return gnuradio::make_block_sptr<burst_detector_impl>(settings, device);
}

} // namespace gr::gpudsp
