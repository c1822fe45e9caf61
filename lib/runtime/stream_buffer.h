// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "integers.h"
#include "runtime/device_buffer.h"
#include "runtime/flow_meter.h"
#include "runtime/stall_probe.h"
#include <gnuradio/buffer_reader.h>

namespace gr::gpudsp::runtime {

/*!
 * The buffer on each port of a device_block: GNU Radio's double-mapped memory, with a
 * limit on how much of it may be filled, and with its counterpart on the GPU.
 *
 * A buffer that holds two batches also holds over a minute of audio, and whatever is
 * queued in it is that late. So the queue is limited to what the slowest reader takes in
 * some tens of milliseconds, but never to less than a stock block would have had there. A
 * stock writer is held to the limit by space_available(), and a device_block by its
 * call_planner.
 */
class stream_buffer final : public gr::buffer
{
public:
    /*!
     * Puts a stream_buffer in place of each of \p block's buffers, enlarged if a reader
     * was added under lock(). Call it from start(), while no item is in any buffer.
     *
     * It is not a custom buffer type of the I/O signature, because GNU Radio swaps those
     * in after other readers may have attached to the old buffer, which then hang.
     */
    static void install(gr::block& block);

    //! Null for another module's custom buffer, which install() leaves as it is.
    static stream_buffer* of(gr::buffer& buffer);

    struct level {
        std::size_t queued; //!< Items that the slowest reader has left, history included.
        std::size_t limit;
        std::size_t needed; //!< The most that a reader needs at once, as it declares.
        bool done;          //!< The writer or a reader has finished.

        std::size_t room() const { return limit - std::min(limit, queued); }
        //! A writer may then be waiting for more room.
        bool is_nearly_full() const { return room() < divide_up(limit, 4); }
    };
    //! Also advances the meter, and prunes the tags that all readers have passed.
    level measure();

    //! Prepares relieve_stall(), once every block has started.
    void survey() { d_probe.survey(*this); }

    /*!
     * To be called every stall_probe::period while the writer is held back. If the
     * readers prove to need more, raises the limit for the rest of the run and says so.
     */
    bool relieve_stall();

    //! The rate to assume for a paced stock writer until it is measured. 0 if unknown.
    void expect_rate(double items_per_second);

    /*!
     * For a device_block that writes here. \p cap is the user's Max Output Buffer, or 0.
     * Unless it \p feeds_join, a queue that only device_blocks read may be very short.
     */
    void set_writer_limits(std::size_t cap, bool feeds_join);

    bool has_stock_writer() const { return d_has_stock_writer; }
    device_buffer& on_device() { return d_on_device; }

    // GNU Radio calls these with the mutex held.
    int space_available() override;
    void post_work(int /*nitems*/) override {}

private:
    class reporting_reader;

    explicit stream_buffer(gr::buffer_sptr storage);

    static void install_one(const gr::buffer_sptr& buffer);
    void begin_run(std::size_t user_minimum);
    void note_demand(std::size_t items);
    level measure_locked();
    std::size_t flow_limit(std::uint64_t items_read, bool has_stock_reader);
    double known_rate();
    std::size_t min_limit(std::size_t needed_by_readers);

    unsigned index_add(unsigned a, unsigned b) override;
    unsigned index_sub(unsigned a, unsigned b) override;

    const gr::buffer_sptr d_storage; //!< Owns the memory, so it is destroyed last.
    //! Kept, since another block's start() may be using one as it is replaced.
    std::vector<gr::buffer_reader_sptr> d_replaced_readers;
    device_buffer d_on_device;
    stall_probe d_probe;
    const pmt::pmt_t d_rate_key = pmt::intern("rx_rate");
    const bool d_has_stock_writer;
    const std::size_t d_stock_size; //!< What GNU Radio allocates if no block needs more.

    // The mutex guards the rest.
    flow_meter d_meter;
    bool d_meter_started = false;
    double d_expected_rate = 0;
    std::size_t d_user_minimum = 0; //!< The writer's Min Output Buffer.
    std::size_t d_user_maximum = 0; //!< Its Max Output Buffer, if it is a device_block.
    std::size_t d_demand = 0;       //!< The most that a reader has been found to need.
    bool d_feeds_join = true;
};

} // namespace gr::gpudsp::runtime
