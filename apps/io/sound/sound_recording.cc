// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "io/containers.h"
#include "io/sound/wav_extent.h"
#include <sndfile.hh>
#include <map>

namespace gr::gpudsp::io {
namespace {

//! Whether a frame's bytes mean the same with no header, and wherever they lie.
bool is_plain(int encoding)
{
    return (encoding >= SF_FORMAT_PCM_S8 && encoding <= SF_FORMAT_DOUBLE) ||
           encoding == SF_FORMAT_ULAW || encoding == SF_FORMAT_ALAW;
}

class sound_recording final : public recording
{
public:
    sound_recording(const std::string& path, warning_sink warn)
        : d_path(path), d_warn(std::move(warn))
    {
        input_file file(path);
        file.require_disk();
        // libsndfile opens .mat files that it has not written too, and takes all that
        // follows the first variable's name for their samples.
        if (const std::string start = file.read_at(0, 512);
            start.find("samplerate") == std::string::npos ||
            start.find("wavedata") == std::string::npos)
            refuse_foreign(path, "");
        open(SndfileHandle(path));
        layout = {
            d_sound.channels(), false, static_cast<double>(d_sound.samplerate()), {}
        };
        if (d_sound.frames() != SF_COUNT_MAX) // Else the file does not say.
            layout.frames = d_sound.frames();
        origin.sound_format = d_sound.format();
        for (int kind = SF_STR_FIRST; kind <= SF_STR_LAST; ++kind)
            if (const char* text = d_sound.getString(kind))
                origin.sound_texts.emplace_back(kind, text);
        if (const auto extent = wav_extent::of(file, d_warn))
            follow(*extent);
    }

    std::size_t read(float* frames, std::size_t maximum) override
    {
        const std::uint64_t left = layout.frames ? *layout.frames - d_read : maximum;
        const auto wanted =
            static_cast<sf_count_t>(std::min<std::uint64_t>(maximum, left));
        const sf_count_t got = wanted > 0 ? d_sound.readf(frames, wanted) : 0;
        if (d_sound.error() != SF_ERR_NO_ERROR)
            fail();
        if (got == 0 && layout.frames && left > 0)
            d_warn(fmt::format("{}: it ends after {} of its {} samples",
                               d_path,
                               d_read,
                               *layout.frames));
        d_read += got;
        return static_cast<std::size_t>(got);
    }

    void seek(std::uint64_t frame) override
    {
        if (frame != layout.frames &&
            d_sound.seek(static_cast<sf_count_t>(frame), SEEK_SET) < 0)
            fail();
        d_read = frame;
    }

private:
    [[noreturn]] void fail() const
    {
        throw std::runtime_error(d_path +
                                 ": libsndfile cannot read it: " + d_sound.strError());
    }

    void open(const SndfileHandle& sound)
    {
        d_sound = sound;
        if (d_sound.error() != SF_ERR_NO_ERROR)
            fail();
    }

    void follow(const wav_extent& extent)
    {
        origin.metadata["captures"][0].update(extent.auxi);
        if (extent.frame_bytes == 0)
            return;
        if (const auto split = extent.bytes % extent.frame_bytes; split > 0)
            d_warn(leftover_warning(d_path, split, "sample"));
        if (extent.exceeds_header)
            read_without_header(extent);
    }

    void read_without_header(const wav_extent& extent)
    {
        const int encoding = origin.sound_format & SF_FORMAT_SUBMASK;
        if (!is_plain(encoding))
            throw std::runtime_error(d_path + ": its compressed samples cannot be read "
                                              "past the length in its header");
        const int order = extent.is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
        open(SndfileHandle(d_path,
                           SFM_READ,
                           SF_FORMAT_RAW | encoding | order,
                           d_sound.channels(),
                           d_sound.samplerate()));
        auto offset = static_cast<sf_count_t>(extent.first_byte);
        d_sound.command(SFC_SET_RAW_START_OFFSET, &offset, sizeof offset);
        d_sound.seek(0, SEEK_SET);
        layout.frames = extent.bytes / extent.frame_bytes;
    }

    const std::string d_path;
    const warning_sink d_warn;
    SndfileHandle d_sound;
    std::uint64_t d_read = 0;
};

} // namespace

int sound_format_of(const std::string& extension)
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

std::unique_ptr<recording> open_sound(const std::string& path, const warning_sink& warn)
{
    return std::make_unique<sound_recording>(path, warn);
}

} // namespace gr::gpudsp::io
