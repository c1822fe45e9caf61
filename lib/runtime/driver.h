// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/session.h"
#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/logger.h>
#include <atomic>
#include <mutex>
#include <thread>

namespace gr::gpudsp::runtime {

//! A block's operation, and what else it may do around each call, all on its own thread.
class block_operation : public operation
{
public:
    //! In start(): a new stream begins, or after unlock() the old one \p resumes with a
    //! gap.
    virtual void restart(bool /*resumes*/) {}

    //! Before a call of \p items. May return fewer to shorten it, or 0 to end the stream.
    virtual std::size_t begin_call(std::size_t items) { return items; }

    //! Whether the \p items that begin_call() returned, and their tags, are thrown away.
    virtual bool drops(std::size_t /*items*/) const { return false; }

    //! After a call, when its results are complete.
    virtual void end_call() {}

    //! In stop(), and with `notices_end` before that, while messages still get through.
    virtual void end_stream() {}

    //! Does the scheduler's part for queued messages, while the block waits for its
    //! readers.
    virtual void handle_messages() = 0;

    //! Whether a tag is to go from one port to another.
    virtual bool passes(const gr::tag_t& /*tag*/, int /*input*/, int /*output*/) const
    {
        return true;
    }

    //! Adapts the value of a tag on its way to an output port.
    virtual void translate(gr::tag_t& /*tag*/, int /*port*/) {}
};

//! Answers the scheduler for a block, and keeps every exception away from it.
class driver
{
public:
    driver(gr::block& block,
           block_operation& op,
           dev::device& device,
           stream_format format);

    dev::device& device() const { return d_device; }
    const stream_format& format() const { return d_format; }

    std::string error() const;
    block_stats stats() const;
    void set_max_latency(double seconds);
    double max_latency() const { return d_max_latency; }
    void set_expected_rate(double items_per_second);
    double expected_rate() const { return d_expected_rate; }

    void check_topology(int inputs, int outputs);
    void start();
    void stop();
    void forecast(int noutput_items, gr_vector_int& required);

    struct progress {
        int consumed;
        int produced; //!< Or WORK_DONE.
    };
    progress work(int noutput_items);

private:
    template <class Action>
    void guarded(Action action);
    bool is_intruder() const;
    void release();
    void fail(const std::string& cause);
    bool await_room(int noutput_items);
    progress compute();
    void forward_tags(std::size_t consumed);

    gr::block& d_block;
    block_operation& d_operation;
    dev::device& d_device;
    stream_format d_format;
    double d_relative_rate = 1;
    gr::logger d_logger;

    std::atomic<double> d_max_latency{ 0 };
    std::atomic<double> d_expected_rate{ 0 };

    std::atomic<std::thread::id> d_thread{};       //!< The scheduler's, while it calls.
    std::weak_ptr<gr::block_detail> d_last_detail; //!< Only unlock() keeps it.
    buffer_sizer d_sizer;
    std::size_t d_batch = 0;
    slow_buffer_watch d_slow_watch;
    std::optional<session> d_session; //!< Empty while stopped, and after a fault.
    pipeline d_pipeline;
    std::vector<gr::tag_t> d_tags;
    std::uint64_t d_dropped = 0; //!< Input items, in this run.

    mutable std::mutex d_report_mutex;
    std::string d_error;
    block_stats d_stats;
};

} // namespace gr::gpudsp::runtime
