// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

//! Joins `nitems_per_block` items of `itemsize` bytes into one.
class GPUDSP_API stream_to_vector : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<stream_to_vector>;

    static sptr
    make(int itemsize, int nitems_per_block, const std::string& device = "auto");
};

} // namespace gr::gpudsp
