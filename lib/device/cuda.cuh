// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What CUDA operations need from the device layer.

#include "integers.h"
#include <gnuradio/gpudsp/device.h>
#include <cuda_runtime.h>
#include <cstddef>
#include <vector>

namespace gr::gpudsp::dev {

//! Throws "CUDA failed while DOING: cause" unless \p status is success.
void check(cudaError_t status, const char* doing);

// The driver loads a source file's kernels when one is first used, and from PTX that
// takes longer than a radio can wait. So each file lists one, which a new GPU loads.
inline std::vector<void (*)()> probes;
static __global__ void probe() {}
[[maybe_unused]] static const auto listed_probe = probes.emplace_back(probe);

struct gpu_limits {
    int multiprocessors;
    std::size_t shared_memory; //!< The most that one block may ask for, in bytes.
    std::size_t l2_cache;      //!< In bytes.
};

gpu_limits limits(device& gpu);

/*!
 * Lets \p kernel use all the shared memory of the active GPU, past the default 48 KiB.
 * The setting belongs to the kernel, not to one user of it, hence no size.
 */
template <class Kernel>
void allow_all_shared_memory(device& gpu, Kernel* kernel)
{
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    const auto bytes = limits(gpu).shared_memory - attributes.sharedSizeBytes;
    check(cudaFuncSetAttribute(kernel,
                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(bytes)),
          "reserving shared memory");
}

struct launch_shape {
    dim3 grid;
    dim3 block;
    std::size_t shared_memory = 0;
};

//! Blocks of \p threads, enough for \p count items at \p each per block.
inline launch_shape cover(std::size_t count, std::size_t each, unsigned threads)
{
    return { static_cast<unsigned>(divide_up(count, each)), threads };
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...),
            const launch_shape& shape,
            stream& stream,
            const Arguments&... arguments)
{
    kernel<<<shape.grid, shape.block, shape.shared_memory, stream.cuda()>>>(arguments...);
    check(cudaGetLastError(), "launching a kernel");
}

} // namespace gr::gpudsp::dev
