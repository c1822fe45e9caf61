// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/stream.h"
#include "integers.h"
#include <cstddef>
#include <vector>

namespace gr::gpudsp::runtime {

/*!
 * The shape of an operation's streams. All inputs run at one rate, as do all outputs.
 * A source has no inputs, and counts its outputs as input items.
 */
struct stream_format {
    std::vector<std::size_t> inputs;  //!< Bytes an item, for each port.
    std::vector<std::size_t> outputs; //!< The same, optional ports included.
    //! There may be any number of inputs like the first.
    bool any_inputs = false;
    //! The outputs are optional, so batches are sized as if only the first were in use.
    bool optional_outputs = false;

    //! `decimation` input items give `interpolation` output items.
    std::size_t interpolation = 1;
    std::size_t decimation = 1;

    //! Input is cut only at multiples of this many items.
    std::size_t step = 1;
    //! Whether the part of a step that ends a stream is processed too.
    bool takes_tail = false;
    //! A step is a frame, and a tag must not be rounded into the next.
    bool is_frames = false;
    //! The last step is held back until more follows, so that a call can know it is the
    //! last.
    bool notices_end = false;
    //! How many earlier input items the operation likes to find before each chunk.
    std::size_t history = 0;
    //! How many earlier input items an output depends on, in `history` or not.
    std::size_t memory = 0;
    //! Chunks of fewer input items than this waste much of the work.
    std::size_t efficient_items = 0;

    // The usual shapes, of one input and one output.

    static stream_format sync(std::size_t bytes) { return { { bytes }, { bytes } }; }
    static stream_format
    decimating(std::size_t in_bytes, std::size_t out_bytes, std::size_t decimation);
    static stream_format
    frames(std::size_t rows, std::size_t in_bytes, std::size_t out_bytes);

    //! The most output items that this many input items can give.
    std::size_t outputs_for(std::size_t input_items) const
    {
        return divide_up(input_items * interpolation, decimation);
    }

    //! The most input items whose output is sure to fit in this many items.
    std::size_t inputs_for(std::size_t output_items) const
    {
        return output_items / interpolation * decimation +
               output_items % interpolation * decimation / interpolation;
    }

    //! How many input items go with \p bytes on the larger side, all its ports together.
    std::size_t items_in(std::size_t bytes) const;
};

//! A stretch of the streams, in device memory.
struct chunk {
    dev::stream& stream;
    const void* const* in; //!< For each port, its first new item.
    void* const* out;      //!< For each port; null where the output is not wanted.
    std::size_t items;     //!< New items on each input.
    std::size_t history; //!< Earlier items just before `in`; the same all through a run.

    template <class T>
    const T* input(std::size_t port = 0) const
    {
        return static_cast<const T*>(in[port]);
    }

    template <class T>
    T* output(std::size_t port = 0) const
    {
        return static_cast<T*>(out[port]);
    }
};

//! A computation on streams that knows no scheduler and moves nothing to or from the
//! host.
class operation
{
public:
    virtual ~operation() = default;

    //! How many items the next \p items of input give on each output.
    virtual std::size_t output_size(std::size_t items) const { return items; }

    /*!
     * Enqueues the work on `chunk.stream`. Chunks may come on different streams, but
     * each one's work starts after the last one's has ended.
     */
    virtual void enqueue(const chunk& chunk) = 0;
};

} // namespace gr::gpudsp::runtime
