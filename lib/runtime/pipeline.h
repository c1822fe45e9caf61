// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/operation.h>

namespace gr::gpudsp::runtime {

//! How a port's items reach the device, or leave it.
struct route {
    bool on_device = false; //!< They have a place in device memory.
    bool on_host = false;   //!< They are copied from, or to, host memory.
    bool pinned = false;    //!< That host memory is pinned.
};

//! Where a port's first new item is, on each side that its route has.
template <class Byte>
struct port {
    route path;
    Byte* device = nullptr;
    Byte* host = nullptr;
};

//! An input is on the device or on the host. An output may be on both, or on neither.
struct ports {
    std::vector<port<const char>> in;
    std::vector<port<char>> out;
};

/*!
 * The way between host and device, for blocks and arrays alike.
 *
 * A run is cut into chunks, which take turns on a few lanes. A lane is a stream with its
 * own staging memory; it uploads a chunk, computes and downloads. Only the computing is
 * ordered between lanes, so one chunk's download overlaps the next one's upload.
 */
class pipeline
{
public:
    //! Refuses a format of which even one step would not fit on the device.
    pipeline(dev::device& device, stream_format format);
    ~pipeline();

    pipeline(const pipeline&) = delete;
    pipeline& operator=(const pipeline&) = delete;

    //! Takes another format, while nothing is in flight.
    void reshape(stream_format format);

    //! Likewise for the ratio alone, which keeps the lanes and their memory.
    void set_ratio(std::size_t interpolation, std::size_t decimation);

    //! Allocates what these routes need, if that is not there yet. run() never does.
    void prepare(const ports& where);

    /*!
     * Enqueues \p items of input, which \p history earlier items precede, through \p op.
     * Returns the number of output items, which are there after finish().
     */
    std::size_t
    run(operation& op, const ports& where, std::size_t items, std::size_t history);

    //! A stream on which further work follows all the computing of the last run().
    dev::stream& last_stream();

    void finish();

    //! After a failure: lets the work in flight end, so that its memory may be freed.
    void abandon() noexcept;

    std::uint64_t bytes_uploaded() const { return d_uploaded; }
    std::uint64_t bytes_downloaded() const { return d_downloaded; }

private:
    //! One port's share of a lane.
    struct staging {
        dev::memory device;
        dev::memory pinned;
        std::size_t bytes = 0;      //!< The size of each.
        char* deliver_to = nullptr; //!< Pageable memory that waits for `pinned`.
        std::size_t deliver_bytes = 0;
    };

    struct lane {
        std::unique_ptr<dev::stream> stream;
        std::vector<staging> in, out;
        bool busy = false;
    };

    void stage(staging& memory, const route& path, std::size_t bytes);
    const char* fetch(lane& lane,
                      std::size_t index,
                      const port<const char>& in,
                      std::size_t first,
                      std::size_t count,
                      std::size_t history);
    void deliver(lane& lane, std::size_t index, char* to, std::size_t bytes, bool pinned);
    static void drain(lane& lane);

    dev::device& d_device;
    stream_format d_format;
    std::size_t d_chunk_items = 0;
    std::vector<lane> d_lanes;
    std::size_t d_last_lane = 0;
    std::vector<const void*> d_chunk_in;
    std::vector<void*> d_chunk_out;
    std::uint64_t d_uploaded = 0;
    std::uint64_t d_downloaded = 0;
};

} // namespace gr::gpudsp::runtime
