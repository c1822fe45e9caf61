// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/pipeline.h"
#include "runtime/stream_buffer.h"

namespace gr::gpudsp::runtime {

struct input_port {
    gr::buffer_reader_sptr reader;
    stream_buffer* managed; //!< Null for another module's custom buffer.
    std::size_t history;    //!< Items at the read pointer that are not new.
};

struct output_port {
    gr::buffer_sptr buffer;
    stream_buffer* managed; //!< Null for another module's custom buffer.
};

/*!
 * A block's buffers during one run, and the route that each port's items take.
 *
 * Items stay in device memory between blocks on the same GPU. They are uploaded from any
 * other writer, and downloaded for any other reader.
 */
class block_ports
{
public:
    //! For start(). Pins host buffers and prepares device buffers.
    block_ports(gr::block& block, const operation& op);

    const std::vector<input_port>& inputs() const { return d_inputs; }
    const std::vector<output_port>& outputs() const { return d_outputs; }

    //! As much of the format's history as all inputs have.
    std::size_t history() const { return d_history; }

    //! Throws unless each output's buffer holds what one step gives.
    void require_room(const stream_format& format) const;

    //! The routes, with the addresses of the latest locate().
    const ports& routes() const { return d_ports; }
    //! Finds where the next items are read and written.
    const ports& locate();

    //! After a call has produced \p items, enqueues the copies for the device buffers.
    void mirror(pipeline& pipeline, std::size_t items) const;

private:
    std::vector<input_port> d_inputs;
    std::vector<output_port> d_outputs;
    std::size_t d_history;
    const bool d_is_host;
    ports d_ports;
};

} // namespace gr::gpudsp::runtime
