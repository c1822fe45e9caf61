// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/dicts.h"
#include "runtime/radio_time.h"
#include <deque>

namespace gr::gpudsp {

/*!
 * When a USRP's transmitter was silent, by its `async_msgs`.
 *
 * An underflow begins a silence. Each packet that then comes late is dropped, with a time
 * error, and sending resumes with the first that is in time.
 */
class outages
{
public:
    using radio_time = runtime::radio_time;

    explicit outages(double samp_rate) : d_margin(max_packets / samp_rate) {}

    //! Returns whether \p message begins an outage.
    bool note(const pmt::pmt_t& message)
    {
        const pmt::pmt_t fields = pmt::is_pair(message) ? pmt::cdr(message) : message;
        const pmt::pmt_t when = runtime::field(fields, "time_spec");
        const pmt::pmt_t codes = runtime::field(fields, "event_code");
        if (!pmt::is_pair(when) || !pmt::is_pair(codes))
            return false;
        const auto time =
            radio_time::from(pmt::make_tuple(pmt::car(when), pmt::cdr(when)));
        const std::string code = pmt::write_string(pmt::car(codes));
        if (!time || code == "burst_ack")
            return false;

        // The message that began an outage can be lost, so the latest one is reopened.
        const bool begins = code != "time_error" || d_spans.empty();
        if (begins)
            d_spans.push_back(
                { code == "time_error" ? radio_time{} : *time + -d_margin, {} });
        d_spans.back().end = *time + (code.find("underflow") == 0 ? max_stall : d_margin);
        return begins;
    }

    struct stretch {
        bool is_silent;
        double seconds;
    };

    //! The transmitter's state at \p time, and how long it lasts. Times must not go back.
    stretch at(const radio_time& time)
    {
        while (d_spans.size() > 1 && d_spans.front().end - time <= 0)
            d_spans.pop_front();
        if (d_spans.empty() || d_spans.front().end - time <= 0)
            return { false, INFINITY };
        const span& next = d_spans.front();
        return next.begin - time > 0 ? stretch{ false, next.begin - time }
                                     : stretch{ true, next.end - time };
    }

private:
    static constexpr double max_packets = 16384; //!< Two of a B210's largest, in samples.
    //! No message comes while the host is stalled, so an underflow lasts until the next.
    static constexpr double max_stall = 1;

    struct span {
        radio_time begin, end;
    };
    double d_margin;
    std::deque<span> d_spans;
};

} // namespace gr::gpudsp
