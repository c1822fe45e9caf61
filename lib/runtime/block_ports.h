// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "runtime/pipeline.h"
#include "runtime/stream_buffer.h"
#include <gnuradio/block_detail.h>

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
    block_ports(gr::block& block, const operation& op)
        : d_history(op.format().history), d_is_host(op.compute_device().is_host())
    {
        stream_buffer::install(block);
        const stream_format& format = op.format();
        const auto detail = block.detail();
        for (int i = 0; i < detail->ninputs(); ++i) {
            const auto reader = detail->input(i);
            const input_port& input = d_inputs.emplace_back(
                input_port{ reader,
                            stream_buffer::of(*reader->buffer()),
                            static_cast<std::size_t>(reader->items_available()) });
            require_capacity(*reader->buffer(), input.history + format.step);
            d_history = std::min(d_history, input.history);
            d_ports.in.push_back({ input_route(input, op.compute_device()) });

            // A reader that unlock() has made lacks the delay of its tags.
            const gr::thread::scoped_lock lock(*reader->mutex());
            reader->declare_sample_delay(block.sample_delay(i));
        }
        for (int i = 0; i < detail->noutputs(); ++i) {
            const auto buffer = detail->output(i);
            const output_port& output =
                d_outputs.emplace_back(output_port{ buffer, stream_buffer::of(*buffer) });
            d_ports.out.push_back({ output_route(output, op.compute_device()) });
        }
        require_room(format);
    }

    const std::vector<input_port>& inputs() const { return d_inputs; }
    const std::vector<output_port>& outputs() const { return d_outputs; }

    //! As much of the format's history as all inputs have.
    std::size_t history() const { return d_history; }

    //! Throws unless each output's buffer holds what one step gives.
    void require_room(const stream_format& format) const
    {
        for (const output_port& output : d_outputs)
            require_capacity(*output.buffer, format.outputs_for(format.step));
    }

    //! The routes, with the addresses of the latest locate().
    const ports& routes() const { return d_ports; }
    //! Finds where the next items are read and written.
    const ports& locate()
    {
        const auto place = [this](auto& port, auto* host, stream_buffer* buffer) {
            port.host = host;
            if (port.path.on_device)
                port.device = d_is_host ? host : buffer->on_device().address_of(host);
        };
        for (std::size_t i = 0; i < d_inputs.size(); ++i) {
            const auto& [reader, managed, history] = d_inputs[i];
            const auto* oldest = static_cast<const char*>(reader->read_pointer());
            place(d_ports.in[i], oldest + history * reader->get_sizeof_item(), managed);
        }
        for (std::size_t i = 0; i < d_outputs.size(); ++i) {
            const auto& [buffer, managed] = d_outputs[i];
            place(d_ports.out[i], static_cast<char*>(buffer->write_pointer()), managed);
        }
        return d_ports;
    }

    //! After a call has produced \p items, enqueues the copies for the device buffers.
    void mirror(pipeline& pipeline, std::size_t items) const
    {
        for (std::size_t i = 0; i < d_outputs.size() && !d_is_host; ++i)
            if (const auto& [buffer, managed] = d_outputs[i];
                d_ports.out[i].path.on_device)
                managed->on_device().mirror(pipeline.last_stream(),
                                            d_ports.out[i].device,
                                            items * buffer->get_sizeof_item());
    }

private:
    static bool computes_on(gr::block& block, const dev::device& device)
    {
        const peer* ours = peer::of(block);
        return ours && &ours->op.compute_device() == &device;
    }

    static route input_route(const input_port& input, dev::device& device)
    {
        if (device.is_host() ||
            (input.managed && computes_on(*input.managed->link(), device)))
            return { true, false, false };
        return { false, true, input.managed && input.managed->on_device().pin(device) };
    }

    static route output_route(const output_port& output, dev::device& device)
    {
        if (device.is_host())
            return { true, false, false };
        if (!output.managed)
            return { false, true, false };

        route path;
        for (std::size_t r = 0; r < output.buffer->nreaders(); ++r) {
            const bool is_neighbour =
                computes_on(*output.buffer->reader(r)->link(), device);
            (is_neighbour ? path.on_device : path.on_host) = true;
        }
        path.pinned = path.on_host && output.managed->on_device().pin(device);
        if (path.on_device)
            output.managed->on_device().reset(device);
        return path;
    }

    // Only a custom buffer, or one sized for a far lower rate, can be too small.
    static void require_capacity(const gr::buffer& buffer, std::size_t needed)
    {
        if (buffer.bufsize() <= needed)
            throw std::runtime_error(
                fmt::format("a buffer holds {} items, but the block needs {} at once",
                            buffer.bufsize() - 1,
                            needed));
    }

    std::vector<input_port> d_inputs;
    std::vector<output_port> d_outputs;
    std::size_t d_history;
    const bool d_is_host;
    ports d_ports;
};

} // namespace gr::gpudsp::runtime
