// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "channel/bank_jobs.h"
#include "fft/fft.h"
#include "filter/fir_settings.h"
#include "runtime/handover.h"
#include <gnuradio/fft/window.h>
#include <gnuradio/filter/pm_remez.h>
#include <gnuradio/gpudsp/channelizer_ccf.h>
#include <numeric>
#include <set>

namespace gr::gpudsp {
namespace {

using namespace channel;

constexpr int max_ports = 1024, max_numchans = 65536;
// Rows are filtered and transformed in groups of up to this many points. The block has
// room of its own for an eighth of a group.
constexpr std::size_t cpu_group_points = 1 << 14, gpu_group_points = 1 << 25;

// pm_remez() fails for scattered sizes, and in GNU Radio 3.10.5 a failure after its first
// call crashes the process. So it gets only designs that are known to succeed.
bool has_stock_design(int channels, double atten)
{
    const std::set<std::pair<int, double>> failures{
        { 16, 50 }, { 2, 80 }, { 11, 80 }, { 9, 110 }, { 2, 120 }
    };
    if (atten != 100)
        return std::fmod(atten, 10) == 0 && atten >= 40 && atten <= 120 &&
               channels >= 2 && channels <= 32 &&
               failures.count({ channels, atten }) == 0;
    const bool fails = (channels >= 27 && channels <= 29) || channels == 35 ||
                       (channels >= 67 && (channels - 67) % 6 < 3);
    return channels >= 2 && channels <= 100 && !fails;
}

//! The stock block's equiripple design, with 0.1 dB of ripple.
std::vector<float> stock_taps(int channels, double atten)
{
    // Herrmann's estimate of the length, from the logarithms of the two deviations.
    const double pass = std::log10(std::tanh(0.1 / 40 * M_LN10)), stop = -atten / 20;
    const double limit = ((0.005309 * pass + 0.07114) * pass - 0.4761) * stop -
                         ((0.00266 * pass + 0.5941) * pass + 0.4278);
    const double width = 0.2 / channels;
    const double length =
        limit / width - (11.01217 + 0.5124401 * (pass - stop)) * width + 1;
    const std::vector<double> taps =
        filter::pm_remez(static_cast<int>(std::ceil(length)) + 1,
                         { 0, 0.4 / channels * 2, (0.4 + 0.2) / channels * 2, 1 },
                         { 1, 1, 0, 0 },
                         { 1, std::pow(10, pass - stop) });
    return { taps.begin(), taps.end() };
}

std::vector<float> default_taps(int channels, double atten)
{
    if (has_stock_design(channels, atten))
        return stock_taps(channels, atten);
    // Kaiser's formulas, with a margin for their error.
    const double db = std::max(atten, 50.0) * 1.05;
    const int half = static_cast<int>((db - 7.95) / (14.36 * 0.2) * channels / 2) + 1;
    std::vector<float> taps = fft::window::kaiser(2 * half + 1, 0.1102 * (db - 8.7));
    for (int i = -half; i <= half; ++i)
        taps[half + i] *= static_cast<float>(
            i == 0 ? 1.0 / channels : std::sin(M_PI * i / channels) / (M_PI * i));
    return taps;
}

class channelizer_impl final : public channelizer_ccf
{
public:
    channelizer_impl(int channels,
                     const std::vector<float>& taps,
                     const stream_format& format,
                     const std::string& device)
        : channelizer_ccf("gpudsp_channelizer", format, device), d_channels(channels)
    {
        set_taps(taps);
        set_channel_map({});
        d_filter.refresh();
        d_routes.refresh();
    }

    void set_taps(const std::vector<float>& taps) override
    {
        require_taps(taps);
        std::vector<float> reversed(round_up(taps.size(), d_channels));
        std::copy(taps.begin(), taps.end(), reversed.rbegin());
        d_filter.post(prototype{ { d_device, reversed },
                                 { d_device, reversed.size() * sizeof(iq) } });
        d_taps.set(taps);
    }

    std::vector<std::vector<float>> taps() const override
    {
        return polyphase_branches(d_taps.get(), d_channels);
    }

    void set_channel_map(const std::vector<int>& map) override
    {
        require_range("the length of the channel map", map.size(), 0, d_channels);
        std::vector<int> whole(d_channels);
        std::iota(whole.begin(), whole.end(), 0);
        const bool is_plain = std::equal(map.begin(), map.end(), whole.begin());
        for (std::size_t i = 0; i < map.size(); ++i)
            whole[i] = require_range("a channel in the map", map[i], 0, d_channels - 1);
        d_routes.post(routes{ { d_device, whole }, is_plain });
        d_map.set(whole);
    }

    std::vector<int> channel_map() const override { return d_map.get(); }

