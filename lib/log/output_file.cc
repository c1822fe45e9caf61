// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/output_file.h"
#include "arguments.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <filesystem>
#include <system_error>
#include <utility>

namespace gr::gpudsp {

output_file::output_file(const std::string& path, bool must_be_new)
    : d_path(std::filesystem::absolute(path))
{
    open(must_be_new ? O_EXCL : 0);
}

void output_file::open(int flags)
{
    const int opened =
        ::open(d_path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | flags, 0666);
    if (opened >= 0) {
        ::close(std::exchange(d_descriptor, opened));
        return;
    }
    const int cause = errno;
    require(cause != EEXIST,
            "path",
            '"' + d_path + "\", which exists",
            R"(be new unless mode is "append" or "overwrite")");
    throw std::system_error(cause, std::generic_category(), "cannot open " + d_path);
}

output_file::~output_file() { ::close(d_descriptor); }

std::size_t output_file::size() const
{
    struct stat status = {};
    return ::fstat(d_descriptor, &status) == 0 ? status.st_size : 0;
}

void output_file::lock()
{
    for (struct stat held = {}, named = {};; open(0)) {
        // A file system that has no locks still takes one writer's log.
        while (::flock(d_descriptor, LOCK_EX) != 0 && errno == EINTR) {
        }
        if (::fstat(d_descriptor, &held) != 0 || ::stat(d_path.c_str(), &named) != 0 ||
            held.st_ino == named.st_ino)
            return;
        unlock();
    }
}

void output_file::unlock() { ::flock(d_descriptor, LOCK_UN); }

void output_file::clear()
{
    if (size() > 0 && ::ftruncate(d_descriptor, 0) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + d_path);
}

void output_file::write(const std::string& text)
{
    for (std::size_t done = 0; done < text.size();) {
        const ssize_t written =
            ::write(d_descriptor, text.data() + done, text.size() - done);
        const int cause = errno;
        if (written < 0 && cause != EINTR) {
            // If even this fails, the cause above is still the one to report.
            [[maybe_unused]] const int status =
                done > 0 ? ::ftruncate(d_descriptor, static_cast<off_t>(size() - done))
                         : 0;
            throw std::system_error(
                cause, std::generic_category(), "cannot write " + d_path);
        }
        done += std::max<ssize_t>(written, 0);
    }
}

void output_file::end_last_line()
{
    char last = '\n';
    if (size() > 0 &&
        ::pread(d_descriptor, &last, 1, static_cast<off_t>(size() - 1)) == 1 &&
        last != '\n')
        write("\n");
}

} // namespace gr::gpudsp
