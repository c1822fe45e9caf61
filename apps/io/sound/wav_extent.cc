// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/sound/wav_extent.h"
#include "io/containers.h"
#include <boost/regex.hpp>

namespace gr::gpudsp::io {
namespace {

constexpr std::uint64_t chunk_header_bytes = 8;
constexpr std::uint64_t four_gib = std::uint64_t{ 1 } << 32;
// Programs that write to a pipe state about 2 or 4 GiB.
constexpr std::uint64_t min_placeholder = 0x7fff0000;

struct riff_file {
    const input_file& file;
    const std::uint64_t size = file.require_disk();
    const std::string kind = text(0);

    //! Zeros past the end.
    std::string text(std::uint64_t position, std::size_t bytes = 4) const
    {
        std::string found = file.read_at(std::min(position, size), bytes);
        return found.append(bytes - found.size(), '\0');
    }

    std::uint64_t number(std::uint64_t position, std::size_t bytes = 4) const
    {
        std::string digits = text(position, bytes);
        if (kind != "RIFX")
            std::reverse(digits.begin(), digits.end());
        std::uint64_t value = 0;
        for (const unsigned char digit : digits)
            value = value << 8 | digit;
        return value;
    }

    //! Whether a chunk begins here: a name, and a length that fits.
    bool has_chunk(std::uint64_t position) const
    {
        static const boost::regex name("[a-zA-Z0-9 ]{4}");
        return boost::regex_match(text(position), name) &&
               position + chunk_header_bytes + number(position + 4) <= size;
    }

    //! Whether a music player's tag begins here. Those are appended outside any chunk.
    bool has_tag(std::uint64_t position) const
    {
        const std::string mark = text(position, 3);
        return mark == "ID3" || mark == "TAG" || mark == "APE";
    }

    //! The true length of the \p samples that the header states.
    std::uint64_t measure(stretch samples, std::uint64_t riff_end, bool is_plain) const
    {
        const std::uint64_t stated = samples.bytes, present = size - samples.first_byte;
        if (stated >= present)
            return present;
        const std::uint64_t end = samples.first_byte + stated,
                            even_end = end + stated % 2;
        if (even_end == size || has_chunk(end) || has_chunk(even_end))
            return stated;

        const std::uint64_t beyond = present - stated,
                            wrapped = beyond / four_gib * four_gib;
        // The whole header then dates from a time when the file ended at these samples.
        const bool is_stale = is_plain && riff_end >= end && riff_end <= even_end &&
                              !has_tag(end) && !has_tag(even_end);
        if (wrapped > 0 && has_chunk(end + wrapped))
            return stated + wrapped;
        if (stated == 0 || is_stale || stated >= min_placeholder || wrapped > 0)
            return present;
        file.warn("{} bytes follow the samples that its header counts, and are left out",
                  beyond);
        return stated;
    }

    //! The centre and the time in the \p body of an auxi chunk, where it has them.
    json capture_in_auxi(std::uint64_t body, std::uint64_t length) const
    {
        std::string xml = text(body, std::min<std::uint64_t>(length, 1 << 16)), datetime;
        xml.erase(std::remove(xml.begin(), xml.end(), '\0'), xml.end());
        const auto attribute = [&](const std::string& name) {
            boost::smatch found;
            const boost::regex digits(name + R"(="(\d{1,19})(?!\d))");
            return boost::regex_search(xml, found, digits) ? std::stod(found[1]) : 0;
        };
        double centre = 0;
        if (xml.find("<?xml") != xml.npos || xml.find("<SDR") != xml.npos) {
            // SDR Console's form, mostly in UTF-16.
            centre = attribute("RadioCenterFreq");
            datetime = datetime_of(attribute("UTCSeconds"), 0, 0);
        } else if (length >= 36) {
            // The start and the end as SYSTEMTIMEs, then the centre.
            const auto at = [&](int i) {
                return static_cast<int>(number(body + 2 * i, 2));
            };
            centre = static_cast<double>(number(body + 32));
            datetime =
                datetime_of({ at(0), at(1), at(3), at(4), at(5), at(6) }, at(7) / 1e3, 3);
        }
        json found = json::object();
        if (centre > 0)
            found["core:frequency"] = centre;
        if (!datetime.empty())
            found["core:datetime"] = datetime;
        return found;
    }
};

} // namespace

wav_extent wav_extent::of(const input_file& file, bool is_plain)
{
    const riff_file riff{ file };
    wav_extent extent;
    extent.is_big_endian = riff.kind == "RIFX";
    if (header_kind(riff.text(0, 12)) != "WAV")
        return extent;

    std::uint64_t riff_end = chunk_header_bytes + riff.number(4);
    std::optional<std::uint64_t> long_length;
    for (std::uint64_t chunk = 12; chunk + chunk_header_bytes <= riff.size;) {
        const std::string name = riff.text(chunk);
        const std::uint64_t body = chunk + chunk_header_bytes;
        std::uint64_t length = riff.number(chunk + 4);
        if (name == "auxi") {
            extent.auxi = riff.capture_in_auxi(body, length);
        } else if (extent.first_byte > 0 ? !riff.has_chunk(chunk) : name[0] == '\0') {
            break;
        } else if (name == "ds64") {
            riff_end = chunk_header_bytes + riff.number(body, 8);
            long_length = riff.number(body + 8, 8);
        } else if (name == "fmt " && extent.first_byte == 0) {
            extent.frame_bytes = riff.number(body + 12, 2);
        } else if (name == "data" && extent.first_byte == 0) {
            const std::uint64_t stated = long_length.value_or(length);
            length = riff.measure({ body, stated }, riff_end, is_plain);
            extent.first_byte = body;
            extent.bytes = length;
            extent.exceeds_header = length > stated;
            if (length != stated)
                file.warn("its header counts {} bytes of samples, but it has {}",
                          stated,
                          length);
        }
        chunk = body + length + length % 2;
    }
    return extent;
}

} // namespace gr::gpudsp::io
