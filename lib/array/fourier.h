// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/array.h"
#include "runtime/handover.h"
#include "runtime/stream_operation.h"
#include <complex>

namespace gr::gpudsp {

//! Transforms rows of `x[i] = in[(i + rotation) % size] * weights[i]`.
struct fourier_job {
    const std::complex<float>* in;
    std::complex<float>* out;
    std::size_t rows;
    const std::complex<float>* weights; //!< Null for ones, and no rotation.
    int rotation;
};

class fourier_engine
{
public:
    virtual ~fourier_engine() = default;
    virtual void run(const fourier_job& job, dev::stream& stream) = 0;
};

std::unique_ptr<fourier_engine> make_fourier_cpu(int size, bool forward);
//! It is fastest for jobs of up to \p usual_rows.
std::unique_ptr<fourier_engine>
make_fourier_cuda(dev::device& card, int size, bool forward, std::size_t usual_rows);
//! Only for jobs with weights. Null for a size that has no such kernel.
std::unique_ptr<fourier_engine>
make_fused_fourier_cuda(dev::device& card, int size, bool forward);

inline std::unique_ptr<fourier_engine>
make_fourier(dev::device& device, int size, bool forward, std::size_t usual_rows)
{
    return GPUDSP_BACKEND(device,
                          make_fourier_cpu(size, forward),
                          make_fourier_cuda(device, size, forward, usual_rows));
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
    void enqueue(const runtime::piece& piece) override;

private:
    using weights = dev::array<std::complex<float>>;

    const int d_size;
    const bool d_shifts_output;
    const int d_rotation;
    std::unique_ptr<weights> d_weights;
    runtime::handover<weights> d_next;
    std::unique_ptr<fourier_engine> d_engine;
};

} // namespace gr::gpudsp
