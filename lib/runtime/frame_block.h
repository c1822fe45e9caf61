// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/frame_cutter.h"
#include "runtime/operation_block.h"

namespace gr::gpudsp::runtime {

/*!
 * An operation_block whose step is a frame, kept in line with the stream's `frame` tags.
 *
 * The operation sees only whole frames. One that is cut short comes out as zeros, or is
 * dropped if the block changes the number of rows.
 */
template <class Interface, class Operation>
class frame_block : public operation_block<Interface, Operation>
{
    using base = operation_block<Interface, Operation>;
    static constexpr bool keeps_rows = std::is_base_of_v<sync_block, Interface>;

protected:
    explicit frame_block(std::unique_ptr<Operation> op)
        : base(std::move(op)),
          d_cutter(this->format().step, keeps_rows ? "comes out as zeros" : "is dropped")
    {
    }

    void restart(bool resumes) override
    {
        base::restart(resumes);
        d_cutter.restart(resumes);
    }

    std::size_t begin_call(std::size_t items) override
    {
        this->get_tags_in_window(d_frame_tags, 0, 0, items, frame_cutter::key());
        return base::begin_call(
            d_cutter.cut(this->nitems_read(0), items, d_frame_tags, *this->d_logger));
    }

    std::vector<tag_t> d_frame_tags; //!< From the call's first item on.

private:
    bool drops(std::size_t items) const final
    {
        return !keeps_rows && items < this->format().step;
    }

    void enqueue(const chunk& chunk) final
    {
        if (chunk.items >= this->format().step)
            base::enqueue(chunk);
        else
            chunk.stream.zero(chunk.out[0], chunk.items * this->format().outputs[0]);
    }

    frame_cutter d_cutter;
};

} // namespace gr::gpudsp::runtime
