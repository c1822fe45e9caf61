// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <cstdint>
#include <string>

namespace gr::gpudsp {

//! What a block has done since it was made.
struct block_stats {
    std::uint64_t calls = 0;            //!< Batches computed.
    std::uint64_t bytes_uploaded = 0;   //!< Stream bytes copied to the GPU.
    std::uint64_t bytes_downloaded = 0; //!< Stream bytes copied from the GPU.
};

/*!
 * \brief What every block that computes on a device offers.
 *
 * Each such block's make() ends with a `device` argument: "cpu", "cuda", "cuda:N" or
 * "auto". "auto" follows the preference `[gpudsp] device`, else takes a usable GPU,
 * else the CPU. A GPU asked for by name is never replaced by the CPU.
 *
 * A fault while running is logged, sent as a symbol on the `error` message port, and
 * ends the blocks connected to this one.
 */
class GPUDSP_API device_block
{
public:
    virtual ~device_block() = default;

    //! "cpu" or "cuda:N".
    virtual std::string device() const = 0;

    //! Empty, or the fault that stopped the block in its latest run.
    virtual std::string error() const = 0;

    virtual block_stats stats() const = 0;

    //! The longest that the block waits to fill a batch, in seconds.
    virtual void set_max_latency(double seconds) = 0;
    virtual double max_latency() const = 0;

    //! Sizes the buffers for this input rate at the next start; 0 is for top speed.
    virtual void set_expected_rate(double items_per_second) = 0;
    virtual double expected_rate() const = 0;
};

} // namespace gr::gpudsp
