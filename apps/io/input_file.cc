// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/input_file.h"
#include <fcntl.h>
#include <sys/ioctl.h>

namespace gr::gpudsp::io {

input_file::input_file(const std::string& path, warning_sink warnings)
    : open_file(path == "-" ? "standard input" : path), d_warn(std::move(warnings))
{
    d_descriptor = check(path == "-" ? dup(0) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const struct stat file = status();
    if (S_ISDIR(file.st_mode))
        fail("{}", std::strerror(EISDIR));
    if (S_ISREG(file.st_mode)) {
        d_first = std::min(lseek(d_descriptor, 0, SEEK_CUR), file.st_size);
        d_size = file.st_size - d_first;
        posix_fadvise(d_descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
    } else if (S_ISFIFO(file.st_mode)) {
        fcntl(d_descriptor, F_SETPIPE_SZ, 1 << 20); // Larger reads, if it is allowed.
    }
}

std::size_t input_file::read_some(void* to, std::size_t maximum)
{
    return transfer(POLLIN, [&] { return read(d_descriptor, to, maximum); });
}

bool input_file::has(std::size_t bytes, std::chrono::milliseconds patience)
{
    pollfd wish{ d_descriptor, POLLIN, 0 };
    if (poll(&wish, 1, std::max(static_cast<int>(patience.count()), 0)) <= 0)
        return false;
    int waiting = 0;
    ioctl(d_descriptor, FIONREAD, &waiting);
    return waiting <= 0 || (wish.revents & POLLHUP) ||
           static_cast<std::size_t>(waiting) >= bytes;
}

std::uint64_t input_file::require_disk() const
{
    if (!d_size)
        fail("a pipe must carry raw samples");
    return *d_size;
}

std::string input_file::read_at(std::uint64_t position, std::size_t bytes) const
{
    std::string found(bytes, '\0');
    found.resize(check(pread(d_descriptor, found.data(), bytes, d_first + position)));
    return found;
}

void input_file::warn_of_leftover(std::uint64_t bytes, const std::string& unit) const
{
    if (bytes == 1)
        warn("the last byte makes no whole {}, and is left out", unit);
    else if (bytes > 1)
        warn("the last {} bytes make no whole {}, and are left out", bytes, unit);
}

} // namespace gr::gpudsp::io
