// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/select.h"
#include "runtime/block_base.h"
#include "runtime/stream_operation.h"
#include <gnuradio/io_signature.h>

namespace gr::gpudsp::runtime {

inline io_signature::sptr signature_of(const std::vector<std::size_t>& ports, int maximum)
{
    const int minimum = static_cast<int>(ports.size());
    return io_signature::make(
        minimum, maximum, minimum > 0 ? static_cast<int>(ports[0]) : 0);
}

// The signatures of an operation whose inputs are alike, as are its outputs.

inline io_signature::sptr inputs_of(const stream_operation& op)
{
    const stream_format& format = op.format();
    const int count = static_cast<int>(format.inputs.size());
    return signature_of(format.inputs,
                        format.any_inputs ? io_signature::IO_INFINITE : count);
}

inline io_signature::sptr outputs_of(const stream_operation& op)
{
    return signature_of(op.format().outputs,
                        static_cast<int>(op.format().outputs.size()));
}

//! A block that is one stream_operation. What is left for it is its getters and setters.
template <class Interface, class Operation>
class operation_block
    : public std::conditional_t<std::is_base_of_v<sync_block, Interface>,
                                sync_base<Interface>,
                                block_base<Interface>>
{
    using base = std::conditional_t<std::is_base_of_v<sync_block, Interface>,
                                    sync_base<Interface>,
                                    block_base<Interface>>;

protected:
    explicit operation_block(std::unique_ptr<Operation> op)
        : base(op->device(), op->format()), d_op(std::move(op))
    {
    }

    // State outlasts unlock(), as that of stock blocks does.
    void restart(bool resumes) override
    {
        if (!resumes)
            d_op->reset();
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_op->refresh();
        return items;
    }

    std::size_t output_size(std::size_t items) const final
    {
        return d_op->output_size(items);
    }

    void enqueue(const runtime::chunk& chunk) override { d_op->enqueue(chunk); }

    const std::unique_ptr<Operation> d_op;
};

//! Makes \p Block of its \p Operation, which takes a device and the \p arguments.
template <class Block, class Operation, class... Arguments>
auto make_block(const std::string& device, const Arguments&... arguments)
{
    return gnuradio::make_block_sptr<Block>(
        std::make_unique<Operation>(dev::select(device), arguments...));
}

} // namespace gr::gpudsp::runtime
