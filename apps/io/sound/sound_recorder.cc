// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include <sndfile.hh>
#include <climits>
#include <map>

namespace gr::gpudsp::io {
namespace {

//! The bits of an integer encoding, and 0 for one that takes floats.
int bits_of(int format)
{
    static const std::map<int, int> unusual{
        { SF_FORMAT_PCM_S8, 8 },   { SF_FORMAT_PCM_U8, 8 },   { SF_FORMAT_PCM_24, 24 },
        { SF_FORMAT_PCM_32, 32 },  { SF_FORMAT_ALAC_20, 20 }, { SF_FORMAT_ALAC_24, 24 },
        { SF_FORMAT_ALAC_32, 32 }, { SF_FORMAT_DWVW_24, 24 }, { SF_FORMAT_FLOAT, 0 },
        { SF_FORMAT_DOUBLE, 0 },   { SF_FORMAT_VORBIS, 0 },   { SF_FORMAT_OPUS, 0 }
    };
    const auto found = unusual.find(format & SF_FORMAT_SUBMASK);
    return found == unusual.end() ? 16 : found->second;
}

//! The encodings that would do, the best first.
std::vector<int> encodings_for(const recorder_settings& settings)
{
    if (const auto& chosen = settings.format) {
        if (chosen->kind == number_kind::floating)
            return { chosen->width == 4 ? SF_FORMAT_FLOAT : SF_FORMAT_DOUBLE };
        if (chosen->width == 1)
            return { SF_FORMAT_PCM_S8, SF_FORMAT_PCM_U8 };
        return { chosen->width == 2 ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_32 };
    }
    std::vector<int> encodings{
        SF_FORMAT_FLOAT, SF_FORMAT_PCM_24, SF_FORMAT_PCM_16, SF_FORMAT_VORBIS
    };
    const int before = settings.history.origin.sound_format;
    const bool is_same_kind =
        (before & SF_FORMAT_TYPEMASK) == sound_format_of(settings.path);
    const int encoding = before & SF_FORMAT_SUBMASK;
    if (before != 0 && (is_same_kind || encoding <= SF_FORMAT_ALAW))
        encodings.insert(encodings.begin(), encoding);
    return encodings;
}

//! The format with all but its encoding. Only RF64 holds a WAV of 4 GiB.
int container_for(const recorder_settings& settings, int encoding)
{
    const int named = sound_format_of(settings.path);
    if (named != SF_FORMAT_WAV)
        return named;
    const int bits = encoding == SF_FORMAT_DOUBLE ? 64 : bits_of(encoding);
    const auto& frames = settings.layout.frames;
    if (!frames ||
        *frames * settings.layout.frame_floats() * (bits > 0 ? bits / 8 : 4) > 0xffff0000)
        return SF_FORMAT_RF64;
    const int before = settings.history.origin.sound_format & SF_FORMAT_TYPEMASK;
    return before == SF_FORMAT_WAVEX ? before : named;
}

SF_INFO describe(const recorder_settings& settings, const warning_sink& warn)
{
    const double rate = settings.layout.rate;
    if (rate == 0)
        throw std::invalid_argument(settings.path + " needs a sample rate; give --rate");
    const char* rule = "be from 1 to 2147483647 in a sound file";
    require(rate >= 1 && rate <= INT_MAX, "the output's sample rate", rate, rule);

    SF_INFO info{};
    info.samplerate = static_cast<int>(std::lround(rate));
    info.channels = static_cast<int>(settings.layout.frame_floats());
    if (info.samplerate != rate)
        warn(fmt::format("{}: its sample rate of {} is stated as {}",
                         settings.path,
                         rate,
                         info.samplerate));
    bool has_encoding = false;
    for (const int encoding : encodings_for(settings)) {
        info.format = container_for(settings, encoding);
        if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_SD2)
            break; // libsndfile would write its header to a second file.
        if ((info.format & SF_FORMAT_SUBMASK) == 0)
            info.format |= encoding;
        if (sf_format_check(&info))
            return info;
        has_encoding |= SndfileHandle::formatCheck(info.format, 1, info.samplerate) != 0;
    }
    const std::string extension = extension_of(settings.path);
    if (has_encoding)
        throw std::invalid_argument(
            fmt::format("a {} file cannot hold {} channels", extension, info.channels));
    throw std::invalid_argument(
        fmt::format("a {} file cannot be written{}; name a .wav file",
                    extension,
                    settings.format ? " as " + settings.format->name() : ""));
}

class sound_recorder final : public recorder
{
public:
    sound_recorder(const recorder_settings& settings, SF_INFO info)
        : d_file(settings.path, settings.may_replace),
          d_channels(info.channels),
          d_bits(bits_of(info.format))
    {
        if (!d_file.can_seek())
            d_file.fail("a pipe must carry raw samples");
        // Not libsndfile's own writing, which overlooks failures as it closes a file.
        SF_VIRTUAL_IO io{ length, seek, nullptr, write_bytes, tell };
        d_sound.reset(sf_open_virtual(&io, SFM_WRITE, &info, this));
        if (!d_sound && !d_failure) // Such as for a rate that the codec lacks.
            throw std::invalid_argument(fmt::format("{}: libsndfile cannot write it ({})",
                                                    settings.path,
                                                    sf_strerror(nullptr)));
        check(d_sound != nullptr);
        sf_command(d_sound.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
        if ((info.format & SF_FORMAT_TYPEMASK) != SF_FORMAT_RF64)
            sf_command(d_sound.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
        for (const auto& [kind, text] : settings.history.origin.sound_texts)
            if (kind != SF_STR_SOFTWARE)
                sf_set_string(d_sound.get(), kind, text.c_str());
    }

    void write(const float* frames, std::size_t count) override
    {
        // libvorbis takes a call's worth of stack.
        const sf_count_t maximum = std::max(65536 / d_channels, 1) * d_channels;
        SNDFILE* sound = d_sound.get();
        for (const float* end = frames + count * d_channels; frames < end;) {
            const sf_count_t part = std::min<sf_count_t>(maximum, end - frames);
            check(part == (d_bits ? sf_write_int(sound, to_integers(frames, part), part)
                                  : sf_write_float(sound, frames, part)));
            frames += part;
        }
    }

    void finish() override
    {
        check(sf_close(d_sound.release()) == 0);
        d_file.commit();
    }

private:
    // libsndfile's own conversion either scales by 32767 or rounds down.
    const int* to_integers(const float* values, std::size_t count)
    {
        const double scale = std::ldexp(1, d_bits - 1), step = std::ldexp(1, 32 - d_bits);
        d_integers.resize(count);
        for (std::size_t i = 0; i < count; ++i)
            d_integers[i] = static_cast<int>(quantize(values[i], scale, clipped) * step);
        return d_integers.data();
    }

    void check(bool succeeded)
    {
        if (d_failure)
            std::rethrow_exception(d_failure);
        if (!succeeded)
            d_file.fail("{}", sf_strerror(d_sound.get()));
    }

    static auto& file(void* self) { return static_cast<sound_recorder*>(self)->d_file; }
    static sf_count_t length(void* self) { return file(self).status().st_size; }
    static sf_count_t tell(void* self) { return seek(0, SEEK_CUR, self); }

    static sf_count_t seek(sf_count_t offset, int whence, void* self)
    {
        return lseek(file(self).descriptor(), offset, whence);
    }

    static sf_count_t write_bytes(const void* bytes, sf_count_t count, void* self)
    {
        try {
            file(self).write(std::string_view(static_cast<const char*>(bytes), count));
            return count;
        } catch (const std::exception&) { // None may pass through libsndfile.
            static_cast<sound_recorder*>(self)->d_failure = std::current_exception();
            return 0;
        }
    }

    staged_file d_file;
    const int d_channels, d_bits;
    std::exception_ptr d_failure;
    std::vector<int> d_integers;
    std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> d_sound{ nullptr, sf_close };
};

} // namespace

recorder::uptr make_sound_recorder(const recorder_settings& settings,
                                   const warning_sink& warn)
{
    auto made = std::make_unique<sound_recorder>(settings, describe(settings, warn));
    const json& first = settings.history.origin.metadata["captures"][0];
    if (const double centre = first.value("core:frequency", 0.0); centre != 0)
        warn(fmt::format(
            "{}: its centre of {} MHz is not stated; a .sigmf-meta file would keep it",
            settings.path,
            (centre + settings.history.shift) / 1e6));
    return made;
}

} // namespace gr::gpudsp::io
