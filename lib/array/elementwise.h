// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Operations in which an output depends on the same element of each input alone.

#include "device/backend.h"
#include "integers.h"
#include <array>
#include <complex>

namespace gr::gpudsp {

struct widen_job {
    const std::int16_t* in;
    std::complex<float>* out;
    std::size_t count;
    float gain;
    bool swaps;
};

struct power_job {
    const std::complex<float>* in;
    float* out;
    std::size_t count;
};

template <class T>
struct scale_job {
    const T* in;
    T* out;
    std::size_t count;
    T factor;
};

struct sum_job {
    static constexpr int max_inputs = 8;
    std::array<const float*, max_inputs> in; //!< The first may be `out`.
    int inputs;
    float* out;
    std::size_t count;
};

void run_on_cpu(const widen_job& job);
void run_on_cpu(const power_job& job);
void run_on_cpu(const scale_job<float>& job);
void run_on_cpu(const scale_job<std::complex<float>>& job);
void run_on_cpu(const sum_job& job);

void run_on_cuda(const widen_job& job, dev::stream& stream);
void run_on_cuda(const power_job& job, dev::stream& stream);
void run_on_cuda(const scale_job<float>& job, dev::stream& stream);
void run_on_cuda(const scale_job<std::complex<float>>& job, dev::stream& stream);
void run_on_cuda(const sum_job& job, dev::stream& stream);

} // namespace gr::gpudsp
