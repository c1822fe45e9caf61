// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cstring>
#include <utility>

namespace gr::gpudsp::io {

//! The other end of a pipe has been closed.
struct reader_left : std::runtime_error {
    using std::runtime_error::runtime_error;
};

//! Owns a descriptor. Failures throw std::runtime_error, naming the file and the cause.
class open_file
{
public:
    //! Messages begin with \p label.
    explicit open_file(std::string label) : d_label(std::move(label)) {}
    open_file(open_file&& other) noexcept
        : d_label(other.d_label), d_descriptor(std::exchange(other.d_descriptor, -1))
    {
    }
    ~open_file() { ::close(d_descriptor); }

    int descriptor() const { return d_descriptor; }

    struct stat status() const
    {
        struct stat found = {};
        fstat(d_descriptor, &found);
        return found;
    }

    template <class... Values>
    [[noreturn]] void fail(fmt::format_string<Values...> cause, Values&&... values) const
    {
        throw std::runtime_error(d_label + ": " +
                                 fmt::format(cause, std::forward<Values>(values)...));
    }

    //! Returns the result of a system call, unless that is a failure.
    template <class Result>
    Result check(Result result) const
    {
        if (result < 0)
            fail("{}", std::strerror(errno));
        return result;
    }

protected:
    //! Calls read() or write() until it succeeds. A pipe may have been left non-blocking.
    template <class Call>
    std::size_t transfer(short event, Call call) const
    {
        for (pollfd wish{ d_descriptor, event, 0 };; poll(&wish, 1, -1)) {
            const ssize_t done = call();
            if (done < 0 && errno == EPIPE)
                throw reader_left(d_label + ": nothing reads it any more");
            if (done >= 0 || (errno != EAGAIN && errno != EINTR))
                return check(done);
        }
    }

    void write(std::string_view bytes)
    {
        const auto some = [&] {
            return ::write(d_descriptor, bytes.data(), bytes.size());
        };
        while (!bytes.empty())
            bytes.remove_prefix(transfer(POLLOUT, some));
    }

    const std::string d_label;
    int d_descriptor = -1;
};

} // namespace gr::gpudsp::io
