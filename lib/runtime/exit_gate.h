// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/device.h"

namespace gr::gpudsp::runtime {

/*!
 * Keeps blocks from computing while the process exits.
 *
 * A flowgraph that nobody stopped runs on while exit() destroys PMT's symbols and shuts
 * CUDA down. So exit() first closes this gate, and waits for those who are through it.
 */
class exit_gate
{
public:
    //! From start(): exit() undoes things in reverse, so this must follow their set-up.
    static void guard(const dev::device& device);

    exit_gate();
    ~exit_gate();

    exit_gate(const exit_gate&) = delete;
    exit_gate& operator=(const exit_gate&) = delete;

    static bool is_closed();
};

} // namespace gr::gpudsp::runtime
