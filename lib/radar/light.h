// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

namespace gr::gpudsp {

constexpr double speed_of_light = 299'792'458; // In metres per second.

} // namespace gr::gpudsp
