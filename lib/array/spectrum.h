// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "iq.h"

namespace gr::gpudsp {

//! Sums the powers of each `average` spectra into a row, lowest frequency first.
struct power_sum_job {
    const iq* bins;
    int size, spectra, average;
    int begun; //!< The spectra that earlier jobs gave the first row.
    float* rows;
    double* unfinished; //!< The CPU, whose jobs are short, sums a row here, from zeros.
};

void run_on_cpu(const power_sum_job& job);
void run_on_cuda(const power_sum_job& job, dev::stream& stream);

} // namespace gr::gpudsp
