// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What a block learns by following the links of its buffers. The links are complete
// when start() is called, and stay as they are until every block has stopped.

#include "device/device.h"
#include "runtime/operation.h"
#include <gnuradio/runtime_types.h>
#include <atomic>

namespace gr::gpudsp::runtime {

//! What one of our blocks may know of another.
class peer
{
public:
    virtual ~peer() = default;
    // Neither changes while a flowgraph runs.
    virtual dev::device& compute_device() const = 0;
    virtual const stream_format& format() const = 0;

    //! Input items whose results have reached a reader that is not one of our blocks.
    std::atomic<std::uint64_t> delivered{ 0 };
};

//! Whether the writer of \p buffer leaves its items in a twin on \p device.
bool is_written_on(gr::buffer& buffer, const dev::device& device);
bool is_written_by_peer(gr::buffer& buffer);

//! Who reads a buffer that is written on some device.
struct readership {
    bool on_device = false; //!< Some read its twin.
    bool on_host = false;   //!< Some read the buffer itself.
    bool only_peers = true;
    std::vector<const peer*> relays; //!< Our blocks among them that have outputs.
};

readership readers_of(gr::buffer& buffer, const dev::device& device);

//! The most items that a reader of \p buffer needs at once, by its own declaration.
std::size_t largest_need(gr::buffer& buffer);

//! Where a block stands in its flowgraph.
struct surroundings {
    //! One of our blocks is upstream, however far.
    bool follows_peer = false;
    //! A block downstream has several inputs.
    bool feeds_join = false;
    //! One of those inputs does not descend from this block.
    bool has_bypass = false;
    std::vector<gr::block*> downstream;
};

surroundings survey(gr::block& block);

} // namespace gr::gpudsp::runtime
