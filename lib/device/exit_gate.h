// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp::dev {

/*!
 * Keeps our threads from working while the process exits.
 *
 * A flowgraph that nobody stopped runs on while exit() destroys PMT's symbols and shuts
 * CUDA down. So exit() first closes this gate, and gives the threads inside some time to
 * deliver their results. Then it seals the gate, and waits until all are out.
 */
class exit_gate
{
public:
    enum class library { gnuradio, cuda, cufft, cusolver };

    //! Has exit() close the gate before it undoes \p what, which must be set up by now.
    static void guard(library what);

    //! A SIGHUP, SIGINT or SIGTERM that the program does not handle closes the gate, and
    //! ends the process once all are out. A second SIGINT or SIGTERM ends it at once.
    static void guard_signals();

    //! A `task` may be ended by a different thread from the one that began it.
    enum class holder { thread, task };

    explicit exit_gate(holder who = holder::thread);
    ~exit_gate();

    exit_gate(const exit_gate&) = delete;
    exit_gate& operator=(const exit_gate&) = delete;

    //! No new work may begin.
    static bool is_closed();
    //! No more results may be accepted.
    static bool is_sealed();

private:
    const holder d_holder;
};

} // namespace gr::gpudsp::dev
