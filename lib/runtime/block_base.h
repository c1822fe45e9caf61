// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/driver.h"
#include <gnuradio/sync_block.h>

namespace gr::gpudsp::runtime {

/*!
 * The base of every block that computes: implements the scheduler's calls and those of
 * device_block for the abstract block \p Interface. What is left for the block is its
 * block_operation, of which only enqueue() is required.
 */
template <class Interface>
class block_base : public Interface, public peer, protected block_operation
{
public:
    std::string device() const final { return d_driver.device().name(); }
    std::string error() const final { return d_driver.error(); }
    block_stats stats() const final { return d_driver.stats(); }
    void set_max_latency(double seconds) final { d_driver.set_max_latency(seconds); }
    double max_latency() const final { return d_driver.max_latency(); }
    void set_expected_rate(double rate) final { d_driver.set_expected_rate(rate); }
    double expected_rate() const final { return d_driver.expected_rate(); }

    dev::device& compute_device() const final { return d_driver.device(); }
    const stream_format& format() const final { return d_driver.format(); }

    bool check_topology(int ninputs, int noutputs) final
    {
        d_driver.check_topology(ninputs, noutputs);
        return true;
    }

    bool start() final
    {
        d_driver.start();
        return true;
    }

    bool stop() final
    {
        d_driver.stop();
        return true;
    }

    void forecast(int noutput_items, gr_vector_int& required) final
    {
        d_driver.forecast(noutput_items, required);
    }

    int general_work(int noutput_items,
                     gr_vector_int& /*ninput_items*/,
                     gr_vector_const_void_star& /*input_items*/,
                     gr_vector_void_star& /*output_items*/) final
    {
        const auto [consumed, produced] = d_driver.work(noutput_items);
        this->consume_each(consumed);
        return produced;
    }

protected:
    block_base(dev::device& device, stream_format format)
        : d_driver(*this, *this, device, std::move(format))
    {
        // Else the scheduler would size calls by history(), which unlock() makes untrue.
        this->set_fixed_rate(false);
    }

private:
    void handle_messages() final
    {
        for (const auto& queue : this->msg_queue)
            if (this->has_msg_handler(queue.first))
                while (const pmt::pmt_t message = this->delete_head_nowait(queue.first))
                    this->dispatch_msg(queue.first, message);
    }

    driver d_driver;
};

//! The same for sync blocks, decimators and interpolators, which must have a work().
template <class Interface>
class sync_base : public block_base<Interface>
{
public:
    int work(int /*noutput_items*/,
             gr_vector_const_void_star& /*input_items*/,
             gr_vector_void_star& /*output_items*/) final
    {
        throw std::logic_error("this block computes only within a running flowgraph");
    }

protected:
    using block_base<Interface>::block_base;
};

} // namespace gr::gpudsp::runtime
