// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/buffer_sizer.h"
#include "runtime/edges.h"
#include "runtime/starvation_probe.h"
#include <gnuradio/block_detail.h>
#include <vector>

namespace gr::gpudsp::runtime {

//! A block's dealings with its buffers, from one start() to the next stop().
class session
{
public:
    //! Pins the buffers and makes their twins. Throws if a buffer cannot hold one step.
    session(gr::block& block,
            dev::device& device,
            const stream_format& format,
            std::size_t batch,
            const buffer_sizer& sizer);

    /*!
     * Answers forecast(). Returns the new items that the next call should find on
     * scarcest_input(); if they are there, first waits until the outputs have room. It
     * calls \p meanwhile whenever it is woken in that wait, and gives up if that is
     * false.
     */
    std::size_t await_call(int offered_outputs,
                           seconds max_latency,
                           const std::function<bool()>& meanwhile);

    /*!
     * The one that await_call() found emptiest. Nothing may be asked of the others: the
     * scheduler ends a block that asks an ended input for more than it has left.
     */
    std::size_t scarcest_input() const { return d_scarcest_input; }

    //! The input items for the call that await_call() let through; 0 if readers are done.
    std::size_t call_size() const { return d_call_size; }

    //! Whether that call reaches the end of the stream. Only with `notices_end` must one
    //! do so.
    bool call_ends_stream() const { return d_takes_all && d_input_ended; }

    std::size_t history(std::size_t input) const { return d_inputs[input].history(); }
    //! The lead that all inputs have.
    std::size_t history() const;

    //! Where the next items are read and written.
    const ports& locate();

    //! Enqueues what is left to do when a call has computed \p produced items.
    void publish(pipeline& pipeline, std::size_t produced);

    //! Whether a grown input buffer has just proved to hold over a second.
    bool proves_slow(slow_buffer_watch& watch);

private:
    input_edge::supply find_scarcest();
    std::size_t usable(const input_edge::supply& input) const;
    std::size_t batch() const;
    void open_windows();
    std::optional<std::size_t> output_room(std::size_t items);
    void await_readers();

    gr::block& d_block;
    peer& d_peer; //!< The same block.
    const gr::block_detail_sptr d_detail;
    const stream_format& d_format;
    const buffer_sizer& d_sizer;
    const surroundings d_surroundings;
    starvation_probe d_probe;
    std::vector<input_edge> d_inputs;
    std::vector<output_edge> d_outputs;
    ports d_ports;

    std::size_t d_batch;
    batch_deadline d_deadline;
    bool d_windows_open = false;
    std::size_t d_largest_offer = 0;
    std::size_t d_scarcest_input = 0;
    std::size_t d_call_size = 0;
    bool d_takes_all = false;
    bool d_input_ended = false;
};

} // namespace gr::gpudsp::runtime
