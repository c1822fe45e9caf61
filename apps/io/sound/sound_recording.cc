// SPDX-License-Identifier: GPL-3.0-or-later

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

    void follow_wav_chunks(int encoding)
    {
        const wav_extent extent = wav_extent::of(d_file, is_plain(encoding));
        origin.metadata["captures"][0].update(extent.auxi);
        if (extent.frame_bytes > 0)
            d_file.warn_of_leftover(extent.bytes % extent.frame_bytes, "sample");
        if (extent.frame_bytes == 0 || !extent.exceeds_header)
            return;
        if (!is_plain(encoding))
            d_file.fail(
                "its compressed samples cannot be read past the length in its header");
        const int order = extent.is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE;
        const int format = SF_FORMAT_RAW | encoding | order, rate = d_sound.samplerate();
        d_sound = SndfileHandle(d_file.name(), SFM_READ, format, layout.channels, rate);
        check();
        auto offset = static_cast<sf_count_t>(extent.first_byte);
        d_sound.command(SFC_SET_RAW_START_OFFSET, &offset, sizeof offset);
        d_sound.seek(0, SEEK_SET);
        layout.frames = extent.bytes / extent.frame_bytes;
    }

    const input_file d_file;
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

recording::uptr open_sound(input_file file)
{
    return std::make_unique<sound_recording>(std::move(file));
}

} // namespace gr::gpudsp::io
