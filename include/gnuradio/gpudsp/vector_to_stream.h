// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! Splits each item into `nitems_per_block` items of `itemsize` bytes.
class GPUDSP_API vector_to_stream : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<vector_to_stream>;

    static sptr
    make(int itemsize, int nitems_per_block, const std::string& device = "auto");
};

} // namespace gr::gpudsp
