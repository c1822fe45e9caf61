// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/batching.h"
#include <cstddef>
#include <cstdint>

namespace gr::gpudsp::runtime {

/*!
 * How much of a grown output buffer may be filled. No scheduler in here.
 *
 * A buffer made for a batch holds most of a minute of audio, and what is queued in it is
 * that late. So a block fills only about what has left the buffer in the last 50 ms.
 * Behind a fast reader that doubles with each call, up to the whole buffer.
 */
class output_window
{
public:
    //! Some readers scan every queued tag on each call, so few should be queued.
    static constexpr std::size_t max_tags = 128;

    //! The window is never under \p minimum items, which readers may need to go on at
    //! all.
    output_window(std::size_t minimum, std::size_t capacity, clock::time_point now);

    struct state {
        std::uint64_t read;   //!< Items that have left so far.
        std::size_t queued;   //!< Items that the slowest reader has yet to take.
        std::size_t wanted;   //!< Items that the block could write now.
        std::size_t tag_room; //!< How many would bring the queued tags to max_tags.
    };

    //! How many items to write now; 0 to wait for the readers.
    std::size_t room(const state& buffer, clock::time_point now);

    //! The readers have proved to need more than \p queued items.
    void widen(std::size_t queued)
    {
        d_min = std::min(std::max(d_min, 2 * queued), d_capacity);
    }

private:
    struct reading {
        std::uint64_t read;
        clock::time_point time;
    };

    std::size_t recently_read(std::uint64_t read, clock::time_point now);

    std::size_t d_min;
    std::size_t d_capacity;
    reading d_older, d_newer;
};

} // namespace gr::gpudsp::runtime
