// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/open_file.h"
#include <chrono>
#include <functional>
#include <optional>

namespace gr::gpudsp::io {

//! Takes what a user should know, though the job goes on.
using warning_sink = std::function<void(const std::string&)>;

struct stretch {
    std::uint64_t first_byte, bytes;
};

//! A file or a pipe to read.
class input_file : public open_file
{
public:
    //! "-" is standard input.
    explicit input_file(const std::string& path, warning_sink warnings = {});

    const std::string& name() const { return d_label; }
    //! The bytes from where it was opened to the end; nothing for a pipe.
    std::optional<std::uint64_t> size() const { return d_size; }

    //! What has arrived, once something has; 0 at the end.
    std::size_t read_some(void* to, std::size_t maximum);
    //! Whether a pipe has \p bytes or has ended, once any arrive or \p patience is over.
    bool has(std::size_t bytes, std::chrono::milliseconds patience);

    //! Returns the size, and fails for a pipe, which the next three cannot take.
    std::uint64_t require_disk() const;
    void seek(std::uint64_t position)
    {
        check(lseek(d_descriptor, d_first + position, SEEK_SET));
    }
    //! It is shorter at the end, and leaves the position as it was.
    std::string read_at(std::uint64_t position, std::size_t bytes) const;
    //! From now on, positions and size() are those of \p part.
    void narrow(stretch part) { d_first = part.first_byte, d_size = part.bytes; }

    template <class... Values>
    void warn(fmt::format_string<Values...> text, Values&&... values) const
    {
        d_warn(d_label + ": " + fmt::format(text, std::forward<Values>(values)...));
    }
    //! For the \p bytes at the end that make no whole \p unit, such as "sample".
    void warn_of_leftover(std::uint64_t bytes, const std::string& unit) const;

private:
    warning_sink d_warn;
    std::uint64_t d_first = 0;
    std::optional<std::uint64_t> d_size;
};

} // namespace gr::gpudsp::io
