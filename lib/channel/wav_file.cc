// SPDX-License-Identifier: GPL-3.0-or-later

#include "channel/wav_file.h"
#include <fcntl.h>
#include <unistd.h>
#include <array>
#include <system_error>

namespace gr::gpudsp::channel {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
using header = std::array<std::uint32_t, 11>;
constexpr std::size_t max_bytes = UINT32_MAX - sizeof(header);

header header_for(std::uint32_t rate, std::uint32_t bytes)
{
    constexpr std::uint32_t riff = 0x46464952, wave = 0x45564157, format = 0x20746d66,
                            data = 0x61746164;
    constexpr std::uint32_t pcm_mono = 1 | 1 << 16, two_bytes_16_bits = 2 | 16 << 16;
    return { riff,     36 + bytes,        wave, format, 16, pcm_mono, rate,
             2 * rate, two_bytes_16_bits, data, bytes };
}

bool write_at(int file, std::size_t place, const void* data, std::size_t bytes)
{
    for (std::size_t done = 0; done < bytes;) {
        const ssize_t written = ::pwrite(file,
                                         static_cast<const char*>(data) + done,
                                         bytes - done,
                                         static_cast<off_t>(place + done));
        if (written < 0 && errno != EINTR)
            return false;
        done += std::max<ssize_t>(written, 0);
    }
    return true;
}

} // namespace

void wav_file::append(const std::vector<std::int16_t>& samples)
{
    const std::size_t bytes = samples.size() * sizeof(std::int16_t);
    const bool is_new = d_path.empty() || d_bytes + bytes > max_bytes;
    int file = is_new ? -1 : ::open(d_path.c_str(), O_WRONLY | O_CLOEXEC);
    for (int copy = 1; is_new && file < 0 && (copy == 1 || errno == EEXIST); ++copy) {
        d_path = d_stem + (copy == 1 ? "" : "-" + std::to_string(copy)) + ".wav";
        d_bytes = 0;
        file = ::open(d_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }

    // The header never counts a sample that is not there yet.
    const auto declare = [&](std::size_t total) {
        return write_at(file, 0, header_for(d_rate, total).data(), sizeof(header));
    };
    const bool has_header = file >= 0 && (!is_new || declare(0));
    const bool is_written =
        has_header && write_at(file, sizeof(header) + d_bytes, samples.data(), bytes) &&
        declare(d_bytes + bytes);
    int cause = is_written ? 0 : errno;
    if (file >= 0 && ::close(file) != 0 && cause == 0)
        cause = errno;
    if (file >= 0 && !has_header)
        ::unlink(d_path.c_str());
    if (cause != 0)
        throw std::system_error(cause, std::generic_category(), "cannot write " + d_path);
    d_bytes += bytes;
    if (d_first_path.empty())
        d_first_path = d_path;
}

} // namespace gr::gpudsp::channel
