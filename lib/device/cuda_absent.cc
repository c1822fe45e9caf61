// SPDX-License-Identifier: GPL-3.0-or-later

// Stands in for cuda_device.cu in a build without CUDA.

#include "device/cuda_device.h"
#include <stdexcept>

namespace gr::gpudsp::dev {

static const char* const no_cuda =
    "this build of gr-gpudsp has no CUDA back end; rebuild it with nvcc on PATH";

device& cuda_device(int /*index*/) { throw std::runtime_error(no_cuda); }

int count_gpus() { throw std::runtime_error(no_cuda); }

void describe_cuda(system_info& info) { info.problem = no_cuda; }

} // namespace gr::gpudsp::dev
