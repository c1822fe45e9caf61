// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/spectrum.h"
#include "vectorize.h"

namespace gr::gpudsp {

GPUDSP_VECTORIZE static void
add_powers(const formula::complex* bins, int size, double* sums)
{
    for (int bin = 0; bin < size; ++bin)
        sums[bin] += formula::power{}(bins[bin]);
}

void run_on_cpu(const power_sum_job& job)
{
    double *const sums = job.unfinished, *const end = sums + job.size;
    float* row = job.rows;
    for (int s = 0; s < job.spectra; ++s) {
        add_powers(job.bins + s * job.size, job.size, sums);
        if ((job.begun + s + 1) % job.average == 0) {
            row = std::rotate_copy(sums, end - job.size / 2, end, row);
            std::fill(sums, end, 0.0);
        }
    }
}

} // namespace gr::gpudsp
