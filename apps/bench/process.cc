// SPDX-License-Identifier: GPL-3.0-or-later

#include "process.h"
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <filesystem>

namespace gr::gpudsp::bench {

std::optional<std::string> output_of(std::vector<std::string> command)
{
    std::vector<char*> words(command.size() + 1);
    for (std::size_t i = 0; i < command.size(); ++i)
        words[i] = command[i].data();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        return {};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int status = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    std::string printed;
    std::array<char, 4096> part{};
    for (ssize_t got = 0; (got = read(ends[0], part.data(), part.size())) > 0;)
        printed.append(part.data(), got);
    close(ends[0]);
    if (status == 0)
        waitpid(child, &status, 0);
    return status == 0 ? std::optional(printed) : std::nullopt;
}

std::string installed(const std::string& path)
{
    return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
           path;
}

} // namespace gr::gpudsp::bench
