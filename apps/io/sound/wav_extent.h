// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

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
    std::uint64_t first_byte = 0, bytes = 0, frame_bytes = 0;
    bool exceeds_header = false, is_big_endian = false;
    json auxi = json::object(); //!< What that chunk tells, as in a SigMF capture.

    //! Empty unless \p file is RIFF, RIFX or RF64. \p is_plain if it is not compressed.
    static wav_extent of(const input_file& file, bool is_plain);
};

} // namespace gr::gpudsp::io
