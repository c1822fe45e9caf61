// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda.cuh"
#include "radar/row_cutting.h"

namespace gr::gpudsp {

void run_on_cuda(const row_cutting_job& job, dev::stream& stream)
{
    constexpr std::size_t bytes = sizeof(std::complex<float>);
    if (job.period == job.samples || job.rows == 1)
        return stream.copy(job.out, job.in, job.rows * job.samples * bytes);
    dev::check(cudaMemcpy2DAsync(job.out,
                                 job.samples * bytes,
                                 job.in,
                                 job.period * bytes,
                                 job.samples * bytes,
                                 job.rows,
                                 cudaMemcpyDeviceToDevice,
                                 stream.cuda()),
               "cutting rows");
}

} // namespace gr::gpudsp
