// SPDX-License-Identifier: GPL-3.0-or-later

// The device as multi_usrp sees it: a property tree with a B210's limits.

#include "board.h"
#include <uhd/device.hpp>
#include <uhd/exception.hpp>
#include <uhd/property_tree.hpp>
#include <uhd/types/ranges.hpp>
#include <uhd/usrp/subdev_spec.hpp>
#include <uhd/utils/static.hpp>
#include <algorithm>

namespace b210 {
namespace {

using uhd::fs_path;
using uhd::meta_range_t;
using names = std::vector<std::string>;

constexpr double min_clock = 220e3, max_clock = 61.44e6;
constexpr int max_decimation = 512;
// Not "b200": a test must never open a real radio that is plugged in.
const char* const device_type = "simulated_b210";
const char* const mboard = "/mboards/0/";

class device final : public uhd::device
{
public:
    explicit device(const uhd::device_addr_t& address)
        : d_radio(std::make_shared<board>(address)),
          d_has_fixed_clock(address.has_key("master_clock_rate"))
    {
        _type = USRP;
        _tree = uhd::property_tree::make();
        _tree->create<std::string>("/name").set("B-Series Device");
        add<std::string>("name").set("B210");
        add_limited("tick_rate", { min_clock, max_clock })
            .set(address.cast<double>("master_clock_rate", 16e6));
        add_clock();
        add_direction("rx", d_radio->rx, { 0, 76, 1 }, { "TX/RX", "RX2" });
        add_direction("tx", d_radio->tx, { 0, 89.75, 0.25 }, { "TX/RX" });
        for (const char* key : { "num_recv_frames", "num_send_frames" })
            d_radio->report(key, address.get(key, "16"));
    }

    uhd::rx_streamer::sptr get_rx_stream(const uhd::stream_args_t& format) override
    {
        return make_receiver(d_radio, opened("rx", format, d_rx_channels));
    }

    uhd::tx_streamer::sptr get_tx_stream(const uhd::stream_args_t& format) override
    {
        return make_transmitter(d_radio, opened("tx", format, d_tx_channels));
    }

    bool recv_async_msg(uhd::async_metadata_t& /*metadata*/, double /*timeout*/) override
    {
        throw uhd::not_implemented_error("ask the transmit streamer");
    }

private:
    template <class T>
    uhd::property<T>& add(const std::string& path)
    {
        return _tree->create<T>(mboard + path);
    }

    uhd::property<double>& add_limited(const std::string& path, const meta_range_t& range)
    {
        return add<double>(path).set_coercer(
            [range](double value) { return range.clip(value, true); });
    }

    //! A value with its range, which is reported as \p name and kept in \p copy.
    void add_setting(const std::string& path,
                     const std::string& name,
                     const meta_range_t& range,
                     double* copy = nullptr)
    {
        add<meta_range_t>(path + "/range").set(range);
        add_limited(path + "/value", range)
            .set(copy ? *copy : 0)
            .add_coerced_subscriber(keeper(name, copy));
    }

    std::function<void(const double&)> keeper(const std::string& name, double* copy)
    {
        return [this, name, copy](double value) {
            const board::lock held(d_radio->mutex);
            if (copy)
                *copy = value;
            d_radio->report(name, std::to_string(value));
        };
    }

    void add_clock()
    {
        add<time_spec_t>("time/now")
            .set_publisher([this] {
                const board::lock held(d_radio->mutex);
                return d_radio->now();
            })
            .add_coerced_subscriber([this](const time_spec_t& time) {
                const board::lock held(d_radio->mutex);
                d_radio->set_time(time);
            });
        add<time_spec_t>("time/cmd");
        add<int>("sensors");
        add<std::string>("clock_source/value").set("internal");
        add<std::string>("time_source/value").set("none");
    }