    void enqueue(const chunk& chunk) override
    {
        delay_line& past = d_filter->past;
        const int step = decimation(), span = d_filter->reversed.size();
        const float* taps = d_filter->reversed.data();
        const padded_input in(past, chunk);
        const std::size_t total = chunk.items / step;
        const bool is_direct = format().outputs.size() == 1 && d_routes->is_plain;
        for (std::size_t done = 0; done < total;) {
            // Larger groups borrow their room from the later part of the output.
            const std::size_t borrowed = std::min(rows_in(total - done, 2), d_max_group);
            const bool borrows = is_direct && borrowed > d_group;
            const int rows = borrows ? borrowed : std::min(d_group, total - done);
            iq* const bins =
                is_direct ? chunk.output<iq>() + done * d_channels : d_bins.data();
            iq* const room = borrows ? bins + rows * d_channels : d_sums.data();
            const grid sums{ rows, d_channels, room };
            const std::int64_t first = static_cast<std::int64_t>(done + 1) * step - span;
            // This rotation of the branches takes the place of each channel's mixer.
            const int rotation = ((d_rows_done + done + 2) * step + 1) % d_channels;
            const int length = span / d_channels;
            run_job(filter_branches{ sums, in, first, taps, length, step, rotation },
                    chunk.stream);
            d_fft->run({ room, bins, std::size_t(rows) }, chunk.stream);
            if (!is_direct)
                deliver(chunk, done, rows);
            done += rows;
        }
        past.append(chunk.stream, chunk.in[0], chunk.items * sizeof(iq));
        d_rows_done += total;
    }

private:
    struct prototype {
        dev::array<float> reversed; //!< After zeros that fill the branches up.
        delay_line past;
    };

    struct routes {
        dev::array<int> map;
        bool is_plain;
    };

    void begin_stream(bool /*resumed*/) override
    {
        d_rows_done = 0;
        d_filter->past.clear();
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_routes.refresh();
        d_filter.refresh(
            [this](prototype& next) { next.past.take_over(d_filter->past); });
        return items;
    }

    void deliver(const chunk& chunk, std::size_t done, int rows) const
    {
        const grid out{ rows, d_channels, chunk.output<iq>() + done * d_channels };
        pick_channels job{ out, d_bins.data(), d_channels, d_routes->map.data() };
        if (format().outputs.size() == 1)
            return for_each(job, rows, d_channels, chunk.stream);
        constexpr int at_once = fill_ports::max_ports;
        for (int first = 0; first < d_channels; first += at_once, job.map += at_once) {
            job.cols = std::min(at_once, d_channels - first);
            fill_ports some{ job, {} };
            for (int port = 0; port < job.cols; ++port)
                some.ports[port] = chunk.output<iq>(first + port) + done;
            for_each_transposed(some, 1, rows, job.cols, chunk.stream);
        }
    }

    const int d_channels;
    runtime::setting<std::vector<float>> d_taps;
    runtime::setting<std::vector<int>> d_map;
    runtime::handover<prototype> d_filter;
    runtime::handover<routes> d_routes;
    std::uint64_t d_rows_done = 0;

    dev::device& d_device = compute_device();
    const std::size_t d_max_group =
        rows_in(GPUDSP_BACKEND(d_device, cpu_group_points, gpu_group_points), d_channels);
    const std::size_t d_group = divide_up(d_max_group, 8);
    const std::size_t d_points = d_group * d_channels;
    const dev::array<iq> d_sums{ d_device, d_points }, d_bins{ d_device, d_points };
    const std::unique_ptr<fft_engine> d_fft =
        make_fft(d_device, { d_channels, true, d_max_group, false, true });
};

} // namespace

channelizer_ccf::sptr channelizer_ccf::make(int numchans,
                                            const std::vector<float>& taps,
                                            double oversample_rate,
                                            double atten,
                                            bool vector_output,
                                            const std::string& device)
{
    require_range("numchans", numchans, 1, max_numchans);
    require(vector_output || numchans <= max_ports,
            "numchans",
            numchans,
            fmt::format("be at most {} without vector_output", max_ports));
    require(atten >= 20 && atten <= 140, "atten", atten, "be from 20 to 140 dB");
    const double step = std::round(numchans / oversample_rate);
    require(step >= 1 && step <= numchans &&
                std::abs(step * oversample_rate / numchans - 1) < 5e-6,
            "oversample_rate",
            oversample_rate,
            fmt::format("be {0} / i, for a whole i from 1 to {0}", numchans));

    const std::vector<float> used = taps.empty() ? default_taps(numchans, atten) : taps;
    const std::size_t out_bytes = sizeof(iq) * (vector_output ? numchans : 1);
    auto format = stream_format::decimating(sizeof(iq), out_bytes, step);
    format.outputs.resize(vector_output ? 1 : numchans, sizeof(iq));
    format.memory = used.size() - 1;
    // However short a call is, it copies the filter's past and visits every port.
    const std::size_t for_ports =
        std::min<std::size_t>(format.outputs.size() << 12, 1 << 20);
    format.efficient_items =
        std::max(2 * format.memory, for_ports) * format.step / numchans;
    return gnuradio::make_block_sptr<channelizer_impl>(numchans, used, format, device);
}

} // namespace gr::gpudsp
