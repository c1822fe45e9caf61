// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The steps before and after power_spectrum's transform.

#include "array/formulas.h"
#include "device/for_each.h"

namespace gr::gpudsp {

//! The transform takes rows that lie end to end, so overlapping ones are copied apart.
struct separate_rows {
    const formula::complex* in;
    formula::complex* out;
    int hop, size;

    GPUDSP_SHARED void operator()(int row, int col) const
    {
        out[row * size + col] = in[row * hop + col];
    }
};

//! Sums the powers of each `average` spectra into a row, lowest frequency first.
struct power_sum_job {
    const formula::complex* bins;
    int size, spectra, average;
    int begun; //!< The spectra that earlier jobs gave the first row.
    float* rows;
    double* unfinished; //!< The CPU, whose jobs are short, sums a row here, from zeros.
};

void run_on_cpu(const power_sum_job& job);
void run_on_cuda(const power_sum_job& job, dev::stream& stream);

} // namespace gr::gpudsp
