// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "channel/channel_jobs.h"
#include "channel/wav_file.h"
#include "device/exit_gate.h"
#include "device/mirrored.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include "runtime/topology.h"
#include <gnuradio/gpudsp/channel_recorder.h>
#include <spdlog/fmt/chrono.h>
#include <unistd.h>
#include <filesystem>
#include <future>

namespace gr::gpudsp {
namespace {

using namespace channel;
using namespace runtime;
using namespace std::chrono_literals;

constexpr int call_samples = 1 << 21;
constexpr std::size_t max_backlog = 1 << 27; // Samples, beside as many being written.
constexpr auto write_period = 250ms;

//! A date if the time is one, and else seconds into the stream.
std::string stamp_of(radio_time time)
{
    time = time + 0.5e-3;
    const int millis = std::clamp(static_cast<int>(time.fraction * 1e3), 0, 999);
    if (time.whole < 1'000'000'000 || time.whole > 100'000'000'000)
        return fmt::format("{:06}.{:03}s", time.whole, millis);
    const std::tm date = fmt::gmtime(static_cast<std::time_t>(time.whole));
    return fmt::format("{:%Y%m%dT%H%M%S}.{:03}Z", date, millis);
}

//! Keeps letters of any script, digits, '-' and '+', and cuts between characters.
std::string safe_name(const std::string& name)
{
    std::string safe;
    for (const unsigned char c : name) {
        if (safe.size() >= 64 && ((c & 0xc0) != 0x80 || safe.size() >= 68))
            break;
        const bool is_kept = c >= 0x80 || std::isalnum(c) || c == '-' || c == '+';
        safe += is_kept ? static_cast<char>(c) : '_';
    }
    return safe;
}

class channel_recorder_impl final : public channel_recorder
{
public:
    channel_recorder_impl(const std::string& directory,
                          int channels,
                          double audio_rate,
                          const std::vector<double>& center_freqs,
                          const std::vector<std::string>& names,
                          const std::string& device)
        : channel_recorder(
              "gpudsp_channel_recorder", { { channels * sizeof(float) }, {} }, device),
          d_directory(std::filesystem::absolute(directory)),
          d_channels(channels),
          d_rate(audio_rate),
          d_freqs(center_freqs),
          d_names(names),
          d_chosen(compute_device(), channels)
    {
        message_port_register_out(d_active);
        message_port_register_out(d_recorded);
        std::error_code cause;
        std::filesystem::create_directories(d_directory, cause);
        if (!cause && ::access(d_directory.c_str(), W_OK | X_OK) != 0)
            cause.assign(errno, std::generic_category());
        if (cause)
            throw std::system_error(cause, "cannot record in " + directory);
    }

    void set_band(double samp_rate, const std::vector<double>& bandwidths) override
    {
        require(bandwidths.size() == d_freqs.size(),
                "the number of bandwidths",
                bandwidths.size(),
                "be that of center_freqs");
        d_band_ratio = require_positive("samp_rate", samp_rate) / d_rate;
        d_bandwidths = bandwidths;
    }

    std::uint64_t dropped() const override { return d_dropped; }

private:
    struct recording {
        std::shared_ptr<wav_file> file;
        pmt::pmt_t info; //!< Null for the samples so far of one that goes on.
        std::uint64_t begin, end = UINT64_MAX; //!< Offsets in the stream.
        std::vector<std::int16_t> samples{};   //!< Those still to be written.
    };

