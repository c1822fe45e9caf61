// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_engine.h"
#include "runtime/handover.h"
#include "runtime/operation.h"

namespace gr::gpudsp {

/*!
 * An engine with its factors. As an operation it judges frames, a row an item; its
 * outputs are the verdict and the threshold. Less than a frame gives zeros.
 */
class cfar_detector : public runtime::operation
{
public:
    cfar_detector(dev::device& device, const cfar_2d_settings& settings)
        : cfar_detector(device, settings, settings.cols)
    {
    }
    ~cfar_detector() override;

    static runtime::stream_format format_of(const cfar_2d_settings& settings);

    // For any thread. A change takes effect at refresh().
    cfar_rule rule() const;
    double full_factor() const;
    void set_threshold(double pfa, double factor);

    //! No piece may be in flight.
    void refresh() { d_next.take(d_factors); }

    //! Logs, once, that finished pieces held a negative value.
    void warn_if_negative(const std::string& name);

    void enqueue(const runtime::piece& piece) override;

protected:
    //! \p widest is the most columns that one job will judge.
    cfar_detector(dev::device& device, const cfar_2d_settings& settings, int widest);

    //! A job for whole frames that lacks its arrays.
    cfar_job make_job() const;
    cfar_engine& engine() { return *d_engine; }

private:
    struct factors;

    dev::device& d_device;
    const cfar_geometry d_geometry;
    std::unique_ptr<factors> d_factors;
    runtime::handover<factors> d_next;
    const std::unique_ptr<cfar_engine> d_engine;
    dev::memory d_saw_negative;
    bool d_has_warned = false;

    mutable std::mutex d_rule_mutex;
    cfar_rule d_rule;
    double d_full_factor;
};

} // namespace gr::gpudsp
