// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A computation on streams of items in device memory, independent of the scheduler.

#include <gnuradio/gpudsp/device.h>
#include <numeric>

namespace gr::gpudsp {

/*!
 * Whether items are the rows of frames. A frame is `step` rows, and a `frame` tag on any
 * input starts a new one. The operation sees only whole frames.
 */
enum class framing {
    none,
    zero_short, //!< A frame that is cut short comes out as zeros.
    drop_short  //!< A frame that is cut short gives no output.
};

/*!
 * \brief The shape of an operation's streams.
 *
 * All inputs run at one rate, and so do all outputs. Counts are of input items. A source
 * has no inputs, and counts its output items instead.
 */
struct stream_format {
    std::vector<std::size_t> inputs;  //!< The item size of each port, in bytes.
    std::vector<std::size_t> outputs; //!< The same, optional ports included.
    //! Any number of inputs like the first may be connected.
    bool any_inputs = false;
    //! Outputs may be left unconnected. Batches are sized for the first alone.
    bool optional_outputs = false;

    //! `decimation` input items give `interpolation` output items.
    std::size_t interpolation = 1;
    std::size_t decimation = 1;

    //! The input is split only at multiples of this many items.
    std::size_t step = 1;
    //! Whether the incomplete step at the end of a stream is processed too.
    bool takes_tail = false;
    framing frames = framing::none;

    //! Earlier items to keep readable before each chunk: gr::block::history() less one.
    std::size_t history = 0;
    //! Earlier items that an output depends on, whether in `history` or in kept state.
    std::size_t memory = 0;
    //! Smaller chunks waste much of the work, as with a long overlap-save filter.
    std::size_t efficient_items = 0;

    // The usual shapes, with one input and one output.

    //! One output item per input item.
    static stream_format sync(std::size_t bytes) { return sync(bytes, bytes); }
    static stream_format sync(std::size_t in_bytes, std::size_t out_bytes)
    {
        return { { in_bytes }, { out_bytes } };
    }

    //! One output item per \p decimation input items.
    static stream_format
    decimating(std::size_t in_bytes, std::size_t out_bytes, std::size_t decimation)
    {
        stream_format format = sync(in_bytes, out_bytes);
        format.decimation = format.step = decimation;
        return format;
    }

    //! Frames of \p rows items, with framing::zero_short.
    static stream_format
    framed(std::size_t rows, std::size_t in_bytes, std::size_t out_bytes)
    {
        stream_format format = sync(in_bytes, out_bytes);
        format.step = rows;
        format.takes_tail = true;
        format.frames = framing::zero_short;
        return format;
    }

    //! \p items rounded down to whole steps, but at least one.
    std::size_t whole_steps(std::size_t items) const
    {
        return std::max(items - items % step, step);
    }

    //! The most output items that \p items of input can give.
    std::size_t outputs_for(std::size_t items) const
    {
        return (items * interpolation + decimation - 1) / decimation;
    }

    //! The most input items whose output is sure to fit in \p items.
    std::size_t inputs_for(std::size_t items) const
    {
        return items / interpolation * decimation +
               items % interpolation * decimation / interpolation;
    }

    //! The input items that make \p bytes on the larger side, all its ports together.
    std::size_t items_in(std::size_t bytes) const
    {
        const auto last = optional_outputs ? outputs.begin() + 1 : outputs.end();
        const double in = std::accumulate(inputs.begin(), inputs.end(), 0.0),
                     out = std::accumulate(outputs.begin(), last, 0.0);
        const double rate = static_cast<double>(interpolation) / decimation;
        return static_cast<std::size_t>(bytes / std::max(in, out * rate));
    }
};

//! A contiguous part of the streams, in device memory that is aligned to an element.
struct chunk {
    dev::stream& stream;   //!< Where to enqueue the work.
    const void* const* in; //!< For each port, its first new item.
    void* const* out;      //!< For each port, or null if it is not connected.
    std::size_t items;     //!< New items on each input.
    //! Earlier items readable just before `in`, with zeros before the start of a stream.
    //! It is the format's, except on plain arrays and custom buffers, where it may be 0.
    std::size_t history;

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

//! Computes chunks on one device. Copies to and from the host are the caller's job.
class GPUDSP_API operation
{
public:
    virtual ~operation() = default;

    dev::device& compute_device() const { return d_device; }
    const stream_format& format() const { return d_format; }

    //! How many items the next \p items of input give on each output.
    virtual std::size_t output_size(std::size_t items) const
    {
        return items * d_format.interpolation / d_format.decimation;
    }

    /*!
     * Enqueues the work for \p chunk on `chunk.stream`, without waiting or allocating.
     *
     * Chunks may come on different streams, but each one's work starts after the previous
     * one's has ended, so state in device memory needs no lock.
     */
    virtual void enqueue(const chunk& chunk) = 0;

protected:
    operation(dev::device& device, stream_format format)
        : d_device(device), d_format(std::move(format))
    {
    }

private:
    friend class device_block; // With `any_inputs`, it lists the connected ones.

    dev::device& d_device;
    stream_format d_format;
};

} // namespace gr::gpudsp
