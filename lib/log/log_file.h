// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/detection_log.h>
#include <pmt/pmt.h>
#include <nlohmann/json.hpp>

namespace gr::gpudsp {

using record = nlohmann::ordered_json;

//! The length of its vector `row`, `offset` or `id`, or else 1. Throws if it is no dict.
std::size_t count_records(const pmt::pmt_t& message);

/*!
 * One element of each vector, with the message's plain values. `rx_time` is the record's
 * own, as whole seconds and a fraction. A frame tag's dicts and vectors are left out.
 */
record record_of(const pmt::pmt_t& message, std::size_t index);

//! Text that is not UTF-8 is replaced.
inline std::string json_line(const record& entry)
{
    return entry.dump(-1, ' ', false, record::error_handler_t::replace);
}

//! A file of records in one format. Failures throw, naming the file and the cause.
class log_file
{
public:
    //! By the ending of \p path.
    static std::unique_ptr<log_file>
    open(const std::string& path, log_mode mode, double samp_rate);

    virtual ~log_file() = default;

    //! Counts the records in \p written, so that a failure tells how many were taken.
    virtual void write(const pmt::pmt_t& message, std::size_t& written) = 0;

    //! For formats that are rewritten whole: if \p now, or else if it is time to.
    virtual void save(bool /*now*/) {}
    //! Records that write() has taken, and save() has yet to put in the file.
    virtual std::size_t unsaved() const { return 0; }
};

std::unique_ptr<log_file>
open_sigmf_log(const std::string& path, log_mode mode, double samp_rate);

} // namespace gr::gpudsp
