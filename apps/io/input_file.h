// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gr::gpudsp::io {

//! A file or a pipe to read. Failures throw std::runtime_error, naming it and the cause.
class input_file
{
public:
    //! "-" is standard input.
    explicit input_file(const std::string& path);
    //! Takes over \p descriptor.
    input_file(std::string name, int descriptor);
    ~input_file();

    input_file(const input_file&) = delete;
    input_file& operator=(const input_file&) = delete;

    //! For messages.
    const std::string& name() const { return d_name; }
    //! The bytes from where it was opened to the end; nothing for a pipe.
    std::optional<std::uint64_t> size() const { return d_size; }

    //! What has arrived, once something has; 0 at the end.
    std::size_t read_some(void* to, std::size_t maximum);
    //! Whether a pipe has \p bytes or has ended, once any arrive or \p patience is over.
    bool has(std::size_t bytes, std::chrono::milliseconds patience);
    //! Fails for a pipe.
    void require_disk() const;
    //! Not for pipes.
    void seek(std::uint64_t position);
    //! Not for pipes. It is shorter at the end, and leaves the position as it was.
    std::string read_at(std::uint64_t position, std::size_t bytes) const;
    //! From now on, positions count from \p first, and size() is \p bytes.
    void narrow(std::uint64_t first, std::uint64_t bytes);

    [[noreturn]] void fail(const std::string& cause) const;

private:
    const std::string d_name;
    const int d_descriptor;
    std::uint64_t d_first = 0;
    std::optional<std::uint64_t> d_size;
};

} // namespace gr::gpudsp::io
