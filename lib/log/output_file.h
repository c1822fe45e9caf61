// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/open_file.h"

namespace gr::gpudsp {

//! A file that grows without a buffer.
class output_file : public io::open_file
{
public:
    output_file(const std::string& name, bool must_be_new);

    std::size_t size() const { return status().st_size; }

    //! Excludes other writers, in any process. Follows the path if one replaced the file.
    void lock();
    void unlock();

    //! All of \p text or, on a full disk, none of it.
    void append(std::string_view text);

    const std::string path;

private:
    void open(int flags);
};

} // namespace gr::gpudsp