    void begin_stream(bool /*resumed*/) override
    {
        d_writing = {};
        d_open.clear();
        d_unwritten.clear();
        d_backlog = d_next = 0;
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_rows = std::min<int>(static_cast<int>(items), call_samples / d_channels);
        d_rows_done = 0;
        get_tags_in_window(d_tags, 0, 0, d_rows);
        for (const tag_t& tag : d_tags) {
            const auto channel = number(field(tag.value, "channel"));
            if (!channel || *channel < 0 || *channel >= d_channels)
                continue;
            const auto index = static_cast<int>(*channel);
            const auto open = d_open.find(index);
            if (pmt::eq(tag.key, d_end_key) && open != d_open.end()) {
                const auto count = number(field(tag.value, "sample_count"));
                open->second.info = tag.value;
                open->second.end =
                    count ? open->second.begin + std::llround(*count) : tag.offset;
            } else if (pmt::eq(tag.key, d_start_key) && open == d_open.end()) {
                start_recording(index, tag);
            } else if (pmt::eq(tag.key, d_start_key) && tag.offset > nitems_read(0)) {
                // A channel has one recording in a call.
                open->second.end = std::min(open->second.end, tag.offset);
                d_rows = static_cast<int>(tag.offset - nitems_read(0));
                break;
            }
        }
        int* chosen = d_chosen.host();
        for (const auto& each : d_open)
            *chosen++ = each.first;
        return d_rows;
    }

    void start_recording(int channel, const tag_t& tag)
    {
        const radio_time time =
            radio_time::from(field(tag.value, "rx_time"))
                .value_or(radio_time{} + static_cast<double>(tag.offset) / d_rate);
        std::string name = stamp_of(time);
        name += d_freqs.empty() ? fmt::format("_ch{:04}", channel)
                                : fmt::format("_{:.6f}MHz", d_freqs[channel] / 1e6);
        if (!d_names.empty() && !d_names[channel].empty())
            name += "_" + safe_name(d_names[channel]);
        auto file = std::make_shared<wav_file>(d_directory / name, std::lround(d_rate));
        d_open[channel] = { std::move(file), tag.value, tag.offset };
        pmt::pmt_t message = describe(tag.value, channel, 0);
        set_field(message, "is_on", pmt::PMT_T);
        message_port_pub(d_active, message);
    }

    pmt::pmt_t describe(pmt::pmt_t info, int channel, double count) const
    {
        const double start =
            number(field(info, "sample_start")).value_or(0) * d_band_ratio;
        set_field(info, "sample_start", pmt::from_uint64(std::llround(start)));
        set_field(
            info, "sample_count", pmt::from_uint64(std::llround(count * d_band_ratio)));
        set_real(info, "duration", count / d_rate);
        if (!d_freqs.empty())
            set_real(info, "frequency", d_freqs[channel]);
        if (!d_bandwidths.empty()) {
            const double half = d_bandwidths[channel] / 2;
            set_real(info, "freq_lower", d_freqs[channel] - half);
            set_real(info, "freq_upper", d_freqs[channel] + half);
        }
        return info;
    }

    void enqueue(const chunk& chunk) override
    {
        const int open = d_open.size(), rows = chunk.items;
        if (open == 0)
            return;
        if (d_rows_done == 0)
            d_chosen.upload(chunk.stream, open);
        const float* in = chunk.input<float>();
        std::int16_t* out = d_gathered.data() + d_rows_done;
        const gather_job gather{ in, d_chosen.data(), out, d_channels, d_rows };
        for_each(gather, rows, open, chunk.stream);
        d_rows_done += rows;
        if (d_rows_done == d_rows)
            d_gathered.download(chunk.stream, open * d_rows);
    }

    void end_call() override
    {
        const bool drops = d_backlog > max_backlog && is_thread_fed_live();
        if (drops && d_dropped == 0)
            d_logger->warn("the disk is too slow, so audio is being dropped");
        const std::uint64_t first = nitems_read(0);
        d_next = first + d_rows;
        const std::int16_t* row = d_gathered.host();
        for (auto next = d_open.begin(); next != d_open.end(); row += d_rows) {
            auto& [channel, each] = *next++;
            const std::uint64_t from = std::max(each.begin, first);
            const std::uint64_t to = std::clamp(each.end, from, d_next);
            if (drops)
                d_dropped += to - from;
            else
                each.samples.insert(
                    each.samples.end(), row + (from - first), row + (to - first));
            d_backlog += drops ? 0 : to - from;
            if (each.end <= d_next)
                end_recording(channel);
        }
        const bool is_idle =
            !d_writing.valid() || d_writing.wait_for(0s) == std::future_status::ready;
        if (is_idle ? clock::now() >= d_write_at || d_backlog > max_backlog / 16
                    : d_backlog > max_backlog && !is_thread_fed_live())
            start_writing();
    }

