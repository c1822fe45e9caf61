// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Batches of complex FFTs with an optional window, on any device.

#include "device/backend.h"
#include "iq.h"

namespace gr::gpudsp {

//! Transforms rows of `x[i] = in[(i + rotation) % size] * window[i] * phasors[i]`.
struct fft_job {
    const iq* in;
    iq* out; //!< Must not overlap the input.
    std::size_t rows;
    const float* window = nullptr; //!< If null, `rotation` and `phasors` are ignored too.
    int rotation = 0;
    const iq* phasors = nullptr; //!< Optional, and for odd sizes only.
};

class fft_engine
{
public:
    virtual ~fft_engine() = default;
    virtual void run(const fft_job& job, dev::stream& stream) = 0;
};

struct fft_design {
    int size;
    bool forward;
    std::size_t usual_rows; //!< The engine is tuned for jobs of up to this many rows.
    //! Every job has a window, so cuFFT need not be loaded for the fused kernel's sizes.
    bool always_windowed = false;
    //! FFTW is not to spend seconds on measuring a large size.
    bool plans_quickly = false;
    int hop = size; //!< From one input row to the next. With a window it must be `size`.
};

//! FFTW.
std::unique_ptr<fft_engine> make_fft_cpu(const fft_design& design);

//! The fused kernel for windowed jobs of its sizes, and cuFFT for all others.
std::unique_ptr<fft_engine> make_fft_cuda(dev::device& gpu, const fft_design& design);

/*!
 * The fused kernel alone, which takes only windowed jobs. Null unless the size is a
 * product of 2, 3 and 5 and a row fits in shared memory.
 */
std::unique_ptr<fft_engine> make_windowed_fft_cuda(dev::device& gpu,
                                                   const fft_design& design);

inline std::unique_ptr<fft_engine> make_fft(dev::device& device, const fft_design& design)
{
    return GPUDSP_BACKEND(device, make_fft_cpu(design), make_fft_cuda(device, design));
}

} // namespace gr::gpudsp
