// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/staged_file.h"
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

namespace gr::gpudsp::io {
namespace {

namespace fs = std::filesystem;

const char* const exists_already = "it exists; --force replaces it";

// The drafts that a signal handler must remove.
std::array<std::atomic<const char*>, 8> drafts;

void replace_entry(const char* old_entry, const char* new_entry)
{
    for (auto& entry : drafts)
        if (const char* expected = old_entry;
            entry.compare_exchange_strong(expected, new_entry))
            return;
}

void remove_drafts_and_end(int signal)
{
    for (const auto& entry : drafts)
        if (const char* draft = entry)
            unlink(draft);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void staged_file::handle_signals()
{
    for (const int signal : { SIGHUP, SIGINT, SIGQUIT, SIGTERM })
        if (std::signal(signal, remove_drafts_and_end) == SIG_IGN)
            std::signal(signal, SIG_IGN); // As under nohup.
    // These become failures of write().
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

staged_file::staged_file(const std::string& path, bool may_replace)
    : d_name(path == "-" ? "standard output" : path), d_may_replace(may_replace)
{
    struct stat status = {};
    const bool is_standard = path == "-" || path == "/dev/stdout";
    const bool exists = !is_standard && stat(path.c_str(), &status) == 0;
    if (is_standard || (exists && !S_ISREG(status.st_mode))) {
        d_descriptor = exists ? open(path.c_str(), O_WRONLY | O_CLOEXEC) : dup(1);
        if (d_descriptor < 0)
            fail(std::strerror(errno));
        return;
    }

    if (!may_replace && lstat(path.c_str(), &status) == 0)
        fail(exists_already);
    d_target = exists ? fs::canonical(path).string() : path;
    open_draft();
    if (!exists)
        return;
    // Only root may keep another user's ownership; a member may keep the group.
    [[maybe_unused]] const bool is_kept =
        fchown(d_descriptor, status.st_uid, status.st_gid) == 0 ||
        fchown(d_descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
    fchmod(d_descriptor, status.st_mode & 0777);
}

void staged_file::open_draft()
{
    const std::size_t longest_stem = 200; // A name holds 255 bytes.
    const fs::path target = d_target;
    if (!target.has_filename())
        fail("it is not the name of a file");
    d_draft =
        target.parent_path() / (target.filename().string().substr(0, longest_stem) + "." +
                                std::to_string(std::random_device()()) + ".part");
    replace_entry(nullptr, d_draft.c_str());
    d_descriptor = open(d_draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (d_descriptor < 0) {
        replace_entry(d_draft.c_str(), nullptr);
        fail(std::strerror(errno));
    }
}

staged_file::~staged_file()
{
    if (d_descriptor >= 0)
        ::close(d_descriptor);
    if (!d_draft.empty())
        unlink(d_draft.c_str());
    replace_entry(d_draft.c_str(), nullptr);
}

void staged_file::reserve(std::uint64_t bytes)
{
    if (can_seek() && bytes > 0 &&
        fallocate(d_descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        fail(std::string(std::strerror(errno)) + " for its " + std::to_string(bytes) +
             " bytes");
}

void staged_file::write(const void* bytes, std::size_t count)
{
    for (const char* next = static_cast<const char*>(bytes); count > 0;) {
        const ssize_t done = ::write(d_descriptor, next, count);
        if (done >= 0) {
            next += done;
            count -= static_cast<std::size_t>(done);
        } else if (errno == EPIPE) {
            throw reader_left(d_name + ": nothing reads it any more");
        } else if (errno == EAGAIN) {
            pollfd wish{ d_descriptor, POLLOUT, 0 };
            poll(&wish, 1, -1);
        } else if (errno != EINTR) {
            fail(std::strerror(errno));
        }
    }
}

std::int64_t staged_file::seek(std::int64_t offset, int whence)
{
    const off_t position = lseek(d_descriptor, offset, whence);
    if (position < 0)
        fail(std::strerror(errno));
    return position;
}

void staged_file::close()
{
    if (d_descriptor < 0)
        return;
    // A power cut must not take the old file and the new one both.
    const bool replaces = can_seek() && access(d_target.c_str(), F_OK) == 0;
    if ((replaces && fdatasync(d_descriptor) != 0 && errno != EINVAL) ||
        ::close(std::exchange(d_descriptor, -1)) != 0)
        fail(std::strerror(errno));
}

void staged_file::commit()
{
    close();
    if (d_draft.empty())
        return;
    if (!d_may_replace && access(d_target.c_str(), F_OK) == 0)
        fail(exists_already);
    if (std::rename(d_draft.c_str(), d_target.c_str()) != 0)
        fail(std::strerror(errno));
    replace_entry(d_draft.c_str(), nullptr);
    d_draft.clear();
}

void staged_file::fail(const std::string& cause) const
{
    throw std::runtime_error("cannot write " + d_name + ": " + cause);
}

} // namespace gr::gpudsp::io
