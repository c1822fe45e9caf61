// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>

namespace gr::gpudsp::runtime {

//! Adds a message port. A message that \p handle refuses must not end the block's thread.
template <class Handler>
void on_message(gr::basic_block& block,
                const gr::logger_ptr& log,
                const char* port,
                Handler handle)
{
    block.message_port_register_in(pmt::intern(port));
    block.set_msg_handler(pmt::intern(port), [=](const pmt::pmt_t& message) {
        try {
            handle(message);
        } catch (const std::exception& problem) {
            log->warn("ignored a message on the {} port: {}", port, problem.what());
        }
    });
}

/*!
 * The base of a block that has only messages, and one port for them to come in.
 *
 * GNU Radio ends such a block when its first feeder finishes, and what is queued then is
 * lost. So nothing is queued: a message is taken on the thread that sends it.
 */
template <class Interface>
class message_base : public Interface
{
public:
    void post(pmt::pmt_t port, pmt::pmt_t message) final
    {
        if (pmt::eq(port, d_port))
            take(message);
        else
            Interface::post(port, message);
    }

    // Python's _post() bypasses post(), and does fill the queue.
    bool stop() override
    {
        while (const pmt::pmt_t message = this->delete_head_nowait(d_port))
            take(message);
        return true;
    }

protected:
    explicit message_base(const std::string& port) : d_port(pmt::intern(port))
    {
        this->message_port_register_in(d_port);
        this->set_msg_handler(d_port,
                              [this](const pmt::pmt_t& message) { take(message); });
    }

    //! May be called by several threads at once, and must not keep them long.
    virtual void receive(const pmt::pmt_t& message) = 0;

private:
    void take(const pmt::pmt_t& message)
    {
        try {
            receive(message);
        } catch (const std::exception& problem) {
            this->d_logger->warn("ignored a message: {}", problem.what());
        }
    }

    const pmt::pmt_t d_port;
};

} // namespace gr::gpudsp::runtime
