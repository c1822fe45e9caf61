// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/output_file.h"
#include "arguments.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <system_error>

namespace gr::gpudsp {

static int flags_for(log_mode mode)
{
    const int how = mode == log_mode::create      ? O_EXCL
                    : mode == log_mode::overwrite ? O_TRUNC
                                                  : 0;
    return O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | how;
}

output_file::output_file(std::string path, log_mode mode)
    : d_path(std::move(path)), d_descriptor(::open(d_path.c_str(), flags_for(mode), 0666))
{
    if (d_descriptor >= 0)
        return;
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
