// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "array/transposition.h"
#include "fft/fft.h"
#include "radar/doppler_design.h"
#include "radar/map_steps.h"

namespace gr::gpudsp {

//! The end of every map: from weighted rows of ranges, by way of their Doppler spectra.
struct doppler_transform {
    static constexpr int max_points = 1 << 24; //!< Along either axis.

    //! Small frames are taken several at a time.
    static int frames_at_once(const dev::device& device,
                              const range_doppler_settings& settings)
    {
        const int cells = device.code() == dev::backend::cuda ? 1 << 21 : 1 << 15;
        return std::max(cells / (settings.samples * settings.pulses), 1);
    }

    //! Rows are \p row_pitch long. \p gains scale the power of the first columns.
    doppler_transform(dev::device& device,
                      const range_doppler_settings& settings,
                      int row_pitch,
                      const std::vector<float>& gains)
        : pulses(settings.pulses),
          samples(settings.samples),
          pitch(row_pitch),
          max_frames(frames_at_once(device, settings)),
          design(settings),
          weights(device, design.weights),
          leaks(device, design.leaks),
          rows(device, static_cast<std::size_t>(max_frames) * pulses * pitch),
          scratch(device, rows.size()),
          row_gains(device, design.gains),
          column_gains(device, gains),
          fft(make_fft(device, { pulses, true, rows.size() / pulses }))
    {
    }

    //! Transforms `rows`, and returns the job that writes their power to \p out.
    detection_map_job run(int frames, float* out, dev::stream& stream) const
    {
        const auto count = static_cast<std::size_t>(frames);
        run_job(
            transposition_job<std::uint64_t>{
                reinterpret_cast<const std::uint64_t*>(rows.data()),
                reinterpret_cast<std::uint64_t*>(scratch.data()),
                count,
                pulses,
                pitch },
            stream);
        fft->run({ scratch.data(), rows.data(), count * pitch }, stream);
        return { rows.data(),
                 out,
                 frames,
                 pulses,
                 samples,
                 pitch,
                 row_gains.data(),
                 column_gains.data(),
                 static_cast<int>(column_gains.size()),
                 design.removes_mean ? reinterpret_cast<const float*>(leaks.data())
                                     : nullptr };
    }

    const int pulses, samples, pitch, max_frames;
    const doppler_design design;
    const dev::array<gr_complex> weights, leaks, rows, scratch;
    const dev::array<float> row_gains, column_gains;
    const std::unique_ptr<fft_engine> fft;
};

} // namespace gr::gpudsp