    void end_recording(int channel)
    {
        recording& each =
            d_unwritten.emplace_back(std::move(d_open.extract(channel).mapped()));
        each.info = describe(each.info, channel, std::min(each.end, d_next) - each.begin);
    }

    void end_stream() override
    {
        const dev::exit_gate passing;
        if (dev::exit_gate::is_sealed())
            return;
        while (!d_open.empty())
            end_recording(d_open.begin()->first);
        start_writing();
        if (d_writing.valid())
            d_writing.get();
    }

    // On a thread of its own, one file at a time. The next batch raises its failure.
    void start_writing()
    {
        if (d_writing.valid())
            d_writing.get();
        for (auto& [channel, each] : d_open)
            d_unwritten.push_back(
                { each.file, {}, 0, 0, std::exchange(each.samples, {}) });
        d_backlog = 0;
        d_write_at = clock::now() + write_period;
        if (d_unwritten.empty())
            return;
        auto passing = std::make_unique<dev::exit_gate>(dev::exit_gate::holder::task);
        const auto task = [this](auto batch, auto /*passing*/) { write(batch); };
        d_writing = std::async(
            std::launch::async, task, std::exchange(d_unwritten, {}), std::move(passing));
    }

    void write(std::vector<recording>& batch)
    {
        std::exception_ptr failure;
        for (recording& each : batch)
            try {
                each.file->append(each.samples);
                if (each.info) {
                    const std::filesystem::path path = each.file->first_path;
                    set_field(each.info, "file", pmt::intern(path.filename()));
                    message_port_pub(d_recorded, each.info);
                }
            } catch (const std::system_error&) { // The other files may still have room.
                failure = failure ? failure : std::current_exception();
            }
        if (failure)
            std::rethrow_exception(failure);
    }

    const pmt::pmt_t d_start_key = pmt::intern("squelch_sob"),
                     d_end_key = pmt::intern("squelch_eob");
    const pmt::pmt_t d_active = pmt::intern("active"),
                     d_recorded = pmt::intern("recorded");
    const std::filesystem::path d_directory;
    const int d_channels;
    const double d_rate;
    const std::vector<double> d_freqs;
    const std::vector<std::string> d_names;
    std::vector<double> d_bandwidths;
    double d_band_ratio = 1;

    // One call.
    const dev::mirrored<int> d_chosen;
    const dev::mirrored<std::int16_t> d_gathered{ compute_device(), call_samples };
    std::vector<tag_t> d_tags;
    int d_rows = 0, d_rows_done = 0;

    std::map<int, recording> d_open;
    std::vector<recording> d_unwritten;
    std::uint64_t d_next = 0, d_backlog = 0;
    std::atomic<std::uint64_t> d_dropped{ 0 };
    clock::time_point d_write_at;
    std::future<void> d_writing; //!< Last, so that it ends before the rest is destroyed.
};

} // namespace

channel_recorder::sptr channel_recorder::make(const std::string& directory,
                                              int channels,
                                              double audio_rate,
                                              const std::vector<double>& center_freqs,
                                              const std::vector<std::string>& names,
                                              const std::string& device)
{
    require(!directory.empty(), "directory", "empty", "name a folder");
    const std::size_t count = require_range("channels", channels, 1, 1 << 16);
    require_within("audio_rate", audio_rate, 1, 1e9);
    for (const auto& [name, size] :
         { std::pair("the length of center_freqs", center_freqs.size()),
           { "the length of names", names.size() } })
        require(size == 0 || size == count, name, size, "be 0 or channels");
    for (const double freq : center_freqs)
        require(std::abs(freq) < 1e15, "a centre frequency", freq, "be finite");
    return gnuradio::make_block_sptr<channel_recorder_impl>(
        directory, channels, audio_rate, center_freqs, names, device);
}

} // namespace gr::gpudsp
