// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include "integers.h"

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

} // namespace gr::gpudsp
