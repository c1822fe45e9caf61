// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "board.h"

namespace b210 {

/*!
 * What a channel's antenna gets: the script's recording, tones, noise and echoes.
 *
 * The stream began at tick \p start, and the result begins \p position samples later.
 */
std::vector<sample> listen(const board& radio,
                           std::size_t channel,
                           std::int64_t start,
                           std::int64_t position,
                           std::int64_t count);

} // namespace b210
