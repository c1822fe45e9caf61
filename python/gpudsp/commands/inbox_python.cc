// SPDX-License-Identifier: GPL-3.0-or-later

// A bounded queue from a flowgraph's messages to Python. GNU Radio's own queues have no
// bound, and a detector sends faster than Python reads.

#include <gnuradio/block.h>
#include <gnuradio/io_signature.h>
#include <pybind11/stl.h>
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

} // namespace

PYBIND11_MODULE(_inbox, module)
{
    py::module::import("gnuradio.gr");
    py::class_<message_queue, gr::block, gr::basic_block, std::shared_ptr<message_queue>>(
        module, "MessageQueue")
        .def(py::init(&gnuradio::make_block_sptr<message_queue, std::size_t>))
        .def("take", &message_queue::take, py::call_guard<py::gil_scoped_release>())
        .def("close", &message_queue::close);
}

} // namespace gr::gpudsp::bindings
