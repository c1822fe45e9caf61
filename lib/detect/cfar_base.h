// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_detector.h"
#include "device/select.h"
#include "runtime/block_base.h"

namespace gr::gpudsp {

//! What both CFAR blocks share, around a \p Detector, which is a cfar_detector.
template <class Interface, class Detector>
class cfar_base : public runtime::sync_base<Interface>
{
public:
    double factor() const final { return d_detector.full_factor(); }
    double pfa() const final { return d_detector.rule().pfa; }
    void set_factor(double factor) final { set_threshold(pfa(), factor); }
    void set_pfa(double pfa) final { set_threshold(pfa, 0); }
    void set_threshold(double pfa, double factor) final
    {
        d_detector.set_threshold(pfa, factor);
    }

protected:
    cfar_base(const cfar_2d_settings& settings, const std::string& device)
        : runtime::sync_base<Interface>(dev::select(device),
                                        Detector::format_of(settings)),
          d_detector(this->compute_device(), settings)
    {
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_detector.refresh();
        return items;
    }

    void enqueue(const runtime::piece& piece) final { d_detector.enqueue(piece); }
    void end_call() override { d_detector.warn_if_negative(this->alias()); }

    Detector d_detector;
};

} // namespace gr::gpudsp
