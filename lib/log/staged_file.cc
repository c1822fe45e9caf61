// SPDX-License-Identifier: GPL-3.0-or-later

#include "log/staged_file.h"
#include <fcntl.h>
#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <random>

namespace gr::gpudsp::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* exists_already = "it exists; --force replaces it";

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
    : open_file("cannot write " + (path == "-" ? "standard output" : path)),
      d_may_replace(may_replace)
{
    struct stat old = {};
    const bool is_standard = path == "-" || path == "/dev/stdout";
    const bool exists = !is_standard && stat(path.c_str(), &old) == 0;
    if (is_standard || (exists && !S_ISREG(old.st_mode))) {
        d_descriptor = check(exists ? open(path.c_str(), O_WRONLY | O_CLOEXEC) : dup(1));
        return;
    }

    if (!may_replace && lstat(path.c_str(), &old) == 0)
        fail(exists_already);
    d_target = exists ? fs::canonical(path).string() : path;
    const fs::path target = d_target;
    if (!target.has_filename())
        fail("it is not the name of a file");
    const std::string stem = target.filename().string().substr(0, 200); // Of 255 bytes.
    d_draft =
        target.parent_path() / fmt::format("{}.{}.part", stem, std::random_device()());
    replace_entry(nullptr, d_draft.c_str());
    d_descriptor = open(d_draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (d_descriptor < 0)
        replace_entry(d_draft.c_str(), nullptr);
    check(d_descriptor);
    if (!exists)
        return;
    // Only root may keep another user's ownership; a member may keep the group.
    [[maybe_unused]] const bool is_kept =
        fchown(d_descriptor, old.st_uid, old.st_gid) == 0 ||
        fchown(d_descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
    fchmod(d_descriptor, old.st_mode & 0777);
}

staged_file::~staged_file()
{
    unlink(d_draft.c_str()); // Unless it has been renamed, or there was none.
    replace_entry(d_draft.c_str(), nullptr);
}

void staged_file::reserve(std::uint64_t bytes)
{
    if (can_seek() && bytes > 0 &&
        fallocate(d_descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        fail("{} for its {} bytes", std::strerror(errno), bytes);
}

void staged_file::close()
{
    if (d_descriptor < 0)
        return;
    // A power cut must not take the old file and the new one both.
    const bool replaces = can_seek() && access(d_target.c_str(), F_OK) == 0;
    if (replaces && fdatasync(d_descriptor) != 0 && errno != EINVAL)
        fail("{}", std::strerror(errno));
    check(::close(std::exchange(d_descriptor, -1)));
}

void staged_file::commit()
{
    close();
    if (d_draft.empty())
        return;
    if (!d_may_replace && access(d_target.c_str(), F_OK) == 0)
        fail(exists_already);
    check(std::rename(d_draft.c_str(), d_target.c_str()));
}

} // namespace gr::gpudsp::io
