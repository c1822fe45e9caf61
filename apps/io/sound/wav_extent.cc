// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/sound/wav_extent.h"
#include "arguments.h"
#include <boost/endian/conversion.hpp>
#include <algorithm>
#include <cctype>
#include <charconv>

namespace gr::gpudsp::io {
namespace {

constexpr std::uint64_t chunk_header_bytes = 8;
constexpr std::uint64_t four_gib = std::uint64_t{ 1 } << 32;
// Programs that write to a pipe state about 2 or 4 GiB.
constexpr std::uint64_t min_placeholder = 0x7fff0000;

class riff_file
{
public:
    explicit riff_file(input_file& file)
        : size(file.size().value_or(0)), d_file(file), d_kind(text(0))
    {
    }

    bool is_wave()
    {
        return (d_kind == "RIFF" || is_big_endian() || d_kind == "RF64") &&
               text(8) == "WAVE";
    }
    bool is_big_endian() const { return d_kind == "RIFX"; }

    //! Zeros past the end.
    std::string text(std::uint64_t position, std::size_t bytes = 4)
    {
        std::string found = d_file.read_at(std::min(position, size), bytes);
        found.resize(bytes);
        return found;
    }

    std::uint64_t number(std::uint64_t position, std::size_t bytes = 4)
    {
        std::string digits = text(position, bytes);
        if (!is_big_endian())
            std::reverse(digits.begin(), digits.end());
        std::uint64_t value = 0;
        for (const unsigned char digit : digits)
            value = value << 8 | digit;
        return value;
    }

    //! Whether a chunk begins here: a name, and a length that fits.
    bool has_chunk(std::uint64_t position)
    {
        const std::string name = text(position);
        return std::all_of(name.begin(),
                           name.end(),
                           [](unsigned char c) { return std::isalnum(c) || c == ' '; }) &&
               position + chunk_header_bytes + number(position + 4) <= size;
    }

    //! Whether a music player's tag begins here. Those are appended outside any chunk.
    bool has_tag(std::uint64_t position)
    {
        const std::string mark = text(position, 3);
        return mark == "ID3" || mark == "TAG" || mark == "APE";
    }

    const std::uint64_t size;

private:
    input_file& d_file;
    const std::string d_kind;
};

//! The bytes of samples from \p first on, of which the header states \p stated.
std::uint64_t measure(riff_file& riff,
                      std::uint64_t first,
                      std::uint64_t stated,
                      std::uint64_t riff_end,
                      bool is_plain,
                      const warning_sink& tell)
{
    const std::uint64_t present = riff.size - first;
    if (stated >= present)
        return present;
    const std::uint64_t end = first + stated, even_end = end + stated % 2;
    if (even_end == riff.size || riff.has_chunk(end) || riff.has_chunk(even_end))
        return stated;

    const std::uint64_t beyond = present - stated, wrapped = beyond / four_gib * four_gib;
    // The whole header then dates from a time when the file ended at these samples.
    const bool is_stale = is_plain && riff_end >= end && riff_end <= even_end &&
                          !riff.has_tag(end) && !riff.has_tag(even_end);
    if (wrapped > 0 && riff.has_chunk(end + wrapped))
        return stated + wrapped;
    if (stated == 0 || is_stale || stated >= min_placeholder || wrapped > 0)
        return present;
    tell(fmt::format(
        "{} bytes follow the samples that its header counts, and are left out", beyond));
    return stated;
}

double attribute(const std::string& xml, const std::string& name)
{
    std::uint64_t value = 0;
    if (const std::size_t at = xml.find(name + "=\""); at != std::string::npos)
        std::from_chars(&xml[at + name.size() + 2], xml.data() + xml.size(), value);
    return static_cast<double>(value);
}

//! The centre and the time in the body of an auxi chunk, where it has them.
json capture_in_auxi(const std::string& body)
{
    std::string datetime;
    double centre = 0;
    std::string xml = body; // SDR Console's form, mostly in UTF-16.
    xml.erase(std::remove(xml.begin(), xml.end(), '\0'), xml.end());
    if (xml.find("<?xml") != std::string::npos || xml.find("<SDR") != std::string::npos) {
        centre = attribute(xml, "RadioCenterFreq");
        datetime = datetime_of(attribute(xml, "UTCSeconds"), 0, 0);
    } else if (body.size() >= 36) {
        // The start and the end as SYSTEMTIMEs, then the centre.
        const auto* bytes = reinterpret_cast<const unsigned char*>(body.data());
        const auto at = [&](int byte) {
            return boost::endian::load_little_u16(bytes + byte);
        };
        centre = boost::endian::load_little_u32(bytes + 32);
        datetime =
            datetime_of({ at(0), at(2), at(6), at(8), at(10), at(12) }, at(14) / 1e3, 3);
    }
    json found = json::object();
    if (centre > 0)
        found["core:frequency"] = centre;
    if (!datetime.empty())
        found["core:datetime"] = datetime;
    return found;
}

} // namespace

std::optional<wav_extent> wav_extent::of(input_file& file, const warning_sink& warn)
{
    riff_file riff(file);
    if (!riff.is_wave())
        return {};

    const auto tell = [&](const std::string& text) { warn(file.name() + ": " + text); };
    wav_extent extent{};
    extent.is_big_endian = riff.is_big_endian();
    bool is_plain = false; // Not compressed in blocks of frames.
    std::uint64_t riff_length = riff.number(4);
    std::optional<std::uint64_t> long_length;
    for (std::uint64_t chunk = 12; chunk + chunk_header_bytes <= riff.size;) {
        const std::string name = riff.text(chunk);
        const std::uint64_t body = chunk + chunk_header_bytes;
        std::uint64_t length = riff.number(chunk + 4);
        if (name == "auxi")
            extent.auxi = capture_in_auxi(
                riff.text(body, std::min<std::uint64_t>(length, 1 << 16)));
        else if (extent.first_byte > 0 && !riff.has_chunk(chunk))
            break;
        if (name == "data" && extent.first_byte == 0) {
            extent.first_byte = body;
            const std::uint64_t stated = long_length.value_or(length);
            length = extent.bytes = measure(
                riff, body, stated, chunk_header_bytes + riff_length, is_plain, tell);
            extent.exceeds_header = length > stated;
            if (length != stated)
                tell(fmt::format("its header counts {} bytes of samples, but it has {}",
                                 stated,
                                 length));
        }
        if (name == "ds64") {
            riff_length = riff.number(body, 8);
            long_length = riff.number(body + 8, 8);
        }
        if (name == "fmt " && extent.first_byte == 0) {
            extent.frame_bytes = static_cast<unsigned>(riff.number(body + 12, 2));
            is_plain = extent.frame_bytes <= sizeof(double) * riff.number(body + 2, 2);
        }
        if (name[0] == '\0')
            break;
        chunk = body + length + length % 2;
    }
    return extent.first_byte > 0 ? std::optional(extent) : std::nullopt;
}

} // namespace gr::gpudsp::io
