// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "runtime/pipeline.h"
#include <initializer_list>

namespace gr::gpudsp::runtime {

//! Runs an operation with one input on plain arrays, in host or device memory.
class array_runner
{
public:
    explicit array_runner(operation& op)
        : d_op(op), d_device(op.compute_device()), d_pipeline(d_device, op.format())
    {
        d_ports.in.resize(1);
        d_ports.out.resize(op.format().outputs.size());
    }

    /*!
     * Returns the number of output items, which are complete on return. \p outputs has
     * an entry for each port, null if that output is not wanted.
     */
    std::size_t
    run(const void* input, std::size_t items, std::initializer_list<void*> outputs)
    {
        if (items == 0)
            return 0;
        d_device.activate();
        d_ports.in[0] = locate(static_cast<const char*>(input), "the input");
        auto out = d_ports.out.begin();
        auto item_size = d_op.format().outputs.begin();
        const auto in_begin = reinterpret_cast<std::uintptr_t>(input);
        for (void* array : outputs) {
            const auto begin = reinterpret_cast<std::uintptr_t>(array);
            const auto end = begin + d_op.output_size(items) * *item_size++;
            require(!array || end <= in_begin ||
                        begin >= in_begin + items * d_op.format().inputs[0],
                    "out",
                    "overlapping the input",
                    "be apart from it");
            *out++ = locate(static_cast<char*>(array), "out");
        }
        d_pipeline.prepare(d_ports);

        try {
            const std::size_t produced = d_pipeline.run(d_op, d_ports, items, 0);
            d_pipeline.finish();
            return produced;
        } catch (...) {
            d_pipeline.abandon(); // The caller is free to release its arrays.
            throw;
        }
    }

private:
    template <class Byte>
    port<Byte> locate(Byte* array, const char* name)
    {
        if (!array)
            return {};
        const dev::residence where = d_device.locate(array);
        if (where == dev::residence::other_device)
            refuse(name, "on another GPU", "be on the host or on " + d_device.name());
        if (where == dev::residence::device)
            return { { true, false, false }, array, nullptr };
        return { { false, true, where == dev::residence::pinned }, nullptr, array };
    }

    operation& d_op;
    dev::device& d_device;
    pipeline d_pipeline;
    ports d_ports;
};

} // namespace gr::gpudsp::runtime
