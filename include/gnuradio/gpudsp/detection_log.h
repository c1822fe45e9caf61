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
 * Each detection, target or burst is one record. A slow disk never stalls the stream:
 * the backlog is bounded, and what does not fit is counted. stop() writes the backlog.
 */
class GPUDSP_API detection_log : virtual public gr::block
{
public:
    using sptr = std::shared_ptr<detection_log>;

    //! The extension of \p path gives the format: .csv, .jsonl or .sigmf-meta.
    static sptr make(const std::string& path, log_mode mode = log_mode::create);

    //! Empty, or why writing failed. That is also logged, and sent on the port `error`.
    virtual std::string error() const = 0;

    //! Records that did not reach the file.
    virtual std::uint64_t dropped() const = 0;
};

} // namespace gr::gpudsp
