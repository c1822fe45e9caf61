// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "detect/sidelobes.h"
#include "fft/fft.h"
#include "iq.h"
#include <gnuradio/gpudsp/range_doppler.h>

namespace gr::gpudsp {

//! How rows of samples become ranges, so that a unit echo on a bin gives 1.
struct range_compression {
    //! The length of a row in memory: its samples, and the zeros that must follow them.
    int pitch;
    //! For each column, a factor on its power. Any further columns hold nothing, and
    //! repeat the last of these, since zeros would lower a detector's threshold.
    std::vector<float> gains;
    axis_response response;
    std::function<void(const iq* in, iq* out, int frames, dev::stream&)> run;
};

range_compression matched_filter(dev::device& device,
                                 const range_doppler_settings& settings,
                                 std::vector<gr_complex> reference);
range_compression beat_spectrum(dev::device& device,
                                const range_doppler_settings& settings);

//! What is done along the pulses of a frame: MTI, window, and the scale of the result.
struct doppler_design {
    explicit doppler_design(const range_doppler_settings& settings);

    int order; //!< How often the difference of successive pulses is taken.
    //! For each pulse: the window, and the phase ramp that puts zero Doppler in the
    //! middle. The first `order` are zero, since those pulses lack their predecessors.
    std::vector<gr_complex> weights;
    //! For each row of the map, a factor on its power.
    std::vector<float> gains;
    //! With mti_filter::mean, for each row, a constant's value there over that at zero.
    std::vector<gr_complex> leaks;
    axis_response response;
};

//! The end of every map: from weighted rows of ranges, by way of their Doppler spectra.
struct doppler_transform {
    static constexpr int max_points = 1 << 24; //!< Along either axis.

    //! Small frames are taken several at a time.
    static int frames_at_once(const dev::device& device,
                              const range_doppler_settings& settings);

    doppler_transform(dev::device& device,
                      const range_doppler_settings& settings,
                      const range_compression& ranges);

    //! Transforms `rows`, and adds their power to \p out as that of one of the channels.
    void run(int frames,
             float* out,
             dev::stream& stream,
             int channel = 0,
             iq* values = nullptr) const;

    //! Adds the axes, given in m/s per row and in metres, and the sidelobes to a tag.
    void describe(pmt::pmt_t& frame,
                  double velocity_step,
                  double first_range,
                  double range_step) const;

    const int pulses, samples, channels, pitch, max_frames;
    const doppler_design design;
    const pmt::pmt_t sidelobes;
    const dev::array<gr_complex> weights, leaks;
    const dev::array<iq> rows, scratch;
    const dev::array<float> row_gains, column_gains;
    const std::unique_ptr<fft_engine> fft;
};

} // namespace gr::gpudsp
