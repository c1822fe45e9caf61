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
        this->message_port_register_out(d_port);
    }

    virtual void begin_stream(bool resumes) = 0;
    //! As begin_call().
    virtual std::size_t cut_call(std::size_t items) = 0;

    // These two come after each call, if anything is connected to the detections port.
    virtual std::size_t max_reported() { return std::numeric_limits<int>::max(); }
    virtual void report(const ranked_hits& found) = 0;

    void publish(const pmt::pmt_t& message) { this->message_port_pub(d_port, message); }

    Detector d_detector;

private:
    void restart(bool resumes) final
    {
        d_detector.set_listing(!pmt::is_null(this->message_subscribers(d_port)));
        begin_stream(resumes);
    }

    std::size_t begin_call(std::size_t items) final
    {
        d_detector.refresh();
        return cut_call(d_detector.is_listing() ? std::min(items, d_detector.max_listed())
                                                : items);
    }

    void enqueue(const runtime::chunk& chunk) final { d_detector.enqueue(chunk); }
    void end_call() final
    {
        d_detector.warn_if_negative(*this->d_logger);
        if (d_detector.is_listing())
            report(d_detector.take_hits(max_reported()));
    }

    const pmt::pmt_t d_port = pmt::intern("detections");
};

} // namespace gr::gpudsp
