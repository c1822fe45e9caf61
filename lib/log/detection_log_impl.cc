// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/exit_gate.h"
#include "log/log_file.h"
#include "runtime/message_base.h"
#include "runtime/topology.h"
#include <gnuradio/io_signature.h>
#include <condition_variable>
#include <deque>
#include <map>
#include <optional>
#include <thread>

namespace gr::gpudsp {
namespace {

// The backlog's bounds. A message of a few records costs more than they do.
constexpr std::size_t max_records = 1 << 22;
constexpr std::size_t max_messages = 1 << 16;

class detection_log_impl final : public runtime::message_base<detection_log>
{
public:
    detection_log_impl(const std::string& path, log_mode mode, double samp_rate)
        : block("gpudsp_detection_log",
                io_signature::make(0, 0, 0),
                io_signature::make(0, 0, 0)),
          message_base("in"),
          d_file(log_file::open(path, mode, samp_rate))
    {
        message_port_register_out(d_error_port);
        d_writer = std::thread([this] { write_until_closed(); });
    }

    ~detection_log_impl() override
    {
        {
            const std::lock_guard lock(d_mutex);
            d_is_closing = true;
        }
        d_changed.notify_all();
        d_writer.join();
    }

    bool start() override
    {
        dev::exit_gate::guard(dev::exit_gate::library::gnuradio);
        dev::exit_gate::guard_signals();
        const std::lock_guard lock(d_mutex);
        d_is_running = true;
        return true;
    }

    bool stop() override
    {
        message_base::stop();
        std::unique_lock lock(d_mutex);
        d_is_running = false;
        drain(lock);
        if (d_dropped > 0)
            d_logger->warn("{} records did not reach the file", d_dropped);
        return true;
    }

    std::string error() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_error;
    }

    std::uint64_t dropped() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_dropped + d_stranded;
    }

private:
    void receive(const pmt::pmt_t& message) override
    {
        const dev::exit_gate passing;
        if (dev::exit_gate::is_sealed())
            return;
        const std::size_t records = count_records(message);
        if (records == 0)
            return;
        std::unique_lock lock(d_mutex);
        const auto has_room = [this] {
            return d_backlog.size() < max_messages && d_backlog_records < max_records;
        };
        if (!has_room() && runtime::is_thread_fed_live()) {
            if (d_dropped == 0)
                d_logger->warn("the disk is too slow, so records are being dropped");
            d_dropped += records;
            return;
        }
        d_changed.wait(lock, has_room);
        if (!d_passing)
            d_passing.emplace(dev::exit_gate::holder::task);
        d_backlog.push_back(message);
        d_backlog_records += records;
        d_changed.notify_all();
        if (!d_is_running)
            drain_when_this_thread_ends();
    }

    // A feeder may stop after us. The flowgraph's wait() joins its thread, and so still
    // returns only when everything is written.
    void drain_when_this_thread_ends()
    {
        struct late_sender {
            std::map<const void*, std::weak_ptr<detection_log_impl>> logs;

            ~late_sender()
            {
                for (const auto& entry : logs) {
                    if (const auto log = entry.second.lock()) {
                        std::unique_lock lock(log->d_mutex);
                        log->drain(lock);
                    }
                }
            }
        };
        thread_local late_sender sender;
        if (sender.logs[this].expired())
            sender.logs[this] =
                std::dynamic_pointer_cast<detection_log_impl>(to_basic_block());
    }

    void drain(std::unique_lock<std::mutex>& lock)
    {
        const std::uint64_t request = ++d_drains_asked;
        d_changed.notify_all();
        d_changed.wait(lock, [&] { return d_drains_done >= request; });
    }

    void write_until_closed()
    {
        using namespace std::chrono_literals;
        std::unique_lock lock(d_mutex);
        for (bool closes = false; !closes;) {
            d_changed.wait_for(lock, d_passing ? 50ms : 1s, [this] {
                return !d_backlog.empty() || d_drains_done < d_drains_asked ||
                       d_is_closing;
            });
            closes = d_is_closing;
            const std::uint64_t drains = d_drains_asked;
            for (std::size_t left = d_backlog.size(); left > 0; --left) {
                const pmt::pmt_t message = d_backlog.front();
                const std::size_t records = count_records(message);
                std::size_t written = 0;
                attempt(lock, [&] { d_file->write(message, written); });
                d_dropped += records - written;
                d_backlog_records -= records;
                d_backlog.pop_front();
            }
            const bool is_saved =
                attempt(lock, [this, now = closes || drains > d_drains_done] {
                    d_file->save(now || dev::exit_gate::is_closed());
                });
            d_stranded = is_saved && d_stranded == 0 ? 0 : d_file->unsaved();
            d_drains_done = drains;
            if (d_backlog.empty() && (d_file->unsaved() == 0 || d_stranded > 0))
                d_passing.reset();
            d_changed.notify_all();
        }
    }

    //! Runs \p action without the lock. Later ones are still tried, as room may come.
    template <class Action>
    bool attempt(std::unique_lock<std::mutex>& lock, Action action)
    {
        const bool may_send = !d_is_closing;
        lock.unlock();
        std::string cause;
        try {
            action();
        } catch (const std::exception& problem) {
            cause = problem.what();
        }
        if (!cause.empty() && cause != d_error) {
            d_logger->error("{}", cause);
            if (may_send)
                message_port_pub(d_error_port, pmt::intern(cause));
        }
        lock.lock();
        if (!cause.empty())
            d_error = cause;
        return cause.empty();
    }

    const pmt::pmt_t d_error_port = pmt::intern("error");
    const std::unique_ptr<log_file> d_file; //!< Only the writer's thread uses it.

    mutable std::mutex d_mutex;
    std::condition_variable d_changed;
    std::deque<pmt::pmt_t> d_backlog;
    std::size_t d_backlog_records = 0;
    std::optional<dev::exit_gate> d_passing; //!< While records are on their way.
    std::uint64_t d_drains_asked = 0, d_drains_done = 0;
    std::uint64_t d_dropped = 0;
    std::size_t d_stranded = 0; //!< Records that wait for a save which has failed.
    std::string d_error;
    bool d_is_running = false, d_is_closing = false;
    std::thread d_writer;
};

} // namespace

detection_log::sptr
detection_log::make(const std::string& path, log_mode mode, double samp_rate)
{
    return gnuradio::make_block_sptr<detection_log_impl>(path, mode, samp_rate);
}

} // namespace gr::gpudsp
