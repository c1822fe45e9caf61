// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/array.h"
#include "fft/fft.h"
#include "runtime/handover.h"
#include "runtime/stream_operation.h"
#include <complex>

namespace gr::gpudsp {

//! fft_vcc's transform. The window and the shift are both weights on its input.
class vector_fft final : public runtime::stream_operation
{
public:
    vector_fft(dev::device& device,
               int size,
               bool forward,
               const std::vector<float>& window,
               bool shift);

    bool fits(const std::vector<float>& window) const;
    void set_window(const std::vector<float>& window);

    void refresh() override { d_next.take(d_weights); }
    void enqueue(const runtime::chunk& chunk) override;

private:
    using weights = dev::array<float>;

    const int d_size;
    const bool d_shifts_output;
    const int d_rotation;
    dev::array<std::complex<float>> d_phasors;
    std::unique_ptr<weights> d_weights;
    runtime::handover<weights> d_next;
    std::unique_ptr<fft_engine> d_engine;
};

} // namespace gr::gpudsp
