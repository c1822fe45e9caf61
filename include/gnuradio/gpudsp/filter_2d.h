// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Convolves frames of floats with a kernel, with zeros around each frame.
 *
 * An item is a row. The result is SciPy's `convolve2d(frame, kernel, "same")`. A `frame`
 * tag restarts the row count, and a frame cut short comes out as zeros.
 */
class GPUDSP_API filter_2d : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<filter_2d>;

    using matrix = std::vector<std::vector<float>>;

    static sptr
    make(int rows, int cols, const matrix& kernel, const std::string& device = "auto");

    virtual matrix kernel() const = 0;
    //! Of any shape, with up to 65536 weights. It takes effect between frames.
    virtual void set_kernel(const matrix& kernel) = 0;
};

} // namespace gr::gpudsp
