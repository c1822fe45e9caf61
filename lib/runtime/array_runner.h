// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/pipeline.h"
#include <initializer_list>

namespace gr::gpudsp::runtime {

//! Runs an operation of one input on plain arrays, wherever they lie.
class array_runner
{
public:
    array_runner(dev::device& device, const stream_format& format);

    /*!
     * Returns the number of output items, which are complete on return. \p outputs has
     * an entry for each port, null if that output is not wanted.
     */
    std::size_t run(operation& op,
                    const void* input,
                    std::size_t items,
                    std::initializer_list<void*> outputs);

    dev::device& device() const { return d_device; }

private:
    template <class Byte>
    port<Byte> locate(Byte* array, const char* name);

    dev::device& d_device;
    const stream_format d_format;
    pipeline d_pipeline;
    ports d_ports;
};

} // namespace gr::gpudsp::runtime
