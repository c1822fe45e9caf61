// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Sums over rows, spectra and ports. The CPU's loops are beside their blocks.

#include "device/for_each.h"
#include "iq.h"

namespace gr::gpudsp {

//! Sums each `terms` rows of `width` floats into one.
struct integration_job {
    const float* in;
    float* out;
    std::size_t sums;
    int terms, width;
};

void run_on_cpu(const integration_job& job);
void run_on_cuda(const integration_job& job, dev::stream& stream);

//! Sums the powers of each `average` spectra into a row, lowest frequency first.
struct power_sum {
    const iq* bins;
    int size, spectra, average;
    int begun; //!< The spectra that earlier jobs gave the first row.
    float* rows;
    double* unfinished; //!< The CPU, whose jobs are short, sums a row here, from zeros.

    GPUDSP_SHARED void operator()(int row, int bin) const
    {
        const int first = row * average - begun;
        double sum = 0; // A row may hold tens of thousands of spectra.
        for (int s = std::max(first, 0); s < std::min(first + average, spectra); ++s)
            sum += norm(bins[s * size + bin]);
        float& cell = rows[row * size + (bin + size / 2) % size];
        cell = first < 0 ? cell + sum : sum;
    }
};

//! A tile of a matrix, whose ports fit in a kernel's arguments, times one row of samples.
//! Ports are separate arrays, and few, which does not suit cuBLAS.
struct matrix_tile {
    static constexpr int max_inputs = 64, max_outputs = 8;
    const iq* weights;
    int pitch;
    bool adds; //!< The outputs hold the sums of the inputs before these.
    int inputs = 0, outputs = 0;
    const iq* in[max_inputs]{};
    iq* out[max_outputs]{};

    // All outputs at once, so that each input is read once.
    GPUDSP_SHARED void operator()(int /*row*/, int i) const
    {
        iq sums[max_outputs] = {};
        for (int col = 0; col < inputs; ++col) {
            const iq x = in[col][i];
            for (int row = 0; row < max_outputs; ++row)
                if (row < outputs)
                    sums[row] = sums[row] + x * weights[row * pitch + col];
        }
        for (int row = 0; row < max_outputs; ++row)
            if (row < outputs)
                out[row][i] = adds ? out[row][i] + sums[row] : sums[row];
    }
};

void run_on_cpu(const grid_job<power_sum>& job);
void run_on_cpu(const grid_job<matrix_tile>& job);

} // namespace gr::gpudsp
