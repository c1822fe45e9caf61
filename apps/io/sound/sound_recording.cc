// SPDX-License-Identifier: GPL-3.0-or-later

#include "integers.h"
#include "io/containers.h"
#include <boost/regex.hpp>
#include <sndfile.hh>
#include <map>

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

    /*!
     * The true length of the \p samples that the header states.
     *
     * A recorder writes their length last, so one that was stopped leaves 0, a guess or
     * an earlier length. Past 4 GiB, one that does not know RF64 leaves its lower bits.
     */
    std::uint64_t measure(stretch samples, std::uint64_t riff_end, bool is_plain) const
    {
        const std::uint64_t stated = samples.bytes, present = size - samples.first_byte;
        if (stated >= present)
            return present;
        const auto end = samples.first_byte + stated, even_end = end + stated % 2;
        if (even_end == size || has_chunk(end) || has_chunk(even_end))
            return stated;

        const auto beyond = present - stated, wrapped = round_down(beyond, four_gib);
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

    //! Gives \p capture the centre and the time in an auxi chunk, where it has them.
    void read_auxi(std::uint64_t body, std::uint64_t length, json& capture) const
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
        if (centre > 0)
            capture["core:frequency"] = centre;
        if (!datetime.empty())
            capture["core:datetime"] = datetime;
    }
};

//! Whether a frame's bytes mean the same with no header, and wherever they lie.
bool is_plain(int encoding)
{
    return (encoding >= SF_FORMAT_PCM_S8 && encoding <= SF_FORMAT_DOUBLE) ||
           encoding == SF_FORMAT_ULAW || encoding == SF_FORMAT_ALAW;
}

class sound_recording final : public recording
{
public:
    explicit sound_recording(input_file file) : d_file(std::move(file))
    {
        d_file.require_disk();
        // libsndfile opens .mat files that it has not written too, and takes all that
        // follows the first variable's name for their samples.
        const std::string start = d_file.read_at(0, 512);
        if (start.find("samplerate") == start.npos ||
            start.find("wavedata") == start.npos)
            refuse_foreign(d_file.name(), "");
        d_sound = SndfileHandle(d_file.name());
        check();
        layout.channels = d_sound.channels();
        layout.rate = d_sound.samplerate();
        if (d_sound.frames() != SF_COUNT_MAX) // Else the file does not say.
            layout.frames = d_sound.frames();
        origin.sound_format = d_sound.format();
        for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; ++kind)
            if (const char* text = d_sound.getString(kind))
                origin.sound_texts.emplace_back(kind, text);
        if (header_kind(start) == "WAV")
            follow_wav_chunks(origin.sound_format & SF_FORMAT_SUBMASK);
    }

    std::size_t read(float* frames, std::size_t maximum) override
    {
        const std::uint64_t left = layout.frames ? *layout.frames - d_read : maximum;
        const sf_count_t wanted = std::min<std::uint64_t>(maximum, left);
        const std::size_t got = wanted > 0 ? d_sound.readf(frames, wanted) : 0;
        check();
        if (got == 0 && layout.frames && left > 0)
            d_file.warn("it ends after {} of its {} samples", d_read, *layout.frames);
        d_read += got;
        return got;
    }

    void seek(std::uint64_t frame) override
    {
        if (frame != layout.frames)
            check(d_sound.seek(static_cast<sf_count_t>(frame), SEEK_SET) >= 0);
        d_read = frame;
    }

