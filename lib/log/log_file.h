// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/records.h"
#include <gnuradio/gpudsp/detection_log.h>

namespace gr::gpudsp {

//! A file of records in one format. Failures throw, naming the file and the cause.
class log_file
{
public:
    //! By the ending of \p path.
    static std::unique_ptr<log_file> open(const std::string& path, log_mode mode);

    virtual ~log_file() = default;
    virtual void write(const record& entry) = 0;

    //! For formats that are rewritten whole: if \p now, or else if it is time to.
    virtual void save(bool /*now*/) {}
    //! Records that write() has taken, and save() has yet to put in the file.
    virtual std::size_t unsaved() const { return 0; }
};

} // namespace gr::gpudsp
