// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/pipeline.h"
#include <initializer_list>

namespace gr::gpudsp::runtime {

//! Runs an operation with one input on plain arrays, in host or device memory.
class array_runner
{
public:
    explicit array_runner(operation& op);

    /*!
     * Returns the number of output items, which are complete on return. \p outputs has
     * an entry for each port, null if that output is not wanted.
     */
    std::size_t
    run(const void* input, std::size_t items, std::initializer_list<void*> outputs);

private:
    template <class Byte>
    port<Byte> locate(Byte* array, const char* name);

    operation& d_op;
    dev::device& d_device;
    pipeline d_pipeline;
    ports d_ports;
};

} // namespace gr::gpudsp::runtime
