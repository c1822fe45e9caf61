// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/device.h"
#include <string>

namespace gr::gpudsp::dev {

/*!
 * The device for a user's `device` argument.
 *
 * Throws std::invalid_argument for a name that is none, and std::runtime_error for a
 * GPU that cannot be used. "test" and "test:N" are names only while the preference
 * `[gpudsp] test_devices` is on.
 */
device& select(const std::string& name);

} // namespace gr::gpudsp::dev
