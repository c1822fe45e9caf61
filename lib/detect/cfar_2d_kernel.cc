// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_detector.h"
#include "device/select.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/kernel/cfar_2d.h>

namespace gr::gpudsp::kernel {

struct cfar_2d::impl {
    impl(dev::device& device, const cfar_2d_settings& settings)
        : detector(device, settings),
          runner(device, cfar_detector::format_of(settings)),
          rows(settings.rows)
    {
    }

    void run(const float* frames, std::size_t count, float* verdict, float* threshold)
    {
        runner.run(detector, frames, count * rows, { verdict, threshold });
        detector.warn_if_negative("gpudsp_cfar_2d");
    }

    cfar_detector detector;
    runtime::array_runner runner;
    const std::size_t rows;
};

cfar_2d::cfar_2d(const cfar_2d_settings& settings, const std::string& device)
    : d_impl(std::make_unique<impl>(dev::select(device), settings))
{
}

cfar_2d::cfar_2d(cfar_2d&&) noexcept = default;
cfar_2d& cfar_2d::operator=(cfar_2d&&) noexcept = default;
cfar_2d::~cfar_2d() = default;

std::string cfar_2d::device() const { return d_impl->runner.device().name(); }

double cfar_2d::factor() const { return d_impl->detector.full_factor(); }

void cfar_2d::detect(const float* frames, std::size_t count, float* out)
{
    d_impl->run(frames, count, out, nullptr);
}

void cfar_2d::threshold(const float* frames, std::size_t count, float* out)
{
    d_impl->run(frames, count, nullptr, out);
}

} // namespace gr::gpudsp::kernel
