// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include <gnuradio/gpudsp/power_spectrum.h>
#include <gnuradio/gpudsp/scanner.h>

namespace gr::gpudsp {
namespace {

constexpr double bin_hertz = 1e3; // Parts the narrowest channels in use, and sees 1 ms.
constexpr int min_fft_size = 32, max_fft_size = 1 << 20;

// So a Hann window weighs every sample alike, and shows a pulse shorter than itself.
constexpr double overlap = 0.75;

constexpr double stretch_seconds = 0.016; // Fits between the slots of common TDMA radios.
constexpr double look_back_seconds = 3600; // A longer wide signal becomes the floor.

//! The nearest of 2^n and 3 * 2^n, which transform fastest.
int fft_size_for(double samp_rate)
{
    int size = min_fft_size;
    while (size < max_fft_size && 1.2 * size * bin_hertz < samp_rate)
        size += size % 3 == 0 ? size / 3 : size / 2;
    return size;
}

class scanner_impl final : public scanner
{
public:
    scanner_impl(const scanner_settings& s, const std::string& device)
        : hier_block2("gpudsp_scanner",
                      io_signature::make(1, 1, sizeof(gr_complex)),
                      io_signature::make(0, 0, 0)),
          d_fft_size(s.fft_size != 0 ? s.fft_size : fft_size_for(s.samp_rate)),
          d_spectrum(power_spectrum::make(d_fft_size,
                                          s.average,
                                          s.window,
                                          s.samp_rate,
                                          s.center_freq,
                                          device,
                                          s.average == 1 ? overlap : 0))
    {
        const double row_rate = s.samp_rate / d_spectrum->decimation();
        const auto rows = [&](int given, double seconds, double least, double limit) {
            return given != 0 ? given
                              : static_cast<int>(std::clamp(
                                    std::round(seconds * row_rate), least, limit));
        };
        const int max_train = std::max((1 << 24) / d_fft_size, 2);
        burst_settings search{ d_fft_size, 0, s.pfa, s.looks, s.min_rows, s.max_gap };
        search.train = rows(s.train, stretch_seconds, 2, max_train);
        search.relearn_rows = rows(s.relearn_rows, look_back_seconds, 1, 1 << 29);
        d_detector = burst_detector::make(search, device);
        d_spectrum->set_expected_rate(s.samp_rate);
        d_detector->set_expected_rate(row_rate);

        connect(self(), 0, d_spectrum, 0);
        connect(d_spectrum, 0, d_detector, 0);
        for (const char* port : { "bursts", "active", "floor", "error" }) {
            message_port_register_hier_out(pmt::intern(port));
            msg_connect(d_detector, port, self(), port);
        }
        msg_connect(d_spectrum, "error", self(), "error");
    }

    int fft_size() const override { return d_fft_size; }
    std::string device() const override { return d_detector->device(); }

    std::string error() const override
    {
        const std::string first = d_spectrum->error();
        return first.empty() ? d_detector->error() : first;
    }

    void set_center_freq(double center_freq) override
    {
        d_spectrum->set_center_freq(center_freq);
    }

    void set_max_latency(double seconds) override
    {
        d_spectrum->set_max_latency(seconds);
        d_detector->set_max_latency(seconds);
    }

    void ignore(const frequency_ranges& ranges, double min_snr_db) override
    {
        d_detector->ignore(ranges, min_snr_db);
    }
    std::uint64_t left_out() const override { return d_detector->left_out(); }

private:
    const int d_fft_size;
    const power_spectrum::sptr d_spectrum;
    burst_detector::sptr d_detector;
};

} // namespace

scanner::sptr scanner::make(const scanner_settings& settings, const std::string& device)
{
    require_positive("samp_rate", settings.samp_rate);
    return gnuradio::make_block_sptr<scanner_impl>(settings, device);
}

} // namespace gr::gpudsp
