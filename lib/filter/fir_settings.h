// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "filter/fir_engine.h"
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp {

constexpr int max_channels = 1024;
constexpr int max_bank_taps = 1 << 25; //!< Over all channels, as each has its own copy.
constexpr int max_decimation = 1 << 24;
constexpr int max_interpolation = 1 << 20;

template <class T>
constexpr sample_type sample_type_of = sizeof(T) == 2   ? sample_type::int16
                                       : sizeof(T) == 4 ? sample_type::float32
                                                        : sample_type::complex64;

//! The taps dealt out to \p count branches, which are padded with zeros.
inline std::vector<std::vector<float>> polyphase_branches(const std::vector<float>& taps,
                                                          int count)
{
    std::vector branches(count, std::vector<float>(divide_up(taps.size(), count)));
    for (std::size_t i = 0; i < taps.size(); ++i)
        branches[i % count][i / count] = taps[i];
    return branches;
}

//! Any filter of the family, in its user's terms.
struct fir_settings {
    sample_type input = sample_type::complex64;
    sample_type output = sample_type::complex64;
    std::vector<std::complex<float>> taps;
    int interpolation = 1;
    int decimation = 1;

    //! A translating filter has one centre, and a bank one for each channel, in Hz.
    std::vector<double> center_freqs;
    double sampling_freq = 1;
    //! The channels leave as one vector, not on a port each.
    bool vector_output = false;

    //! The first output is the first whose taps all lie on the stream, as in a resampler.
    bool skips_start = false;

    template <class In, class Out, class Tap>
    static fir_settings
    of(const std::vector<Tap>& taps, int interpolation, int decimation)
    {
        fir_settings settings;
        settings.input = sample_type_of<In>;
        settings.output = sample_type_of<Out>;
        settings.taps.assign(taps.begin(), taps.end());
        settings.interpolation = interpolation;
        settings.decimation = decimation;
        return settings;
    }

    //! Throws std::invalid_argument for the first value that breaks a rule.
    void validate() const;

    std::size_t channels() const { return std::max<std::size_t>(center_freqs.size(), 1); }

    //! The branches: the phases of the ratio, or the taps moved up to each centre.
    fir_design design() const;

    //! The step, for each output, of the oscillator that brings a channel down to zero.
    std::uint64_t rotation_step(std::size_t channel) const;

    //! The stream format for chunks of any size, with no history.
    stream_format format() const;
    //! The stream format for a block: whole steps, and history where it is in sync.
    stream_format block_format() const;
};

} // namespace gr::gpudsp
