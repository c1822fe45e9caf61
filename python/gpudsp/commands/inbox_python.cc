// SPDX-License-Identifier: GPL-3.0-or-later

// A bounded queue from a flowgraph's messages to Python. GNU Radio's own queues have no
// bound, and a detector sends faster than Python reads. Also a filter for signals.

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

/*!
 * Passes on the signals that are strong enough, and centred in none of the ranges:
 * `bursts` to `ended`, and `active` to `on`, with the key `is_on` added. A carrier that
 * has passed once passes until its end, for which its readers wait.
 */
class signal_filter final : public gr::block
{
public:
    using ranges = std::vector<std::pair<double, double>>;

    signal_filter(ranges ignored, double min_snr_db)
        : block("gpudsp_signal_filter",
                io_signature::make(0, 0, 0),
                io_signature::make(0, 0, 0)),
          d_ignored(std::move(ignored)),
          d_min_snr_db(min_snr_db)
    {
        message_port_register_in(d_bursts);
        message_port_register_in(d_active);
        message_port_register_out(d_ended);
        message_port_register_out(d_on);
    }

    //! On the sender's thread, so that a slow receiver holds the sender as it would
    //! directly. There is one sender.
    void post(pmt::pmt_t port, pmt::pmt_t message) override
    {
        const bool is_on = pmt::eq(port, d_active);
        if (!is_on && !pmt::eq(port, d_bursts))
            return block::post(port, message);
        const place where{ number(message, "sample_start"),
                           number(message, "freq_lower"),
                           number(message, "freq_upper") };
        if (!forget(where) && !is_wanted(message)) {
            d_left_out += !is_on;
        } else if (is_on) {
            d_carriers.push_back(where);
            message_port_pub(d_on, pmt::dict_add(message, pmt::mp("is_on"), pmt::PMT_T));
        } else {
            message_port_pub(d_ended, message);
        }
    }

    std::size_t left_out() const { return d_left_out; }

private:
    struct place {
        double start, lower, upper;
    };

    static double number(const pmt::pmt_t& signal, const char* key)
    {
        const pmt::pmt_t value = pmt::dict_ref(signal, pmt::intern(key), pmt::PMT_NIL);
        return pmt::is_uint64(value) ? static_cast<double>(pmt::to_uint64(value))
                                     : pmt::to_double(value);
    }

    //! Tells whether a carrier there had passed.
    bool forget(const place& where)
    {
        const auto known =
            std::find_if(d_carriers.begin(), d_carriers.end(), [&](const place& other) {
                return other.start == where.start && other.lower < where.upper &&
                       where.lower < other.upper;
            });
        if (known == d_carriers.end())
            return false;
        d_carriers.erase(known);
        return true;
    }

    bool is_wanted(const pmt::pmt_t& signal) const
    {
        const double centre = number(signal, "frequency");
        return number(signal, "snr_db") >= d_min_snr_db &&
               std::none_of(d_ignored.begin(), d_ignored.end(), [&](const auto& range) {
                   return range.first <= centre && centre <= range.second;
               });
    }

    const pmt::pmt_t d_bursts = pmt::intern("bursts"), d_active = pmt::intern("active");
    const pmt::pmt_t d_ended = pmt::intern("ended"), d_on = pmt::intern("on");
    const ranges d_ignored;
    const double d_min_snr_db;
    std::vector<place> d_carriers;
    std::atomic<std::size_t> d_left_out{ 0 };
};

} // namespace

PYBIND11_MODULE(_inbox, module)
{
    py::module::import("gnuradio.gr");
    py::class_<message_queue, gr::block, gr::basic_block, std::shared_ptr<message_queue>>(
        module, "MessageQueue")
        .def(py::init(&gnuradio::make_block_sptr<message_queue, std::size_t>))
        .def("take", &message_queue::take, py::call_guard<py::gil_scoped_release>())
        .def("close", &message_queue::close);
    py::class_<signal_filter, gr::block, gr::basic_block, std::shared_ptr<signal_filter>>(
        module, "SignalFilter")
        .def(py::init(
            &gnuradio::make_block_sptr<signal_filter, signal_filter::ranges, double>))
        .def("left_out", &signal_filter::left_out);
}

} // namespace gr::gpudsp::bindings
