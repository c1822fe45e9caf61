// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Sample files of every kind, read as a stream of floats.

#include "io/input_file.h"
#include "io/sample_format.h"
#include "log/sigmf_writer.h"

namespace gr::gpudsp::io {

//! A frequency such as "440" or "12.5kHz". NaN unless all of \p text is one.
double hertz_in(const std::string& text);

//! SigMF's text for a time since 1970, with \p digits decimals. Empty if out of range.
std::string datetime_of(double seconds, double fraction, int digits);

//! Likewise from year, month, day, hour, minute and second. Empty if they are no date.
std::string datetime_of(const std::array<int, 6>& utc, double fraction, int digits);

//! What a recorder has put in a file's name.
struct name_facts {
    std::optional<sample_format> format;
    std::optional<double> rate, centre;
    std::string datetime;

    //! Only whole patterns count: "lowpass_100kHz" tells nothing.
    static name_facts of(const std::string& path);
};

//! A frame is one sample of each channel.
struct stream_layout {
    int channels = 1;
    bool is_complex = false;
    double rate = 0;                     //!< Frames a second; 0 if unknown.
    std::optional<std::uint64_t> frames; //!< Nothing for a pipe.

    std::size_t frame_floats() const { return channels * (is_complex ? 2UL : 1UL); }
};

constexpr int max_file_channels = 1024;

//! Which of an array's axes counts the channels.
enum class channel_axis { none, first, last };

//! What a recording holds beside its samples, for a copy to keep.
struct provenance {
    std::vector<std::string> paths; //!< Every file that it is read from.
    int sound_format = 0;           //!< libsndfile's code, if that read it.
    std::vector<std::pair<int, std::string>> sound_texts; //!< Title, artist and so on.
    //! SigMF's own, with its numbers checked. Any other format's has only captures.
    json metadata =
        json::parse(R"({"global": {}, "captures": [{"core:sample_start": 0}]})");
    channel_axis channels = channel_axis::none;
};

//! Failures throw std::runtime_error, naming the file and the cause.
class recording
{
public:
    using uptr = std::unique_ptr<recording>;
    virtual ~recording() = default;

    /*!
     * Reads up to \p maximum frames, interleaved, with integers scaled to ±1. A pipe
     * gives those that have arrived. Returns 0 only at the end.
     */
    virtual std::size_t read(float* frames, std::size_t maximum) = 0;

    //! Whether read() would return at once. Waits up to \p patience for a pipe.
    virtual bool is_ready(std::chrono::milliseconds /*patience*/) { return true; }

    //! For a file that tells its frames, to one of them or to their end.
    virtual void seek(std::uint64_t frame) = 0;

    stream_layout layout;
    provenance origin;
};

//! What the user says of a file.
struct recording_hints {
    std::optional<sample_format> format;
    int channels = 0;                             //!< 0 if not given.
    std::optional<double> rate = {}, centre = {}; //!< They override the file's.
    //! Is told what a recorder's name for the file gives. Without it, that is not used.
    warning_sink note = {};
};

enum class container { raw, npy, sigmf, sound };

//! By the extension; "-" is raw.
container container_of(const std::string& path);

//! Throws std::invalid_argument if a hint is missing, or contradicts the file.
recording::uptr open_recording(const std::string& path,
                               const recording_hints& hints,
                               const warning_sink& warn);

//! How the samples were made from those of another recording.
struct derivation {
    provenance origin;
    int decimation = 1;
    double shift = 0;        //!< The frequency that was brought to zero.
    std::uint64_t delay = 0; //!< In the other recording's samples.
};

struct recorder_settings {
    std::string path;
    stream_layout layout;
    std::optional<sample_format> format; //!< If the user chose one.
    bool may_replace = false;
    derivation history;
};

//! No file has its final name before finish(). Failures throw std::runtime_error.
class recorder
{
public:
    using uptr = std::unique_ptr<recorder>;
    virtual ~recorder() = default;

    //! Claims the space for the layout's frames, if their number is known.
    virtual void reserve() {}
    virtual void write(const float* frames, std::size_t count) = 0;
    virtual void finish() = 0;

    std::uint64_t clipped = 0; //!< Numbers past an integer format's full scale.
};

//! Refuses to write over a file of the origin, and a format that cannot hold the stream.
recorder::uptr make_recorder(const recorder_settings& settings, const warning_sink& warn);

} // namespace gr::gpudsp::io
