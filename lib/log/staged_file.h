// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/open_file.h"

namespace gr::gpudsp::io {

/*!
 * An output that gets its name only when it is whole.
 *
 * Until commit() it has a temporary name beside the final one, which the destructor
 * removes. It keeps the mode and owner of a file that it replaces. "-", a pipe and a
 * device are written to directly.
 */
class staged_file : public open_file
{
public:
    staged_file(const std::string& path, bool may_replace);
    ~staged_file();

    //! For a command: a signal that ends the process then removes the temporary files.
    static void handle_signals();

    bool can_seek() const { return !d_draft.empty(); }

    //! Claims the space, so that a disk that is too small says so at once.
    void reserve(std::uint64_t bytes);
    using open_file::write;

    //! Reports the faults of writing that a file system holds back.
    void close();
    //! Closes the file and gives it its name.
    void commit();

private:
    const bool d_may_replace;
    std::string d_target; //!< With links followed.
    std::string d_draft;  //!< Empty if there is none.
};

} // namespace gr::gpudsp::io
