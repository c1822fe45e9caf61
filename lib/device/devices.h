// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/system_info.h>

namespace gr::gpudsp::dev {

//! The host. Its streams run each task as soon as it is enqueued.
device& cpu_device();

//! GPU \p index. Throws if it cannot be used, saying what is missing.
device& cuda_device(int index);

//! Throws, saying what is missing, rather than return 0.
int count_gpus();

//! Fills in what concerns CUDA.
void describe_cuda(system_info& info);

} // namespace gr::gpudsp::dev
