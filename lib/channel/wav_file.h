// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <string>
#include <system_error>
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

    std::string first_path; //!< The file that the first append() made.

    //! Throws std::system_error, which names the file.
    void append(const std::vector<std::int16_t>& samples)
    {
        const std::size_t bytes = samples.size() * sizeof(std::int16_t);
        const bool is_new = d_path.empty() || d_bytes + bytes > UINT32_MAX - header_bytes;
        std::FILE* file = is_new ? create() : std::fopen(d_path.c_str(), "r+e");
        // The header never counts a sample that is not there yet.
        const bool has_header = file && (!is_new || write_header(file, 0));
        const bool is_written =
            has_header && write(file, header_bytes + d_bytes, samples.data(), bytes) &&
            write_header(file, d_bytes + bytes);
        int cause = is_written ? 0 : errno;
        if (file && std::fclose(file) != 0 && cause == 0)
            cause = errno;
        if (file && !has_header)
            std::remove(d_path.c_str());
        if (cause != 0)
            throw std::system_error(
                cause, std::generic_category(), "cannot write " + d_path);
        d_bytes += bytes;
        if (first_path.empty())
            first_path = d_path;
    }

private:
    std::FILE* create()
    {
        d_bytes = 0;
        for (int copy = 1;; ++copy) {
            d_path = d_stem + (copy == 1 ? "" : "-" + std::to_string(copy)) + ".wav";
            if (std::FILE* file = std::fopen(d_path.c_str(), "wxe");
                file || errno != EEXIST)
                return file;
        }
    }

    static bool write(std::FILE* file, off_t place, const void* data, std::size_t bytes)
    {
        return ::fseeko(file, place, SEEK_SET) == 0 &&
               (bytes == 0 || std::fwrite(data, bytes, 1, file) == 1) &&
               std::fflush(file) == 0;
    }

    bool write_header(std::FILE* file, std::uint32_t bytes) const
    {
        static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
        constexpr std::uint32_t riff = 0x46464952, wave = 0x45564157, format = 0x20746d66,
                                data = 0x61746164;
        constexpr std::uint32_t pcm_mono = 1 | 1 << 16, two_bytes_16_bits = 2 | 16 << 16;
        const std::uint32_t header[]{ riff,   36 + bytes, wave,
                                      format, 16,         pcm_mono,
                                      d_rate, 2 * d_rate, two_bytes_16_bits,
                                      data,   bytes };
        return write(file, 0, header, header_bytes);
    }

    static constexpr std::size_t header_bytes = 44;

    std::string d_stem, d_path;
    std::uint32_t d_rate, d_bytes = 0;
};

} // namespace gr::gpudsp::channel
