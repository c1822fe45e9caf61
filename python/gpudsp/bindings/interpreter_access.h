// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Lets the scheduler's threads call Python, until the interpreter exits.

#include <pthread.h>
#include <pybind11/pybind11.h>
#include <atomic>
#include <chrono>
#include <thread>

namespace gr::gpudsp::bindings {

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
        pybind11::module_::import("atexit").attr("register")(
            pybind11::cpp_function(&await_all));
        pthread_atfork(nullptr, nullptr, [] { s_count = 0; }); // A child has no blocks.
    }

private:
    static void await_all()
    {
        s_is_exiting = true;
        while (s_count > 0) {
            if (PyErr_CheckSignals() != 0)
                throw pybind11::error_already_set();
            const pybind11::gil_scoped_release released;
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
inline void keep_thread_state()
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

} // namespace gr::gpudsp::bindings
