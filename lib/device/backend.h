// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>

/*!
 * Evaluates \p on_cpu or \p on_cuda, whichever computes on \p device. A build without
 * CUDA only checks the second, so what it calls needs no definition there.
 */
#ifdef GPUDSP_HAVE_CUDA
#define GPUDSP_BACKEND(device, on_cpu, on_cuda) \
    ((device).code() == ::gr::gpudsp::dev::backend::cuda ? (on_cuda) : (on_cpu))
#else
#define GPUDSP_BACKEND(device, on_cpu, on_cuda) \
    (static_cast<void>(device), static_cast<void>(noexcept(on_cuda)), (on_cpu))
#endif

namespace gr::gpudsp {

//! Enqueues `run_on_cuda(job, stream)` or `run_on_cpu(job)`, whichever suits the stream.
template <class Job>
void run_job(const Job& job, dev::stream& stream)
{
#ifdef GPUDSP_HAVE_CUDA
    if (stream.cuda())
        return run_on_cuda(job, stream);
#endif
    stream.call([job] { run_on_cpu(job); });
}

} // namespace gr::gpudsp
