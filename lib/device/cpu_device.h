// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>

namespace gr::gpudsp::dev {

//! The host. Its streams run each task as soon as it is enqueued.
device& cpu_device();

} // namespace gr::gpudsp::dev
