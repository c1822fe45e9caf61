// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/operation.h>
#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

namespace gr::gpudsp::runtime {

using clock = std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

//! What a device_block tells the other device_blocks and the buffers in its flowgraph.
struct peer {
    //! Null for any other kind of block, which the runtime calls a stock block.
    static peer* of(gr::block& block);

    const operation& op;

    //! The size that it wants for its input buffers, in items.
    std::size_t input_buffer_items = 0;

    //! Its buffers must let a call of this many input items through, however slow.
    std::atomic<std::size_t> min_call{ 0 };

    //! When the items of its latest call will have waited `max_latency` in all.
    std::atomic<clock::time_point> deadline{ clock::time_point::max() };

    //! For a block whose output lags its input by this many items, at most a step, and
    //! catches up at the end. The last call of a finite stream then has from one item to
    //! a step, and room for the lagging output too. Set `takes_tail`, and
    //! `efficient_items` to two steps.
    std::size_t lag = 0;
    bool is_last_call = false;
    //! Set in the last call, it has that call made again: for more output than a step's.
    bool repeats_call = false;

    //! If set, runs before each later start, while the buffers still hold their items.
    std::function<void()> before_restart{};

    //! For a block whose rate can change: if it has, puts the new rate into effect, and
    //! returns an interpolation and a decimation whose ratio is no less. Runs before the
    //! buffers are sized, and before each call.
    std::function<std::optional<std::pair<std::size_t, std::size_t>>()> take_ratio{};
};

} // namespace gr::gpudsp::runtime
