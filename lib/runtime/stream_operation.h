// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "device/backend.h"
#include "runtime/operation.h"

namespace gr::gpudsp::runtime {

//! The bytes in an item of \p count elements, which GNU Radio holds in an int.
template <class T>
std::size_t item_bytes(std::string_view name, int count)
{
    return sizeof(T) * require_range(name, count, 1, (1 << 30) / sizeof(T));
}

//! An operation that knows its device and its streams: all that operation_block needs.
class stream_operation : public operation
{
public:
    dev::device& device() const { return d_device; }
    const stream_format& format() const { return d_format; }

    std::size_t output_size(std::size_t items) const override
    {
        return items * d_format.interpolation / d_format.decimation;
    }

    // No chunk is in flight during these.

    //! Begins a new stream.
    virtual void reset() {}
    //! Puts into effect what setters have prepared.
    virtual void refresh() {}

protected:
    stream_operation(dev::device& device, stream_format format)
        : d_device(device), d_format(std::move(format))
    {
    }

    //! Enqueues `run_on_cpu(job)` or `run_on_cuda(job, stream)`, as suits the device.
    template <class Job>
    void run(const Job& job, dev::stream& stream) const
    {
        GPUDSP_BACKEND(
            d_device, stream.call([job] { run_on_cpu(job); }), run_on_cuda(job, stream));
    }

private:
    dev::device& d_device;
    const stream_format d_format;
};

} // namespace gr::gpudsp::runtime
