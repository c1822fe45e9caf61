// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/detection_log.h>

namespace gr::gpudsp {

//! A file that grows without a buffer. Failures throw, naming the file and the cause.
class output_file
{
public:
    output_file(std::string path, log_mode mode);
    ~output_file();

    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;

    const std::string& path() const { return d_path; }
    std::size_t size() const;

    //! All of \p text or, on a full disk, none of it.
    void write(const std::string& text);

    //! So that what is appended does not join a line that a crash cut short.
    void end_last_line();

private:
    const std::string d_path;
    const int d_descriptor;
};

} // namespace gr::gpudsp
