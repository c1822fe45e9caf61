// SPDX-License-Identifier: GPL-3.0-or-later

// A bounded queue from a flowgraph's messages to Python. GNU Radio's own queues have no
// bound, and a detector sends faster than Python reads. Also a filter for bursts.

#include <gnuradio/block.h>
#include <gnuradio/io_signature.h>
#include <pybind11/stl.h>
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <utility>

namespace gr::gpudsp::bindings {
namespace {

namespace py = pybind11;

class message_queue final : public gr::block
{
public:
    explicit message_queue(std::size_t capacity)
        : block("gpudsp_inbox", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          d_capacity(capacity)
    {
        message_port_register_in(d_port);
    }

    //! On the sender's thread, which may outlive this block's own, and waits for room.
    void post(pmt::pmt_t port, pmt::pmt_t message) override
    {
        if (!pmt::eq(port, d_port))
            return block::post(port, message);
        std::optional<py::gil_scoped_release> released; // The sender may be in Python.
        if (PyGILState_Check())
            released.emplace();
        std::unique_lock lock(d_mutex);
        d_changed.wait(lock,
                       [this] { return d_is_closed || d_held.size() < d_capacity; });
        d_held.push_back(message);
        d_changed.notify_all();
    }

    //! Waits for messages. There are none only after close().
    std::vector<pmt::pmt_t> take()
    {
        std::unique_lock lock(d_mutex);
        d_changed.wait(lock, [this] { return d_is_closed || !d_held.empty(); });
        d_changed.notify_all();
        return std::exchange(d_held, {});
    }

    void close()
    {
        const std::lock_guard lock(d_mutex);
        d_is_closed = true;
        d_changed.notify_all();
    }

private:
    const pmt::pmt_t d_port = pmt::intern("in");
    const std::size_t d_capacity;
    std::mutex d_mutex;
    std::condition_variable d_changed;
    std::vector<pmt::pmt_t> d_held;
    bool d_is_closed = false;
};

//! Passes on the bursts that are strong enough, and centred in none of the ranges.
class burst_filter final : public gr::block
{
public:
    using ranges = std::vector<std::pair<double, double>>;

    burst_filter(ranges ignored, double min_snr_db)
        : block("gpudsp_burst_filter",
                io_signature::make(0, 0, 0),
                io_signature::make(0, 0, 0)),
          d_ignored(std::move(ignored)),
          d_min_snr_db(min_snr_db)
    {
        message_port_register_in(d_in);
        message_port_register_out(d_out);
    }

    //! On the sender's thread, so that a slow receiver holds the sender as it would
    //! directly.
    void post(pmt::pmt_t port, pmt::pmt_t message) override
    {
        if (!pmt::eq(port, d_in))
            block::post(port, message);
        else if (is_wanted(message))
            message_port_pub(d_out, message);
        else
            ++d_left_out;
    }

    std::size_t left_out() const { return d_left_out; }

private:
    bool is_wanted(const pmt::pmt_t& burst) const
    {
        const auto number = [&](const char* key, double otherwise = 0) {
            return pmt::to_double(
                pmt::dict_ref(burst, pmt::intern(key), pmt::from_double(otherwise)));
        };
        const double centre =
            number("frequency", (number("freq_lower") + number("freq_upper")) / 2);
        return number("snr_db") >= d_min_snr_db &&
               std::none_of(d_ignored.begin(), d_ignored.end(), [&](const auto& range) {
                   return range.first <= centre && centre <= range.second;
               });
    }

    const pmt::pmt_t d_in = pmt::intern("in"), d_out = pmt::intern("out");
    const ranges d_ignored;
    const double d_min_snr_db;
    std::atomic<std::size_t> d_left_out{ 0 };
};

} // namespace

PYBIND11_MODULE(_inbox, module)
{
    py::module::import("gnuradio.gr");
    py::class_<message_queue, gr::block, gr::basic_block, std::shared_ptr<message_queue>>(
        module, "MessageQueue")
        .def(py::init([](std::size_t capacity) {
            return gnuradio::make_block_sptr<message_queue>(capacity);
        }))
        .def("take", &message_queue::take, py::call_guard<py::gil_scoped_release>())
        .def("close", &message_queue::close);
    py::class_<burst_filter, gr::block, gr::basic_block, std::shared_ptr<burst_filter>>(
        module, "BurstFilter")
        .def(py::init([](const burst_filter::ranges& ignored, double min_snr_db) {
            return gnuradio::make_block_sptr<burst_filter>(ignored, min_snr_db);
        }))
        .def("left_out", &burst_filter::left_out);
}

} // namespace gr::gpudsp::bindings
