// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// A running block's two sides: the buffers that it reads, and those that it writes.

#include "runtime/neighbours.h"
#include "runtime/output_window.h"
#include "runtime/pipeline.h"
#include "runtime/ring.h"
#include <gnuradio/block.h>
#include <vector>

namespace gr::gpudsp::runtime {

//! The items that GNU Radio gives a buffer if no block asks for more.
std::size_t stock_buffer_items(std::size_t item_size);

class input_edge
{
public:
    //! Only in start(), while nothing has been written.
    input_edge(gr::buffer_reader_sptr reader, dev::device& device);

    struct supply {
        std::size_t items; //!< New items, the lead not counted.
        bool ended;        //!< No more will come.
    };
    supply pending() const;

    /*!
     * Items at the read pointer that are past already: the block's history, or none
     * after unlock(), which drops the zeros that stood for it.
     */
    std::size_t history() const { return d_history; }

    //! The most new items that the buffer can hold.
    std::size_t capacity() const;

    //! Whether a stock block fills this buffer, and it is larger than a stock buffer.
    bool is_grown_for_stock_writer() const { return d_grown_for_stock_writer; }

    //! How many pending items come before the tag after the first \p tags, if any does.
    std::optional<std::size_t> items_before_tag(std::size_t tags) const;

    port<const char> locate() const;

private:
    gr::buffer_reader_sptr d_reader;
    std::shared_ptr<ring> d_ring;
    route d_route;
    std::size_t d_history;
    bool d_grown_for_stock_writer;
};

class output_edge
{
public:
    //! Only in start().
    output_edge(gr::buffer_sptr buffer, dev::device& device);

    /*!
     * Sets the window's bounds; \p maximum is 0 for none. Not before the first call to
     * forecast(), since readers may change their needs in their own start().
     */
    void open_window(std::size_t minimum, std::size_t maximum, bool feeds_join);

    struct backlog {
        //! Items that have left for good. Those that only moved on to the window of
        //! another block of ours do not count, or each window of a chain would double the
        //! next.
        std::uint64_t delivered;
        std::size_t items;
        std::size_t tags; //!< Counted up to output_window::max_tags, for stock readers.
        bool ended;       //!< A reader has finished.
    };
    backlog queued() const;

    bool minds_tags() const { return !d_readers.only_peers; }
    std::size_t capacity() const;
    output_window& window() { return *d_window; }

    port<char> locate() const;

    //! Completes the twin, if there is one, after \p items were written at \p where.
    void publish(pipeline& pipeline, const port<char>& where, std::size_t items) const;

private:
    gr::buffer_sptr d_buffer;
    readership d_readers;
    std::shared_ptr<ring> d_ring;
    route d_route;
    std::optional<output_window> d_window;
};

} // namespace gr::gpudsp::runtime