    void add_direction(const std::string& way,
                       std::array<tuning, channels>& tunings,
                       const meta_range_t& gains,
                       const names& antennas)
    {
        add<uhd::usrp::subdev_spec_t>(way + "_subdev_spec").set({ "A:A A:B" });
        add<std::vector<std::size_t>>(way + "_chan_dsp_mapping").set({ 0, 1 });
        add<int>(way + "_codecs/A/gains");
        for (std::size_t channel = 0; channel < channels; ++channel) {
            const std::string name = way + std::to_string(channel);
            const fs_path dsp = fs_path(way + "_dsps") / channel;
            add<meta_range_t>(dsp / "rate/range").set_publisher([this] {
                return rates();
            });
            add<double>(dsp / "rate/value")
                .set_coercer([this](double rate) { return nearest_rate(rate); })
                .add_coerced_subscriber(keeper(name + "_rate", &tunings[channel].rate))
                .set_publisher([rate = &tunings[channel].rate] { return *rate; });
            // The mixer alone tunes, so an LO offset is not simulated.
            add_setting(dsp / "freq", name + "_dsp_freq", { 0.0, 0.0 });

            const fs_path front =
                fs_path("dboards/A") / (way + "_frontends") / (channel == 0 ? "A" : "B");
            add_setting(
                front / "freq", name + "_freq", { 50e6, 6e9 }, &tunings[channel].hertz);
            add_setting(front / "gains/PGA", name + "_gain", gains);
            add_setting(front / "bandwidth", name + "_bandwidth", { 200e3, 56e6 });
            add<bool>(front / "use_lo_offset").set(false);
            add<int>(front / "sensors");
            add<names>(front / "antenna/options").set(antennas);
            add<std::string>(front / "antenna/value")
                .set(antennas.back())
                .add_coerced_subscriber([this, name, antennas](const std::string& port) {
                    if (std::count(antennas.begin(), antennas.end(), port) == 0)
                        throw uhd::value_error("b200: unknown antenna option: " + port);
                    d_radio->report(name + "_antenna", port);
                });
        }
    }

    uhd::property<double>& master_clock()
    {
        return _tree->access<double>(fs_path(mboard) / "tick_rate");
    }

    meta_range_t rates()
    {
        meta_range_t all;
        for (int n = max_decimation; n > 0; n -= n > 256 ? 4 : n > 128 ? 2 : 1)
            all.emplace_back(master_clock().get() / n);
        return all;
    }

    // Unless it is fixed, the master clock becomes the rate times a power of two.
    double nearest_rate(double rate)
    {
        if (!d_has_fixed_clock) {
            if (rate > max_clock)
                throw uhd::value_error("the sample rate exceeds the maximum tick rate");
            master_clock().set(std::round(rate) *
                               std::exp2(std::floor(std::log2(max_clock / rate))));
        }
        return rates().clip(rate, true);
    }

    uhd::stream_args_t
    opened(const std::string& way, uhd::stream_args_t format, std::size_t& count)
    {
        if (format.otw_format.empty())
            format.otw_format = "sc16";
        if (format.channels.empty())
            format.channels = { 0 };
        count = format.channels.size();
        const auto& tunings = way == "rx" ? d_radio->rx : d_radio->tx;
        for (const std::size_t channel : format.channels)
            if ((d_has_fixed_clock ? master_clock().get() : tunings.at(channel).rate) >
                max_clock / static_cast<double>(count))
                throw uhd::value_error("two channels allow at most 30.72 MS/s");
        if (d_rx_channels + d_tx_channels == 3)
            throw uhd::runtime_error("b200: 2 RX 1 TX is not possible");
        d_radio->report(way + "_wire_format", format.otw_format);
        return format;
    }

    const std::shared_ptr<board> d_radio;
    const bool d_has_fixed_clock;
    std::size_t d_rx_channels = 0, d_tx_channels = 0;
};

UHD_STATIC_BLOCK(register_simulated_b210)
{
    uhd::device::register_device(
        [](const uhd::device_addr_t& hint) {
            // As with a real one, the first opening's arguments hold for later ones.
            uhd::device_addrs_t found;
            if (hint.get("type", "") == device_type)
                found.emplace_back("type=" + hint["type"] +
                                   ",serial=" + hint.get("serial", "0"));
            return found;
        },
        [](const uhd::device_addr_t& address) {
            return std::make_shared<device>(address);
        },
        uhd::device::USRP);
}

} // namespace
} // namespace b210
