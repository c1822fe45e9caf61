// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps of the demodulator and the recorder, for for_each(). A column is a channel.

#include "array/elementwise.h"
#include "device/for_each.h"

namespace gr::gpudsp::channel {

// The squelch works in hops of about 5 ms.
constexpr int window_hops = 8;  //!< A carrier-to-noise ratio is measured over these.
constexpr int bridge_hops = 18; //!< The longest pause within a transmission.
constexpr int delay_hops = window_hops - 1 + bridge_hops;
constexpr int group = 8; //!< Audio samples that are filtered together.

//! The latest rows of a stream of vectors. It holds a power of two of them.
template <class T>
struct ring {
    T* data;
    unsigned mask, cols;

    GPUDSP_SHARED T& operator()(unsigned row, int col) const
    {
        return data[(row & mask) * cols + col];
    }
};

//! One row's taps for each audio sample of a group.
struct alignas(32) tap_row {
    float of[group];
};

struct mode_filter {
    const tap_row* taps;
    int length;
    int past; //!< Rows that it needs before a group's first.
    bool is_am;
};

//! Sums over a hop, with p = |x|^2 and z = x[n] conj(x[n - lag]). FM needs only two.
struct moments {
    float p, pp, envelope, z_re, z_im, z_abs, re_re, im_im, re_im;
    float spike; //!< The part of p that is the radio's DC spike.
};

//! A channel's latest transmission, in hops.
struct hop_span {
    std::int64_t begin, end;
};

//! A channel's quietest hop of late.
struct quietest {
    float power; //!< 0 if unknown. It rises by 1 dB a second, so that it is renewed.
    float noise; //!< The share of that which is not the spike.
};

//! The demodulator's state, and the part of the stream that one pass takes.
struct demodulation {
    int hop, decimation, lag;
    float open_snr, hold_snr;
    ring<float> baseband, snr, carrier, level;
    ring<moments> sums;
    iq* earlier; //!< The `lag` rows before `in`.

    // For each channel.
    const mode_filter* filters;
    float* turns; //!< Per sample, of its spike. 1 if it has none.
    quietest* lowest;
    hop_span* latest;

    const iq* in;
    int items;              //!< Zeros follow them.
    std::int64_t first_hop; //!< It counts from before the stream.
    bool is_retuned;        //!< Within the first hop.

    GPUDSP_SHARED iq at(int row, int col) const
    {
        const auto* from = row < 0 ? earlier + lag * sums.cols : in;
        return row < items ? from[row * static_cast<int>(sums.cols) + col] : iq{};
    }
};

//! The phase steps or the envelope of one hop, and its moments.
struct detect_job : demodulation {
    template <bool IsAm>
    GPUDSP_SHARED moments detect(int first, int col) const
    {
        moments sum{};
        iq previous = at(first - 1, col);
        for (int row = first; row < first + hop; row += group) {
            iq x[group]; // All loads come before the first store.
            for (int i = 0; i < group; ++i)
                x[i] = at(row + i, col);
            for (int i = 0; i < group; ++i) {
                const float p = norm(x[i]);
                const iq z = x[i] * conj(IsAm ? at(row + i - lag, col) : previous);
                const float value = IsAm ? std::sqrt(p) : formula::angle{}(z);
                baseband(first_hop * hop + row + i, col) = value;
                previous = x[i];
                sum.p += p;
                sum.pp += p * p;
                if constexpr (IsAm) {
                    sum.envelope += value;
                    sum.z_re += z.re;
                    sum.z_im += z.im;
                    sum.z_abs += std::sqrt(norm(z));
                    sum.re_re += z.re * z.re;
                    sum.im_im += z.im * z.im;
                    sum.re_im += z.re * z.im;
                }
            }
        }
        return sum;
    }

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        sums(first_hop + row, col) = filters[col].is_am ? detect<true>(row * hop, col)
                                                        : detect<false>(row * hop, col);
    }
};

void run_on_cpu(const grid_job<detect_job>& job);

//! A hop's power in a line where the spike would be.
struct line_job : demodulation {
    GPUDSP_SHARED void operator()(int row, int col) const
    {
        moments& sum = sums(first_hop + row, col);
        if ((is_retuned && row == 0) || (row + 1) * hop > items) {
            sum.spike = sum.p; // A cut hop cannot tell.
        } else if (turns[col] < 1) {
            const float angle = turns[col] * static_cast<float>(2 * M_PI);
            const iq turn{ std::cos(angle), std::sin(angle) };
            iq line{};
            for (int i = row * hop; i < (row + 1) * hop; ++i)
                line = line * turn + at(i, col);
            sum.spike = norm(line) / static_cast<float>(hop);
        }
    }
};

//! A spike is always there. A line that is stronger and purer than it was is a station.
struct steady_job : demodulation {
    GPUDSP_SHARED void operator()(int /*row*/, int col) const
    {
        quietest low = is_retuned ? quietest{} : lowest[col];
        for (int row = is_retuned ? 1 : 0; turns[col] < 1 && row < items / hop; ++row) {
            moments& sum = sums(first_hop + row, col);
            const float noise = 1 - sum.spike / sum.p;
            low.power *= 1.0012F;
            if (low.power == 0 || sum.p < low.power || std::isnan(low.power))
                low = { sum.p, noise };
            if (sum.p > 4 * low.power && 3 * noise < low.noise)
                sum.spike = 0;
        }
        lowest[col] = low;
    }
};

