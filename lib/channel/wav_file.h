// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gr::gpudsp::channel {

/*!
 * A new mono 16-bit WAV file that is valid after each append(), and open only during it.
 * If its name is taken, or it reaches the format's 4 GiB, it goes on as STEM-2.wav.
 */
class wav_file
{
public:
    wav_file(std::string stem, std::uint32_t rate) : d_stem(std::move(stem)), d_rate(rate)
    {
    }

    //! Throws std::system_error, which names the file.
    void append(const std::vector<std::int16_t>& samples);

    //! The file that the first append() made.
    const std::string& first_path() const { return d_first_path; }

private:
    std::string d_stem, d_path, d_first_path;
    std::uint32_t d_rate, d_bytes = 0;
};

} // namespace gr::gpudsp::channel
