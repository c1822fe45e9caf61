// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/open_file.h"
#include <sys/file.h>
#include <filesystem>

namespace gr::gpudsp {

//! A file that grows without a buffer.
class output_file : public io::open_file
{
public:
    output_file(const std::string& name, bool must_be_new)
        : open_file("cannot write " + std::filesystem::absolute(name).string()),
          path(std::filesystem::absolute(name))
    {
        open(must_be_new ? O_EXCL : 0);
    }

    std::size_t size() const { return status().st_size; }

    //! Excludes other writers, in any process. Follows the path if one replaced the file.
    void lock()
    {
        for (struct stat named = {};; open(0)) {
            // A file system that has no locks still takes one writer's log.
            while (::flock(d_descriptor, LOCK_EX) != 0 && errno == EINTR) {
            }
            if (::stat(path.c_str(), &named) != 0 || named.st_ino == status().st_ino)
                return;
            unlock();
        }
    }

    void unlock() { ::flock(d_descriptor, LOCK_UN); }

    //! All of \p text or, on a full disk, none of it.
    void append(std::string_view text)
    {
        const auto before = static_cast<off_t>(size());
        try {
            write(text);
        } catch (const std::runtime_error&) {
            // If even this fails, the first cause is still the one to report.
            [[maybe_unused]] const int status = ::ftruncate(d_descriptor, before);
            throw;
        }
    }

    const std::string path;

private:
    void open(int flags)
    {
        const int opened =
            ::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);
        if (opened < 0 && errno == EEXIST)
            refuse("path",
                   '"' + path + "\", which exists",
                   R"(be new unless mode is "append" or "overwrite")");
        ::close(std::exchange(d_descriptor, check(opened)));
    }
};

} // namespace gr::gpudsp