//! The carrier-to-noise ratio of the window that ends with a hop, and AM's carrier.
struct measure_job : demodulation {
    GPUDSP_SHARED void operator()(int row, int col) const
    {
        const unsigned first = first_hop + row - (window_hops - 1);
        const float whole = ratio(first, window_hops, col);
        // A TDMA slot or a packet fills only the middle. Noise is never so pure.
        constexpr float purer_than_noise = 30, times_the_whole = 4;
        const float brief =
            filters[col].is_am ? 0 : ratio(first + 2, window_hops - 4, col);
        snr(first, col) =
            brief > purer_than_noise + times_the_whole * whole ? brief : whole;
    }

    GPUDSP_SHARED float ratio(unsigned first, int hops, int col) const
    {
        const auto count = static_cast<float>(hops * hop);
        const auto mean = [&](float moments::*part) {
            float sum = 0;
            for (int i = 0; i < hops; ++i)
                sum += sums(first + i, col).*part;
            return sum / count;
        };
        // The kurtosis is 1 for a constant envelope and 2 for noise.
        const float power = mean(&moments::p), square = power * power;
        const float kurtosis = mean(&moments::pp) / square;
        float share_squared = 2 - kurtosis;
        if (filters[col].is_am) {
            // AM moves z along its mean direction, and only noise moves it across that.
            const float re = mean(&moments::z_re) / power,
                        im = mean(&moments::z_im) / power;
            const float along = re * re + im * im;
            const float across =
                (mean(&moments::re_re) * im * im + mean(&moments::im_im) * re * re -
                 2 * mean(&moments::re_im) * re * im) /
                along;
            const bool is_steady = // Neither noise nor a neighbour's key click.
                std::sqrt(along) * power > mean(&moments::z_abs) / 2 && kurtosis < 3;
            share_squared = is_steady ? 1 - 2 * across / square : 0;

            // A triangle leaves less of the lowest tones in it than a plain mean.
            float level = 0;
            for (int i = 0; i < window_hops; ++i)
                level += sums(first + i, col).envelope *
                         (1 - std::abs(2 * i + 1 - window_hops) / float{ window_hops });
            carrier(first + window_hops / 2, col) = 2 * level / count;
        }
        // A lower power's square is lost in float32, and so is a higher ratio.
        const float share =
            power > 1e-18F && share_squared > 0 ? std::sqrt(share_squared) : 0;
        const float noise = std::max(1 - share, 1e-6F);
        const bool is_spike = // There is little but noise beside it.
            share > 0.3F &&
            mean(&moments::spike) > power * std::max(0.99F - 2.5F * noise, 0.2F);
        return is_spike ? 0 : share / noise;
    }
};

//! Sets `level` for the hops `delay_hops` back: their ratio if open, and 0 if closed.
struct squelch_job : demodulation {
    int hops;

    GPUDSP_SHARED void operator()(int /*row*/, int col) const
    {
        hop_span open = latest[col];
        for (int i = 0; i < hops; ++i) {
            const std::int64_t out = first_hop + i - delay_hops,
                               window = out + bridge_hops;
            const bool continues = out <= open.end;
            // A window that lies across a transmission's start reads too low.
            const float ratio = std::max(snr(out, col), snr(out + window_hops, col));
            if (snr(window, col) >= (continues ? hold_snr : open_snr))
                open = { continues ? open.begin : window, window + window_hops };
            level(out, col) = open.begin <= out && out < open.end ? ratio + 1e-3F : 0;
        }
        latest[col] = open;
    }
};

//! A group of audio samples, from the hop `first_hop` on.
struct audio_job : demodulation {
    float* out;
    int count;

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        const int first = row * group * decimation;
        const unsigned own_hop = first_hop + first / hop;
        tap_row sum{};
        if (level(own_hop, col) > 0) {
            const mode_filter filter = filters[col];
            const unsigned oldest = first_hop * hop + first - filter.past;
            for (int j = 0; j < filter.length; ++j) {
                const float value = baseband(oldest + j, col);
                const tap_row taps = filter.taps[j];
                for (int i = 0; i < group; ++i)
                    sum.of[i] += taps.of[i] * value;
            }
            if (filter.is_am) {
                const float from = carrier(own_hop, col), to = carrier(own_hop + 1, col);
                // The greatest nearby, or the noise beside a transmission would be loud.
                const float around = std::max(carrier(own_hop - window_hops / 2, col),
                                              carrier(own_hop + window_hops / 2, col));
                for (int i = 0; i < group; ++i) {
                    const int place = first % hop + i * decimation;
                    const float now = from + (to - from) * place / hop;
                    sum.of[i] = (sum.of[i] - now) / std::max({ now, around, FLT_MIN });
                }
            }
        }
        for (int i = 0; i < group; ++i)
            if (row * group + i < count)
                out[(row * group + i) * sums.cols + col] = sum.of[i];
    }
};

//! Copies some of the channels, each to a row of `stride` 16-bit samples.
struct gather_job {
    const float* in;
    const int* chosen;
    std::int16_t* out;
    int channels, stride;

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        const float value = 32768 * in[row * channels + chosen[col]];
        const float clipped = value < -32768 ? -32768 : value > 32767 ? 32767 : value;
        out[col * stride + row] = std::isnan(value) ? 0 : std::lrint(clipped);
    }
};

} // namespace gr::gpudsp::channel
