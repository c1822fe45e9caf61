// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp {

namespace runtime {
struct peer;
} // namespace runtime

//! What a block has done since it was made.
struct block_stats {
    std::uint64_t calls = 0;            //!< Batches computed.
    std::uint64_t bytes_uploaded = 0;   //!< Stream bytes copied to the GPU.
    std::uint64_t bytes_downloaded = 0; //!< Stream bytes copied from the GPU.
};

/*!
 * \brief The base class of every streaming block: an operation in a flowgraph.
 *
 * A derived block describes its streams in a stream_format and overrides enqueue(). The
 * base sizes the buffers, gathers batches, copies to and from the GPU where a neighbour
 * is not on it, propagates tags and reports faults.
 *
 * \code
 * class negate : public gr::gpudsp::device_block
 * {
 * public:
 *     negate() : device_block("negate", stream_format::sync(sizeof(float)), "cuda") {}
 *
 *     void enqueue(const chunk& chunk) override
 *     {
 *         kernel<<<(chunk.items + 255) / 256, 256, 0, chunk.stream.cuda()>>>(
 *             chunk.input<float>(), chunk.output<float>(), chunk.items);
 *     }
 * };
 * \endcode
 *
 * A *call* is one pass through general_work(). It is split into chunks, so that copies
 * overlap computation. enqueue() and the protected hooks run on the block's own thread,
 * and no chunk is in flight during a hook:
 *
 *     begin_stream, { begin_call, enqueue..., forward_tag..., end_call }..., end_stream
 *
 * A std::exception from any of them is a fault. It is logged, kept in error(), sent as a
 * symbol on the `error` message port, and ends the blocks connected to this one.
 */
class GPUDSP_API device_block : public gr::block, public operation
{
public:
    ~device_block() override;

    //! "cpu" or "cuda:N".
    std::string device() const { return compute_device().name(); }
    //! Empty, or the fault that stopped the block in its latest run.
    std::string error() const;
    block_stats stats() const;

    // The rate changes by interpolation() / decimation(), which is fixed.
    unsigned interpolation() const { return format().interpolation; }
    unsigned decimation() const { return format().decimation; }

    //! The longest that the block waits to fill a batch, in seconds.
    void set_max_latency(double seconds);
    double max_latency() const;

    //! A hint: the next start sizes the buffers for this input rate. 0 for none.
    void set_expected_rate(double items_per_second);
    double expected_rate() const;

    // For the scheduler.
    bool check_topology(int ninputs, int noutputs) final;
    bool start() final;
    bool stop() final;
    void forecast(int noutput_items, gr_vector_int& ninput_items_required) final;
    int general_work(int noutput_items,
                     gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) final;

protected:
    //! The I/O signatures follow from \p format. For \p device, see dev::select().
    device_block(const std::string& name,
                 const stream_format& format,
                 const std::string& device);

    /*!
     * A run starts. If \p resumed, it continues the previous one after unlock(), which
     * has dropped the items in flight and reset nitems_read() to 0.
     */
    virtual void begin_stream(bool /*resumed*/) {}

    /*!
     * Before a call of \p items. This is the place to apply new settings and to read and
     * add tags. May return fewer items to shorten the call, or 0 to end the stream.
     */
    virtual std::size_t begin_call(std::size_t items) { return items; }

    /*!
     * For each pair of ports that a tag could pass between, unless the user has chosen
     * one of the scheduler's policies. May change the tag, whose offset and `rx_rate`
     * value are already rescaled. Returns whether it passes.
     */
    virtual bool forward_tag(tag_t& /*tag*/, int /*input*/, int /*output*/)
    {
        return true;
    }

    //! After a call, when its results are complete.
    virtual void end_call() {}

    //! The run ends. After a finite stream, messages sent here are still received.
    virtual void end_stream() {}

    //! Changes the format's `history` and `step`, from the next start() or unlock() on.
    void set_history_and_step(std::size_t history, std::size_t step);

    //! In begin_call(): consumes the call's items and their tags without computing.
    void discard_call();

    //! With frames: all inputs' `frame` tags from the call's first item on, in order.
    const std::vector<tag_t>& frame_tags() const;

    //! The input items consumed before the latest unlock(), to be added to nitems_read().
    std::uint64_t items_before_unlock() const;

private:
    friend struct runtime::peer;
    struct impl;
    const std::unique_ptr<impl> d_impl;
};

} // namespace gr::gpudsp
