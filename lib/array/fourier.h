// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/array.h"
#include "runtime/handover.h"
#include "runtime/stream_operation.h"
#include <complex>

namespace gr::gpudsp {

//! Transforms rows of `x[i] = in[(i + rotation) % size] * weights[i] * turns[i]`.
struct fourier_job {
    const std::complex<float>* in;
    std::complex<float>* out; //!< Apart from the input.
    std::size_t rows;
    const float* weights = nullptr; //!< Null for ones, and then neither of the next two.
    int rotation = 0;
    const std::complex<float>* turns = nullptr; //!< Null for ones; needs an odd size.
};

class fourier_engine
{
public:
    virtual ~fourier_engine() = default;
    virtual void run(const fourier_job& job, dev::stream& stream) = 0;
};

struct fourier_design {
    int size;
    bool forward;
    std::size_t usual_rows; //!< It is fastest for jobs of up to this many.
    //! Every job will have weights, so most sizes need no cuFFT.
    bool only_weighs = false;
};

std::unique_ptr<fourier_engine> make_fourier_cpu(const fourier_design& design);
std::unique_ptr<fourier_engine> make_fourier_cuda(dev::device& gpu,
                                                  const fourier_design& design);

inline std::unique_ptr<fourier_engine> make_fourier(dev::device& device,
                                                    const fourier_design& design)
{
    return GPUDSP_BACKEND(
        device, make_fourier_cpu(design), make_fourier_cuda(device, design));
}

//! fft_vcc's transform. The window and the shift are both weights on its input.
class fourier final : public runtime::stream_operation
{
public:
    fourier(dev::device& device,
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
    dev::array<std::complex<float>> d_turns;
    std::unique_ptr<weights> d_weights;
    runtime::handover<weights> d_next;
    std::unique_ptr<fourier_engine> d_engine;
};

} // namespace gr::gpudsp
