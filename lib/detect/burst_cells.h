// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// CFAR along time: compares each cell of a spectrum with its bin's past quiet cells.

#include "detect/cfar_geometry.h"
#include "device/backend.h"
#include <cfloat>

namespace gr::gpudsp {

//! A cell is quiet if no detection is within this many bins and rows.
constexpr int quiet_bins = 2;
constexpr int quiet_rows = 8;

//! One bin's state. Zeros are the state before the first row.
struct bin_state {
    float recent_sum; //!< Of the quiet cells in the slots before `slot`.
    int slot;         //!< Where the next quiet cell goes.
    int rows_trained; //!< Up to `train`.
    int rows_to_wait; //!< Until the oldest waiting cell is quiet again.
    int rows_blocked; //!< Detections minus other rows, since a cell was last quiet.
};

struct burst_job {
    int bins, train, relearn_rows;
    float factor;

    const float* in;
    int rows;
    float* excess; //!< For each cell: its power over the noise if detected, else 0.

    bin_state* states;
    float* waiting; //!< [quiet_rows][bins]: the latest rows, not yet known to be quiet.
    int first_waiting; //!< The oldest of them, before this job.
    /*!
     * [train][bins]. Before a bin's `slot`, its latest quiet cells. From there on, sums
     * of the older ones up to the end, so that the noise needs no subtraction.
     */
    float* quiet;
    int* saw_negative; //!< Null, or a negative_watch's flag.

    //! The first step for each cell of a row.
    GPUDSP_SHARED void judge(int row, int bin) const
    {
        const bin_state& state = states[bin];
        const float value = in[row * bins + bin];
        const float noise = (state.recent_sum + quiet[state.slot * bins + bin]) /
                            static_cast<float>(train);
        const bool is_hit =
            state.rows_trained >= train && is_detection(value, factor * noise);
        if (value < 0 && saw_negative)
            *saw_negative = 1;
        excess[row * bins + bin] = is_hit ? value / noise : 0;
    }

    //! The second, when the whole row has been evaluated.
    GPUDSP_SHARED void learn(int row, int bin) const
    {
        bin_state state = states[bin];
        const float* verdicts = excess + row * bins;
        const float value = in[row * bins + bin];
        float& oldest = waiting[(first_waiting + row) % quiet_rows * bins + bin];

        for (int near = bin - quiet_bins; near <= bin + quiet_bins; ++near)
            if (near >= 0 && near < bins && verdicts[near] > 0)
                state.rows_to_wait = 2 * quiet_rows + 1;

        if (state.rows_trained < train) {
            state.rows_trained += admit(state, bin, value) ? 1 : 0;
            // The waiting cells have been admitted already.
            state.rows_to_wait = quiet_rows + 1;
        } else if (state.rows_to_wait == 0) {
            admit(state, bin, oldest);
        } else if (verdicts[bin] == 0) {
            state.rows_blocked -= state.rows_blocked > 0 ? 1 : 0; // Pulses never add up.
        } else if (++state.rows_blocked >= relearn_rows) {
            state.rows_trained = 0;
        }
        state.rows_to_wait -= state.rows_to_wait > 0 ? 1 : 0;
        oldest = value;
        states[bin] = state;
    }

private:
    //! False for a muted cell, a NaN or an infinity, which say nothing about the noise.
    GPUDSP_SHARED bool admit(bin_state& state, int bin, float value) const
    {
        const bool is_noise = value > 0 && value <= FLT_MAX;
        if (!is_noise)
            return false;
        state.rows_blocked = 0;
        float* slots = quiet + bin;
        slots[state.slot * bins] = value;
        state.recent_sum += value;
        if (++state.slot < train)
            return true;
        float sum = 0;
        for (int slot = train - 1; slot >= 0; --slot)
            slots[slot * bins] = sum += slots[slot * bins];
        state.slot = 0;
        state.recent_sum = 0;
        return true;
    }
};

void judge_rows_cpu(const burst_job& job, dev::stream& stream);
void judge_rows_cuda(const burst_job& job, dev::stream& stream);

inline void
judge_rows(const dev::device& device, const burst_job& job, dev::stream& stream)
{
    GPUDSP_BACKEND(device, judge_rows_cpu, judge_rows_cuda)(job, stream);
}

} // namespace gr::gpudsp
