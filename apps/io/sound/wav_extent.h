// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"
#include "io/recording.h"

namespace gr::gpudsp::io {

/*!
 * Where a WAV file's samples really lie.
 *
 * A recorder writes their length last, so one that was stopped leaves 0, a guess or an
 * earlier length. Past 4 GiB, a recorder that does not know RF64 leaves the length's
 * lower 32 bits.
 */
struct wav_extent {
    std::uint64_t first_byte, bytes;
    bool exceeds_header;
    unsigned frame_bytes;
    bool is_big_endian;
    json auxi = json::object(); //!< What that chunk tells, as in a SigMF capture.

    //! Nothing unless \p file is RIFF, RIFX or RF64 and has a data chunk.
    static std::optional<wav_extent> of(input_file& file, const warning_sink& warn);
};

} // namespace gr::gpudsp::io
