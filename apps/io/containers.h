// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The reader and the writer of each kind of file, for open_recording() and
// make_recorder().

#include "io/input_file.h"
#include "io/recorder.h"

namespace gr::gpudsp::io {

// Files that would be misread as raw samples, and what to tell their user.

//! Such as "text" or "compressed audio or video", if the extension promises that.
std::optional<std::string> foreign_kind(const std::string& path);

//! Throws, with the way to convert it, if the name or the start is of a format not read.
void refuse_foreign(const std::string& path, std::string_view start);

//! Whether these are the first bytes of a header of GNU Radio's File Meta Sink.
bool is_meta_header(std::string_view start);

//! Such as "WAV", if a file's first bytes are the header of that.
std::optional<std::string> header_kind(std::string_view start);

// Interleaved samples.

struct stretch {
    std::uint64_t first_byte, bytes;
};

//! Some \p stretches of a file, or with none, all of a file or a pipe.
std::unique_ptr<recording> open_raw(std::unique_ptr<input_file> file,
                                    const sample_format& format,
                                    int channels,
                                    const std::vector<stretch>& stretches,
                                    const warning_sink& warn);

// GNU Radio's File Meta Sink.

//! Nothing unless \p path begins with such a header, or `path.hdr` does.
std::unique_ptr<recording> open_meta(const std::string& path,
                                     const recording_hints& hints,
                                     const warning_sink& warn);

// NumPy. With two dimensions, the second counts the channels, unless it is too long for
// that and the first is not.

std::unique_ptr<recording> open_npy(const std::string& path, const warning_sink& warn);

std::unique_ptr<recorder> make_npy_recorder(const recorder_settings& settings,
                                            const sample_format& format);

// SigMF.

struct sigmf_paths {
    std::string metadata, data;

    //! From either of the two names, in either case.
    static sigmf_paths of(const std::string& path);
};

//! By either file of a pair, or an archive.
std::unique_ptr<recording> open_sigmf(const std::string& path, const warning_sink& warn);

//! Keeps the origin's metadata, with its rate, frequencies and positions brought up to
//! date.
std::unique_ptr<recorder> make_sigmf_recorder(const recorder_settings& settings,
                                              const sample_format& format);

//! Whether the name ends in .sigmf, or in that and .gz, .zip or the like.
bool is_sigmf_archive(const std::string& path);

//! The name and the text of an archive's .sigmf-meta. Fails unless it has exactly one.
std::pair<std::string, std::string> archived_metadata(const std::string& path);

//! A plain tar's member is read in place, and any other from a temporary copy.
std::unique_ptr<input_file> open_archived(const std::string& path,
                                          const std::string& member);

// WAV, and the other formats of libsndfile.

//! libsndfile's code for an extension such as ".wav", with no encoding unless the
//! extension implies one; 0 if it is not that of a sound file.
int sound_format_of(const std::string& extension);

std::unique_ptr<recording> open_sound(const std::string& path, const warning_sink& warn);

//! Keeps the origin's encoding if the format has it, else takes the most exact.
std::unique_ptr<recorder> make_sound_recorder(const recorder_settings& settings,
                                              const warning_sink& warn);

} // namespace gr::gpudsp::io
