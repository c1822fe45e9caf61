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
    : d_name(path == "-" ? "standard input" : path),
      d_descriptor(path == "-" ? dup(STDIN_FILENO)
                               : open(path.c_str(), O_RDONLY | O_CLOEXEC))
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
        d_size = std::max<off_t>(status.st_size - lseek(d_descriptor, 0, SEEK_CUR), 0);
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

std::size_t input_file::arrived(std::chrono::milliseconds patience)
{
    pollfd wish{ d_descriptor, POLLIN, 0 };
    poll(&wish, 1, std::max(static_cast<int>(patience.count()), 0));
    int bytes = 0;
    return ioctl(d_descriptor, FIONREAD, &bytes) == 0 ? std::max(bytes, 0) : 0;
}

std::size_t input_file::read(void* to, std::size_t bytes)
{
    std::size_t done = 0;
    while (done < bytes) {
        const std::size_t got = read_some(static_cast<char*>(to) + done, bytes - done);
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

void input_file::seek(std::uint64_t position)
{
    if (lseek(d_descriptor, static_cast<off_t>(position), SEEK_SET) < 0)
        fail(std::strerror(errno));
}

void input_file::fail(const std::string& cause) const
{
    throw std::runtime_error(d_name + ": " + cause);
}

} // namespace gr::gpudsp::io
