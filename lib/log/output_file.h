// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <string>

namespace gr::gpudsp {

//! A file that grows without a buffer. Failures throw, naming the file and the cause.
class output_file
{
public:
    output_file(const std::string& path, bool must_be_new);
    ~output_file();

    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;

    const std::string& path() const { return d_path; }
    std::size_t size() const;

    //! Excludes other writers, in any process. Follows the path if one replaced the file.
    void lock();
    void unlock();

    void clear();

    //! All of \p text or, on a full disk, none of it.
    void write(const std::string& text);

    //! So that what is appended does not join a line that a crash cut short.
    void end_last_line();

private:
    void open(int flags);

    const std::string d_path;
    int d_descriptor = -1;
};

} // namespace gr::gpudsp
