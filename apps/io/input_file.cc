// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/input_file.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cstring>
#include <stdexcept>

namespace gr::gpudsp::io {

input_file::input_file(const std::string& path)
    : input_file(path == "-" ? "standard input" : path,
                 path == "-" ? dup(STDIN_FILENO)
                             : open(path.c_str(), O_RDONLY | O_CLOEXEC))
{
}

input_file::input_file(std::string name, int descriptor)
    : d_name(std::move(name)), d_descriptor(descriptor)
{
    if (d_descriptor < 0)
        fail(std::strerror(errno));
    struct stat status = {};
    fstat(d_descriptor, &status);
    if (S_ISDIR(status.st_mode)) {
        close(d_descriptor);
        fail(std::strerror(EISDIR));
    }
    if (S_ISREG(status.st_mode)) {
        d_first = std::min(lseek(d_descriptor, 0, SEEK_CUR), status.st_size);
        d_size = status.st_size - d_first;
        posix_fadvise(d_descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
    } else if (S_ISFIFO(status.st_mode)) {
        fcntl(d_descriptor, F_SETPIPE_SZ, 1 << 20); // Larger reads, if it is allowed.
    }
}

input_file::~input_file() { close(d_descriptor); }

std::size_t input_file::read_some(void* to, std::size_t maximum)
{
    for (;;) {
        const ssize_t got = ::read(d_descriptor, to, maximum);
        if (got >= 0)
            return static_cast<std::size_t>(got);
        if (errno == EAGAIN) { // The program before us left the pipe non-blocking.
            pollfd wish{ d_descriptor, POLLIN, 0 };
            poll(&wish, 1, -1);
        } else if (errno != EINTR) {
            fail(std::strerror(errno));
        }
    }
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

void input_file::require_disk() const
{
    if (!d_size)
        fail("a pipe must carry raw samples");
}

void input_file::seek(std::uint64_t position)
{
    if (lseek(d_descriptor, static_cast<off_t>(d_first + position), SEEK_SET) < 0)
        fail(std::strerror(errno));
}

std::string input_file::read_at(std::uint64_t position, std::size_t bytes) const
{
    std::string found(bytes, '\0');
    const ssize_t got =
        pread(d_descriptor, found.data(), bytes, static_cast<off_t>(d_first + position));
    if (got < 0)
        fail(std::strerror(errno));
    found.resize(got);
    return found;
}

void input_file::narrow(std::uint64_t first, std::uint64_t bytes)
{
    d_first = first;
    d_size = bytes;
}

void input_file::fail(const std::string& cause) const
{
    throw std::runtime_error(d_name + ": " + cause);
}

} // namespace gr::gpudsp::io
