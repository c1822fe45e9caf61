// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Operations in which an output depends on the same element of each input alone.

#include "array/formulas.h"
#include "device/backend.h"
#include <array>

namespace gr::gpudsp {

template <class Formula>
struct map_job {
    Formula formula;
    const typename Formula::input* a; //!< May be `out`.
    const typename Formula::input* b; //!< Only for a formula with two inputs.
    typename Formula::output* out;
    std::size_t count;

    GPUDSP_SHARED auto operator()(std::size_t i) const
    {
        if constexpr (Formula::inputs == 1)
            return formula(a[i]);
        else
            return formula(a[i], b[i]);
    }
};

struct sum_job {
    static constexpr int max_inputs = 8;
    std::array<const float*, max_inputs> in; //!< The first may be `out`.
    int inputs;
    float* out;
    std::size_t count;
};

template <class Formula>
void run_on_cpu(const map_job<Formula>& job);
void run_on_cpu(const sum_job& job);

template <class Formula>
void run_on_cuda(const map_job<Formula>& job, dev::stream& stream);
void run_on_cuda(const sum_job& job, dev::stream& stream);

} // namespace gr::gpudsp
