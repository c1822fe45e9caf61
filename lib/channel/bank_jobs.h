// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps around the transforms of receiver_bank and channelizer_ccf.
//
// A job that can be called is for for_each(), and one with write() for
// for_each_transposed().

#include "device/for_each.h"
#include "filter/delay_line.h"
#include "iq.h"
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp::channel {

//! The highest power of two of rows that fits in \p points, and at least 1.
inline std::size_t rows_in(std::size_t points, std::size_t row_points)
{
    return next_power_of_two(points / row_points / 2 + 1);
}

//! A chunk, with the stream's earlier samples before it and zeros after it.
struct padded_input {
    const iq* past_end;
    const iq* fresh;
    std::int64_t size;

    padded_input(const delay_line& past, const chunk& chunk)
        : past_end(reinterpret_cast<const iq*>(past.data() + past.size())),
          fresh(chunk.input<iq>()),
          size(static_cast<std::int64_t>(chunk.items))
    {
    }

    GPUDSP_SHARED iq operator[](std::int64_t i) const
    {
        return i >= size ? iq{} : (i < 0 ? past_end : fresh)[i];
    }
};

struct grid {
    int rows, cols;
    iq* out;

    GPUDSP_SHARED iq& at(int row, int col) const { return out[row * cols + col]; }
};

//! Copies a stretch of the padded input into one row.
struct join_input {
    padded_input in;
    std::int64_t first;
    iq* out;

    GPUDSP_SHARED void operator()(int, int col) const { out[col] = in[first + col]; }
};

//! How a stream is cut for fast convolution, in its own samples.
struct segmenting {
    int size, hop;
    int lag; //!< At each end, for which the filter reaches outside.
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
    const iq* spectra;
    int size, channels;
    const tuning* tunings;
    const float* skirt;

    GPUDSP_SHARED iq read(int row, int col) const
    {
        const tuning& channel = tunings[row % channels];
        const int offset = 2 * col < cols ? col : col - cols;
        const float distance =
            fabsf(static_cast<float>(offset) - channel.fraction) * channel.bin_width;
        constexpr float steps = skirt_steps,
                        scale = steps / (stopband_edge - passband_edge);
        const float slope = (distance - passband_edge) * scale;
        const float place = slope < 0 ? 0 : slope < steps ? slope : steps;
        const int step = static_cast<int>(place);
        const float gain = skirt[step] + (place - static_cast<float>(step)) *
                                             (skirt[step + 1] - skirt[step]);
        const int bin = channel.bin + offset; // Less than `size` from 0.
        return spectra[row / channels * size + bin + (bin < 0 ? size : 0)] * gain;
    }

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        at(row, col) = read(row, col);
    }
};

//! Shifts each channel by what its nearest bin has left, and joins the segments' valid
//! parts into vectors. A row is a channel, and a column an output.
struct mix_channels : grid, segmenting {
    const iq* in;
    int skipped; //!< Valid outputs that lie before the start of the stream.
    const tuning* tunings;
    std::uint64_t first_input, input_hop; //!< Where the segments start in the stream.

    GPUDSP_SHARED iq read(int /*frame*/, int row, int col) const
    {
        const int segment = (col + skipped) / hop, i = (col + skipped) % hop + lag;
        return mixed(in[(segment * rows + row) * size + i], row, segment, i);
    }

    //! \p x is point \p i of its segment.
    GPUDSP_SHARED iq mixed(iq x, int row, int segment, int i) const
    {
        const tuning& channel = tunings[row];
        const std::uint64_t start =
            channel.phase_step * (first_input + segment * input_hop);
        const float turns =
            static_cast<float>(static_cast<std::int32_t>(start >> 32)) * 0x1p-32F +
            channel.fraction * static_cast<float>(i) * (1 / static_cast<float>(size));
        const float angle = turns * static_cast<float>(2 * M_PI);
#ifdef __CUDA_ARCH__
        return x * iq{ __cosf(angle), -__sinf(angle) };
#else
        return x * iq{ std::cos(angle), -std::sin(angle) };
#endif
    }

    GPUDSP_SHARED void write(int /*frame*/, int row, int col, iq value) const
    {
        out[col * rows + row] = value;
    }
};

//! On a GPU, one kernel gathers, transforms and mixes segments of this usual size.
constexpr int fused_size = 512;
void receive_on_cuda(const gather_bins& gather,
                     const mix_channels& mix,
                     dev::stream& stream);

//! The channelizer's filters. A row is an output, which has the branches rotated.
struct filter_branches : grid {
    padded_input in;
    std::int64_t first; //!< The oldest input that row 0 needs.
    const float* taps;  //!< `length` rows, for the oldest input first.
    int length;
    int step;     //!< Inputs from one row to the next.
    int rotation; //!< Of row 0 to the right. Each row adds `step`.

    GPUDSP_SHARED iq filtered(int row, int branch) const
    {
        iq sum{};
        for (int i = branch; i < length * cols; i += cols)
            sum = sum + in[first + std::int64_t{ row } * step + i] * taps[i];
        return sum;
    }

    GPUDSP_SHARED int branch_at(int row, int col) const
    {
        const int shifted = col - (rotation + row * step) % cols;
        return shifted + (shifted < 0 ? cols : 0);
    }

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        at(row, col) = filtered(row, branch_at(row, col));
    }
};

//! Applies the channel map to vectors of \p channels.
struct pick_channels : grid {
    const iq* in;
    int channels;
    const int* map;

    GPUDSP_SHARED iq read(int /*frame*/, int row, int col) const
    {
        return in[row * channels + map[col]];
    }

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        at(row, col) = read(0, row, col);
    }
};

//! The same, with a port for each column.
struct fill_ports : pick_channels {
    static constexpr int max_ports = 256; //!< What fits in a kernel's arguments.
    iq* ports[max_ports];

    GPUDSP_SHARED void write(int /*frame*/, int row, int col, iq value) const
    {
        ports[col][row] = value;
    }
};

// The filters have faster code of their own, for run_job().
void run_on_cpu(const filter_branches& job);
void run_on_cuda(const filter_branches& job, dev::stream& stream);

} // namespace gr::gpudsp::channel