private:
    void check(bool succeeded = true) const
    {
        if (!succeeded || d_sound.error() != SF_ERR_NO_ERROR)
            d_file.fail("libsndfile cannot read it: {}", d_sound.strError());
    }

    //! Finds what libsndfile overlooks: an auxi chunk, and samples that are not counted.
    void follow_wav_chunks(int encoding)
    {
        const riff_file riff{ d_file };
        std::uint64_t riff_end = chunk_header_bytes + riff.number(4), frame_bytes = 0;
        std::optional<std::uint64_t> stated;
        stretch samples{};
        for (std::uint64_t chunk = 12; chunk + chunk_header_bytes <= riff.size;) {
            const std::string name = riff.text(chunk);
            const std::uint64_t body = chunk + chunk_header_bytes;
            std::uint64_t length = riff.number(chunk + 4);
            const bool is_ahead = samples.first_byte == 0;
            if (name == "auxi") {
                riff.read_auxi(body, length, origin.metadata["captures"][0]);
            } else if (is_ahead ? name[0] == '\0' : !riff.has_chunk(chunk)) {
                break;
            } else if (is_ahead && name == "ds64") {
                riff_end = chunk_header_bytes + riff.number(body, 8);
                stated = riff.number(body + 8, 8);
            } else if (is_ahead && name == "fmt ") {
                frame_bytes = riff.number(body + 12, 2);
            } else if (is_ahead && name == "data") {
                stated = stated.value_or(length);
                length = riff.measure({ body, *stated }, riff_end, is_plain(encoding));
                samples = { body, length };
                if (length != stated)
                    d_file.warn("its header counts {} bytes of samples, but it has {}",
                                *stated,
                                length);
            }
            chunk = body + length + length % 2;
        }
        if (frame_bytes > 0)
            d_file.warn_of_leftover(samples.bytes % frame_bytes, "sample");
        if (frame_bytes == 0 || samples.bytes <= stated.value_or(0))
            return;

        // The samples are then read as if they had no header.
        if (!is_plain(encoding))
            d_file.fail(
                "its compressed samples cannot be read past the length in its header");
        const int order = riff.kind == "RIFX" ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
        const int format = SF_FORMAT_RAW | encoding | order, rate = d_sound.samplerate();
        d_sound = SndfileHandle(d_file.name(), SFM_READ, format, layout.channels, rate);
        check();
        auto offset = static_cast<sf_count_t>(samples.first_byte);
        d_sound.command(SFC_SET_RAW_START_OFFSET, &offset, sizeof offset);
        d_sound.seek(0, SEEK_SET);
        layout.frames = samples.bytes / frame_bytes;
    }

    const input_file d_file;
    SndfileHandle d_sound;
    std::uint64_t d_read = 0;
};

} // namespace

int sound_format_of(const std::string& path)
{
    // Names that libsndfile lists otherwise, or for several formats.
    static const std::map<std::string, int> usual{
        { ".raw", 0 },
        { ".wav", SF_FORMAT_WAV },
        { ".wave", SF_FORMAT_WAV },
        { ".bwf", SF_FORMAT_WAV },
        { ".aif", SF_FORMAT_AIFF },
        { ".aifc", SF_FORMAT_AIFF },
        { ".snd", SF_FORMAT_AU },
        { ".sph", SF_FORMAT_NIST },
        { ".nist", SF_FORMAT_NIST },
        { ".ogg", SF_FORMAT_OGG },
        { ".opus", SF_FORMAT_OGG | SF_FORMAT_OPUS },
        { ".mp2", 0x230081 }, // MPEG's layers, which libsndfile names from 1.1 on.
        { ".mp3", 0x230082 }
    };
    const std::string extension = extension_of(path);
    if (const auto found = usual.find(extension); found != usual.end())
        return found->second;
    int count = 0;
    sf_command(nullptr, SFC_GET_FORMAT_MAJOR_COUNT, &count, sizeof count);
    for (int index = 0; index < count; ++index) {
        SF_FORMAT_INFO listed{ index, nullptr, nullptr };
        sf_command(nullptr, SFC_GET_FORMAT_MAJOR, &listed, sizeof listed);
        if (extension == std::string(".") + listed.extension)
            return listed.format;
    }
    return 0;
}

recording::uptr open_sound(input_file file)
{
    return std::make_unique<sound_recording>(std::move(file));
}

} // namespace gr::gpudsp::io
