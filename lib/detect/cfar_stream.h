// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/cfar_detector.h"
#include <gnuradio/gpudsp/device.h>
#include <array>

namespace gr::gpudsp {

/*!
 * CFAR along a stream of floats. Each segment is evaluated as a frame of one row, with
 * the earlier inputs that its windows need, so output lags input by train + guard.
 */
class cfar_stream final : public cfar_detector
{
public:
    cfar_stream(dev::device& device, const cfar_2d_settings& settings);

    //! The frame that stands for the stream: wide enough for every kind of window.
    static cfar_2d_settings settings_of(int train, int guard, const cfar_rule& rule);
    static stream_format format_of(const cfar_2d_settings& settings);

    //! Begins a new stream.
    void reset() { d_kept = 0; }

    //! Ends the stream: lists the detections among the inputs that no output covers.
    void judge_tail();

    std::size_t max_listed() const override { return d_segment; }
    void enqueue(const chunk& chunk) override;

private:
    void judge(dev::stream& stream,
               const float* in,
               int count,
               float* verdict,
               float* threshold);

    const int d_reach;
    const int d_segment;
    //! Double-buffered, since a copy must not overlap itself.
    std::array<dev::array<float>, 2> d_rows;
    int d_kept = 0; //!< Earlier inputs at the start of the first.
};

} // namespace gr::gpudsp
