// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The reader and the writer of each kind of file, for open_recording() and
// make_recorder().

#include "io/recording.h"

namespace gr::gpudsp::io {

// Files that would be misread as raw samples, and what to tell their user.

//! Such as "text" or "a spreadsheet", if the extension promises that. Else null.
const char* foreign_kind(const std::string& path);
//! Throws, with the way to convert it, if the name or the start is of a format not read.
void refuse_foreign(const std::string& path, std::string_view start);
//! Such as "WAV" or "File Meta Sink", if a file's first bytes are the header of that.
std::optional<std::string> header_kind(std::string_view start);

//! Interleaved samples in some \p parts of a file, or with none, in a whole file or pipe.
recording::uptr
open_raw(input_file file, sample_format format, int channels, std::vector<stretch> parts);

//! Takes \p data if it, or `NAME.hdr`, begins with a File Meta Sink's header. Else null.
recording::uptr open_meta(input_file& data, const recording_hints& hints);

//! With two dimensions, the second counts the channels, unless it is too long for that
//! and the first is not.
recording::uptr open_npy(input_file file);
//! One row or column, with its integers as they are stored.
recording::uptr open_npy_taps(input_file file);
//! Always 128 bytes, so that a writer can fill in the number of frames last.
std::string make_npy_header(sample_format format,
                            std::uint64_t frames,
                            int channels,
                            channel_axis axis);

// SigMF.

struct sigmf_paths {
    std::string metadata, data;

    //! From either of the two names, in either case.
    static sigmf_paths of(const std::string& path);
};

//! By either file of a pair, or an archive.
recording::uptr open_sigmf(const std::string& path, const warning_sink& warn);
//! Sets the centre of each capture. Annotations stay on their signals.
void retune(json& metadata, double centre);
//! The origin's metadata, with the rate, frequencies and positions of the new samples.
json derive_sigmf(const recorder_settings& settings,
                  sample_format format,
                  std::uint64_t frames);

//! Whether the name ends in .sigmf, or in that and .gz, .zip or the like.
bool is_sigmf_archive(const std::string& path);
//! The name and the text of an archive's .sigmf-meta. Fails unless it has exactly one.
std::pair<std::string, std::string> archived_metadata(const input_file& file);
//! A plain tar's member is then read in place, and any other from a temporary copy.
void narrow_to_member(input_file& file, const std::string& member);

// WAV, and the other formats of libsndfile.

//! libsndfile's code for the extension, with any encoding that it implies; 0 if none.
int sound_format_of(const std::string& path);
recording::uptr open_sound(input_file file);
//! Keeps the origin's encoding if the format has it, else takes the most exact.
recorder::uptr make_sound_recorder(const recorder_settings& settings,
                                   const warning_sink& warn);

} // namespace gr::gpudsp::io
