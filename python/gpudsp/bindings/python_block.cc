// SPDX-License-Identifier: GPL-3.0-or-later

// The C++ side of the blocks that users write in Python. See custom/blocks.py.

#include "bindings.h"
#include <pthread.h>
#include <atomic>
#include <chrono>
#include <thread>

namespace gr::gpudsp::bindings {
namespace {

// A call into Python is costly, so on a GPU it gets twice the usual batch, as one chunk.
constexpr std::size_t max_call_bytes = std::size_t{ 16 } << 20;

/*!
 * Permission to take the GIL, for as long as the object lives.
 *
 * An interpreter that is shutting down kills any other thread that asks for the GIL. So
 * its exit first waits for the permits that are out, and later ones are not granted.
 */
class python_permit
{
public:
    python_permit()
    {
        ++s_count;
        d_is_granted = !s_is_exiting;
    }
    ~python_permit() { --s_count; }

    python_permit(const python_permit&) = delete;
    python_permit& operator=(const python_permit&) = delete;

    bool is_granted() const { return d_is_granted; }

    //! Call this once, on import.
    static void guard_exit()
    {
        py::module_::import("atexit").attr("register")(py::cpp_function(&await_all));
        pthread_atfork(nullptr, nullptr, [] { s_count = 0; }); // A child has no blocks.
    }

private:
    static void await_all()
    {
        s_is_exiting = true;
        while (s_count > 0) {
            if (PyErr_CheckSignals() != 0)
                throw py::error_already_set();
            const py::gil_scoped_release released;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

    static inline std::atomic<int> s_count{ 0 };
    static inline std::atomic<bool> s_is_exiting{ false };
    bool d_is_granted;
};

/*!
 * Keeps the calling thread's Python state until the thread ends. The GIL must be held.
 *
 * That state is otherwise destroyed whenever the GIL is given back, and with it every
 * threading.local, where CuPy keeps its FFT plans and library handles.
 */
void keep_thread_state()
{
    thread_local const struct keeper {
        PyGILState_STATE state = PyGILState_Ensure();

        ~keeper()
        {
            if (const python_permit permit; permit.is_granted()) {
                const PyGILState_STATE outer = PyGILState_Ensure();
                PyGILState_Release(state);
                PyGILState_Release(outer);
            }
        }
    } kept;
}

// Held throughout a call. A fault ends the thread, and so releases it too.
thread_local std::optional<python_permit> call_permit;

template <class Pointer>
std::vector<std::uintptr_t> addresses(const Pointer* ports, std::size_t count)
{
    std::vector<std::uintptr_t> result(count);
    for (std::size_t port = 0; port < count; ++port)
        result[port] = reinterpret_cast<std::uintptr_t>(ports[port]);
    return result;
}

//! Passes its events to `callback(event, ...)`, which returns a fault's text or "".
class python_block final : public device_block
{
public:
    python_block(const std::string& name,
                 const stream_format& format,
                 const std::string& device)
        : device_block(name, format, device)
    {
    }

    static std::shared_ptr<python_block> make(const std::string& name,
                                              const std::vector<std::size_t>& inputs,
                                              const std::vector<std::size_t>& outputs,
                                              std::size_t interpolation,
                                              std::size_t decimation,
                                              const std::string& device,
                                              const py::function& callback)
    {
        stream_format format{ inputs, outputs };
        format.interpolation = interpolation;
        format.decimation = format.step = decimation;
        auto block = without_gil([&] {
            if (!dev::select(device).is_host())
                format.efficient_items = format.items_in(max_call_bytes);
            return gnuradio::make_block_sptr<python_block>(name, format, device);
        });
        block->d_callback = callback;
        return block;
    }

    using device_block::set_history_and_step;

    void handle_messages(const pmt::pmt_t& port)
    {
        set_msg_handler(port, [this, port](const pmt::pmt_t& message) {
            if (const python_permit permit; permit.is_granted())
                call("message", port, message);
        });
    }

    void add_tag(unsigned port, const tag_t& tag)
    {
        require_buffers();
        add_item_tag(port, tag);
    }

    std::vector<tag_t> tags(unsigned port, std::uint64_t start, std::uint64_t end)
    {
        require_buffers();
        std::vector<tag_t> found;
        get_tags_in_range(found, port, start, end);
        return found;
    }

    /*
     * The callback refers to the user's object, and that to this block. The garbage
     * collector is shown this cycle only when no flowgraph holds the block.
     */
    static int traverse(PyObject* self, visitproc visit, void* arg)
    {
        Py_VISIT(Py_TYPE(self));
        const auto& block = py::handle(self).cast<const python_block&>();
        if (block.weak_from_this().use_count() == 1)
            Py_VISIT(block.d_callback.ptr());
        return 0;
    }

private:
    void require_buffers() const
    {
        if (!detail())
            throw std::runtime_error("a block has no tags before its flowgraph starts");
    }

    void begin_stream(bool /*resumed*/) override
    {
        if (const python_permit permit; permit.is_granted())
            call("start");
    }

    std::size_t begin_call(std::size_t items) override
    {
        if (!call_permit.emplace().is_granted())
            return 0;
        if (compute_device().is_host())
            return items;
        const std::size_t steps = format().efficient_items / format().step;
        return std::min(items, std::max<std::size_t>(steps, 1) * format().step);
    }

    void enqueue(const chunk& chunk) override
    {
        if (!chunk.stream.cuda())
            chunk.stream.synchronize(); // NumPy computes at once.
        call("work",
             reinterpret_cast<std::uintptr_t>(chunk.stream.cuda()),
             addresses(chunk.in, format().inputs.size()),
             addresses(chunk.out, format().outputs.size()),
             chunk.items,
             chunk.history);
    }

    void end_call() override { call_permit.reset(); }

    void end_stream() override
    {
        if (const python_permit permit; permit.is_granted())
            call("stop");
    }

    template <class... Arguments>
    void call(const char* event, const Arguments&... arguments)
    {
        const py::gil_scoped_acquire gil;
        keep_thread_state();
        const std::string fault = py::str(d_callback(event, arguments...));
        if (!fault.empty())
            throw std::runtime_error(fault);
    }

    py::function d_callback;
};

} // namespace

void bind_python_block(py::module_& module)
{
    python_permit::guard_exit();
    module.def(
        "_select_device",
        [](const std::string& name) { return dev::select(name).name(); },
        releases_gil());

    const py::custom_type_setup collected([](PyHeapTypeObject* type) {
        type->ht_type.tp_flags |= Py_TPFLAGS_HAVE_GC;
        type->ht_type.tp_traverse = &python_block::traverse;
    });
    py::class_<python_block, device_block, std::shared_ptr<python_block>>(
        module, "_python_block", collected)
        .def_static("make", &python_block::make)
        .def("set_history_and_step", &python_block::set_history_and_step)
        .def("handle_messages", &python_block::handle_messages)
        .def("add_tag", &python_block::add_tag)
        .def("tags", &python_block::tags)
        // Inherited, these would each take 50 microseconds: pybind11 searches all the
        // subclasses of gr::block to find the way to that base.
        .def("history", &python_block::history)
        .def("nitems_read", &python_block::nitems_read, "which_input"_a)
        .def("nitems_written", &python_block::nitems_written, "which_output"_a)
        .def("message_port_pub", &python_block::message_port_pub, "port_id"_a, "msg"_a);
}

} // namespace gr::gpudsp::bindings
