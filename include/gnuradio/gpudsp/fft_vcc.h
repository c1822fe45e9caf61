// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! The Fourier transform of each vector, not scaled.
class GPUDSP_API fft_vcc : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<fft_vcc>;

    /*!
     * \p window is empty or has \p fft_size weights. With \p shift, zero frequency is in
     * the middle: of the output if \p forward, else of the input. \p nthreads is ignored.
     */
    static sptr make(int fft_size,
                     bool forward,
                     const std::vector<float>& window,
                     bool shift = false,
                     int nthreads = 1,
                     const std::string& device = "auto");

    //! As the stock block: returns false if the length is wrong.
    virtual bool set_window(const std::vector<float>& window) = 0;
    virtual void set_nthreads(int nthreads) = 0;
    virtual int nthreads() const = 0;
};

} // namespace gr::gpudsp
