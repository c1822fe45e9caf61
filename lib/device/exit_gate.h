// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp::dev {

/*!
 * Keeps our threads from working while the process exits.
 *
 * A flowgraph that nobody stopped runs on while exit() destroys PMT's symbols and shuts
 * CUDA down. So exit() first closes this gate, and waits for those who are through it.
 * Then it seals the gate, and waits for those who took over results meanwhile.
 */
class exit_gate
{
public:
    enum class library { gnuradio, cuda, cufft };

    //! Has exit() close the gate before it undoes \p what, which must be set up by now.
    static void guard(library what);

    exit_gate();
    ~exit_gate();

    exit_gate(const exit_gate&) = delete;
    exit_gate& operator=(const exit_gate&) = delete;

    //! No new work may begin.
    static bool is_closed();
    //! The work that had begun is done, and no more results may be taken over.
    static bool is_sealed();
};

} // namespace gr::gpudsp::dev
