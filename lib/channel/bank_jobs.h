// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps around the transforms of receiver_bank and channelizer_ccf, for run_job().
//
// A job covers a grid of `rows` x `cols`. It reads the value of each cell, which is
// fastest along a row, and writes it: along a row too, or along a column if it
// `transposes`.

#include "device/backend.h"
#include "integers.h"
#include <cmath>

namespace gr::gpudsp::bank {

//! A complex sample that both back ends can compute with.
struct alignas(8) sample {
    float re, im;
};

//! A chunk, with the stream's earlier samples before it and zeros after it.
struct padded_input {
    const sample* past_end;
    const sample* fresh;
    std::int64_t size;

    GPUDSP_SHARED sample operator[](std::int64_t i) const
    {
        return i >= size ? sample{} : (i < 0 ? past_end : fresh)[i];
    }
};

struct grid {
    int rows, cols;
    sample* out;

    static constexpr bool transposes = false;
    GPUDSP_SHARED void write(int row, int col, sample value) const
    {
        out[row * cols + col] = value;
    }
};

//! Lays overlapping segments of the input out as rows.
struct cut_segments : grid {
    padded_input in;
    std::int64_t first, hop;

    GPUDSP_SHARED sample read(int row, int col) const
    {
        return in[first + row * hop + col];
    }
};

//! A receiver's place in the spectrum of a segment.
struct tuning {
    std::uint64_t phase_step; //!< Per input sample; 2^64 is a turn.
    int bin;                  //!< The nearest to the centre, which may be negative.
    float fraction;           //!< From there to the centre, in bins.
    float bin_width;          //!< In bandwidths.
};

//! A receiver's filter falls between these offsets, in bandwidths, in a table's steps.
constexpr float passband_edge = 0.5F, stopband_edge = 0.6F;
constexpr int skirt_steps = 512;

//! Filters the bins around each channel's centre. A row is one channel of one segment.
struct gather_bins : grid {
    const sample* spectra;
    int size, channels;
    const tuning* tunings;
    const float* skirt;

    GPUDSP_SHARED sample read(int row, int col) const
    {
        const tuning& channel = tunings[row % channels];
        const int offset = 2 * col < cols ? col : col - cols;
        const float distance =
            fabsf(static_cast<float>(offset) - channel.fraction) * channel.bin_width;
        const float place =
            (distance - passband_edge) * (skirt_steps / (stopband_edge - passband_edge));
        if (place >= skirt_steps)
            return {};
        float gain = skirt[0];
        if (place > 0) {
            const int step = static_cast<int>(place);
            gain = skirt[step] +
                   (place - static_cast<float>(step)) * (skirt[step + 1] - skirt[step]);
        }
        const int bin = channel.bin + offset; // Less than `size` from 0.
        const sample x = spectra[row / channels * size + bin + (bin < 0 ? size : 0)];
        return { x.re * gain, x.im * gain };
    }
};

//! Shifts each channel by what its nearest bin has left, and joins the segments' valid
//! parts into vectors. A row is a channel, and a column an output.
struct mix_channels : grid {
    const sample* in;
    int size, hop, lag; //!< Of a segment, in outputs.
    int skipped;        //!< Valid outputs that lie before the start of the stream.
    const tuning* tunings;
    std::uint64_t first_input, input_hop; //!< Where the segments start in the stream.

    GPUDSP_SHARED sample read(int row, int col) const
    {
        const int segment = (col + skipped) / hop, i = (col + skipped) % hop + lag;
        const tuning& channel = tunings[row];
        const std::uint64_t start =
            channel.phase_step * (first_input + segment * input_hop);
        const float turns =
            static_cast<float>(static_cast<std::int32_t>(start >> 32)) * 0x1p-32F +
            channel.fraction * static_cast<float>(i) * (1 / static_cast<float>(size));
        const float angle = turns * static_cast<float>(2 * M_PI);
#ifdef __CUDA_ARCH__
        const float cosine = __cosf(angle), sine = __sinf(angle);
#else
        const float cosine = std::cos(angle), sine = std::sin(angle);
#endif
        const sample x = in[(segment * rows + row) * size + i];
        return { x.re * cosine + x.im * sine, x.im * cosine - x.re * sine };
    }

    static constexpr bool transposes = true;
    GPUDSP_SHARED void write(int row, int col, sample value) const
    {
        out[col * rows + row] = value;
    }
};

template <class Job>
void run_on_cpu(const Job& job);
template <class Job>
void run_on_cuda(const Job& job, dev::stream& stream);

} // namespace gr::gpudsp::bank
