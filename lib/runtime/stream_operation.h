// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "device/backend.h"
#include "runtime/operation.h"

namespace gr::gpudsp::runtime {

//! The most elements in an item, in a frame, or in what is summed into one item.
constexpr int most_cells = 1 << 28;

//! Returns the elements in a frame, if they are within the limit.
inline std::size_t
require_frame(std::string_view rows_name, int rows, std::string_view cols_name, int cols)
{
    const std::int64_t cells =
        std::int64_t{ require_range(rows_name, rows, 1, most_cells) } *
        require_range(cols_name, cols, 1, most_cells);
    return require_range(
        fmt::format("{} times {}", rows_name, cols_name), cells, 1, most_cells);
}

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

    // No piece is in flight during these.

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
