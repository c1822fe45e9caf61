// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Sample files of every kind, written from a stream of floats.

#include "io/recording.h"

namespace gr::gpudsp::io {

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
