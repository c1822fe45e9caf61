// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_factor.h"
#include "detect/hit_list.h"
#include "detect/negative_watch.h"
#include "runtime/handover.h"
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp {

/*!
 * An engine with its factors. As an operation it evaluates frames, one row per item, and
 * outputs the detections and the threshold.
 */
class cfar_detector final : public operation
{
public:
    //! With a \p segment, jobs are runs of up to that many columns in one endless row.
    cfar_detector(dev::device& device, const cfar_2d_settings& settings, int segment = 0);

    static stream_format format_of(const cfar_2d_settings& settings);

    // Thread-safe. A change takes effect at refresh().
    cfar_rule rule() const;
    double full_factor() const { return d_full_factor; }
    void set_threshold(double pfa, double factor);
    void set_looks(int looks);

    //! No chunk may be in flight.
    void refresh() { d_factors.refresh(); }

    //! Logs, once, that finished chunks held a negative value.
    void warn_if_negative(gr::logger& log) { d_negatives.report(log); }

    //! Whether detections are listed. The list is allocated when first needed.
    void set_listing(bool on);
    //! From now on, listed peaks have their `floor` and `ridge`.
    void measure_peaks() { d_measures_peaks = true; }
    bool is_listing() const { return d_is_listing; }
    //! While listing, the max items that may pass before take_hits().
    std::size_t max_listed() const
    {
        return d_segment > 0 ? d_segment : d_list_frames * d_geometry.rows.size;
    }
    //! \p items, or fewer if the list could not hold their detections.
    std::size_t fit_to_list(std::size_t items) const
    {
        return d_is_listing ? std::min(items, max_listed()) : items;
    }
    //! No chunk may be in flight.
    const ranked_hits& take_hits(std::size_t maximum) { return d_list->take(maximum); }

    void enqueue(const chunk& chunk) override;

    //! A job for whole frames, with its array pointers unset.
    cfar_job make_job() const;
    //! Its frames, or its segment, follow the earlier ones in the list.
    void run(const cfar_job& job, dev::stream& stream);

private:
    struct factors : cfar_factors {
        factors(dev::device& device, const cfar_factors& solved)
            : cfar_factors(solved), on_device(device, by_kind)
        {
        }

        dev::array<float> on_device;
    };

    void set_rule(const cfar_rule& rule);

    const cfar_geometry d_geometry;
    const int d_segment, d_widest, d_list_frames;
    std::unique_ptr<hit_list> d_list;
    bool d_is_listing = false, d_measures_peaks = false;
    runtime::handover<factors> d_factors;
    const cfar_engine d_engine;
    negative_watch d_negatives;

    mutable std::mutex d_rule_mutex;
    cfar_rule d_rule;
    std::atomic<double> d_full_factor;
};

} // namespace gr::gpudsp
