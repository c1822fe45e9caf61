// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief Turns pairs of 16-bit integers into complex samples, divided by a scale factor.
 *
 * At the head of a chain, a radio's sc16 samples cross to the GPU at half the size.
 */
class GPUDSP_API interleaved_short_to_complex : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<interleaved_short_to_complex>;

    //! With \p vector_input an item is a pair. With \p swap the second of a pair is I.
    static sptr make(bool vector_input = false,
                     bool swap = false,
                     float scale_factor = 1,
                     const std::string& device = "auto");

    virtual void set_swap(bool swap) = 0;
    virtual void set_scale_factor(float scale_factor) = 0;
};

} // namespace gr::gpudsp
