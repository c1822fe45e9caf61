// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gr::gpudsp::io {

//! The other end of a pipe has been closed.
struct reader_left : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/*!
 * An output that gets its name only when it is whole.
 *
 * Until commit() it has a temporary name beside the final one, which the destructor
 * removes. It keeps the mode and owner of a file that it replaces. "-", a pipe and a
 * device are written to directly. Failures throw std::runtime_error, naming the file and
 * the cause.
 */
class staged_file
{
public:
    staged_file(const std::string& path, bool may_replace);
    ~staged_file();

    staged_file(const staged_file&) = delete;
    staged_file& operator=(const staged_file&) = delete;

    //! For a command: a signal that ends the process then removes the temporary files.
    static void handle_signals();

    bool can_seek() const { return !d_draft.empty(); }

    //! Claims the space, so that a disk that is too small says so at once.
    void reserve(std::uint64_t bytes);
    void write(const void* bytes, std::size_t count);
    //! As lseek().
    std::int64_t seek(std::int64_t offset, int whence);

    //! Reports the faults of writing that a file system holds back.
    void close();
    //! Closes the file and gives it its name.
    void commit();

    [[noreturn]] void fail(const std::string& cause) const;

private:
    void open_draft();

    const std::string d_name;
    const bool d_may_replace;
    std::string d_target; //!< With links followed.
    std::string d_draft;  //!< Empty if there is none.
    int d_descriptor = -1;
};

} // namespace gr::gpudsp::io
