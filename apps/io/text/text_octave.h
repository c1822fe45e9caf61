// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "io/input_file.h"

namespace gr::gpudsp::io {

/*!
 * If \p text is what Octave's `save` writes, leaves only its numbers, on their lines and
 * in the usual notation. Refuses several variables, and one that is not stored by rows.
 */
void simplify_octave_text(std::string& text, const input_file& file);

} // namespace gr::gpudsp::io
