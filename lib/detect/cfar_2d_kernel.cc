// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_detector.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/kernel/cfar_2d.h>

namespace gr::gpudsp::kernel {

struct cfar_2d::impl {
    impl(dev::device& device, const cfar_2d_settings& settings)
        : detector(device, settings),
          runner(detector),
          rows(settings.rows),
          cols(settings.cols)
    {
    }

    void run(const float* frames, std::size_t count, float* verdict, float* threshold)
    {
        detector.set_listing(!verdict && !threshold);
        runner.run(frames, count * rows, { verdict, threshold });
        detector.warn_if_negative(log);
    }

    cfar_detector detector;
    runtime::array_runner runner;
    const std::size_t rows, cols;
    gr::logger log{ "gpudsp_cfar_2d" };
};

cfar_2d::cfar_2d(const cfar_2d_settings& settings, const std::string& device)
    : d_impl(std::make_unique<impl>(dev::select(device), settings))
{
}

cfar_2d::cfar_2d(cfar_2d&&) noexcept = default;
cfar_2d& cfar_2d::operator=(cfar_2d&&) noexcept = default;
cfar_2d::~cfar_2d() = default;

std::string cfar_2d::device() const { return d_impl->detector.compute_device().name(); }

double cfar_2d::factor() const { return d_impl->detector.full_factor(); }

void cfar_2d::detect(const float* frames, std::size_t count, float* out)
{
    d_impl->run(frames, count, out, nullptr);
}

void cfar_2d::threshold(const float* frames, std::size_t count, float* out)
{
    d_impl->run(frames, count, nullptr, out);
}

std::vector<detection>
cfar_2d::find(const float* frames, std::size_t count, bool peaks_only)
{
    std::vector<detection> found;
    const std::size_t maximum = d_impl->detector.max_listed() / d_impl->rows;
    for (std::size_t first = 0; first < count; first += maximum) {
        d_impl->run(frames + first * d_impl->rows * d_impl->cols,
                    std::min(maximum, count - first),
                    nullptr,
                    nullptr);
        for (detection hit :
             d_impl->detector.take_hits(d_impl->rows * d_impl->cols).hits) {
            hit.frame += static_cast<std::int64_t>(first);
            if (hit.peak || !peaks_only)
                found.push_back(hit);
        }
    }
    if (count > 1)
        std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) {
            return a.power > b.power;
        });
    return found;
}

} // namespace gr::gpudsp::kernel
