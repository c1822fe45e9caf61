// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/block.h>
#include <gnuradio/gpudsp/api.h>

namespace gr::gpudsp {

enum class log_mode {
    create, //!< Refuses a file that exists.
    append,
    overwrite
};

/*!
 * \brief Writes one detector's messages, from the port `in`, to a file.
 *
 * Each detection, target or burst is one record. When the backlog is full the stream
 * waits, unless it comes from a radio or another live source: then records are dropped
 * and counted. stop() writes the backlog. Several logs may append to one file.
 */
class GPUDSP_API detection_log : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<detection_log>;

    /*!
     * \param path Its extension gives the format: .csv, .jsonl or .sigmf-meta.
     * \param mode What to do if the file exists.
     * \param samp_rate For a new SigMF file. 0 takes it from the messages.
     */
    static sptr
    make(const std::string& path, log_mode mode = log_mode::create, double samp_rate = 0);

    //! Empty, or why writing failed. That is also logged, and sent on the port `error`.
    virtual std::string error() const = 0;

    //! Records that did not reach the file.
    virtual std::uint64_t dropped() const = 0;
};

} // namespace gr::gpudsp
