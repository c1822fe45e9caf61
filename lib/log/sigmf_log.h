// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "log/log_file.h"
#include <chrono>

namespace gr::gpudsp {

/*!
 * Records as SigMF annotations. Those must be in the order of their samples, which is not
 * the order in which bursts end, so they are kept, and the file is replaced as a whole.
 */
class sigmf_log final : public log_file
{
public:
    sigmf_log(std::string path, log_mode mode);

    void write(const record& entry) override;
    void save(bool now) override;
    std::size_t unsaved() const override { return d_unsaved; }

private:
    void replace_file();

    const std::string d_path;
    record d_metadata;
    std::uint64_t d_first_position = 0;
    std::size_t d_unsaved = 0;
    std::chrono::steady_clock::time_point d_next_save;
};

} // namespace gr::gpudsp
