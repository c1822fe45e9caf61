// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "device/cuda_library.cuh"
#include "device/exit_gate.h"
#include "fft/cufft_plan.h"
#include <cufft.h>

namespace gr::gpudsp {
namespace {

struct cufft_library : dev::cuda_library {
    cufft_library() : cuda_library("cuFFT", "cufft", CUFFT_VER_MAJOR) {}

    GPUDSP_IMPORT(create, cufftCreate);
    GPUDSP_IMPORT(set_allocation, cufftSetAutoAllocation);
    GPUDSP_IMPORT(plan, cufftMakePlanMany);
    GPUDSP_IMPORT(set_work, cufftSetWorkArea);
    GPUDSP_IMPORT(set_stream, cufftSetStream);
    GPUDSP_IMPORT(execute, cufftExecC2C);
    GPUDSP_IMPORT(destroy, cufftDestroy);
};

const cufft_library& cufft()
{
    static const cufft_library library;
    return library;
}

void check_fft(cufftResult status, const char* doing)
{
    if (status != CUFFT_SUCCESS)
        throw std::runtime_error(std::string("cuFFT failed while ") + doing + ": " +
                                 (status == CUFFT_ALLOC_FAILED
                                      ? "the GPU is out of memory"
                                      : "status " + std::to_string(status)));
}

} // namespace

cufft_plan::cufft_plan(dev::device& gpu)
{
    gpu.activate();
    check_fft(cufft().create(&d_handle), "starting a plan");
}

cufft_plan::cufft_plan(dev::device& gpu, int size, int batch, work memory, int hop)
    : cufft_plan(gpu)
{
    check_fft(cufft().set_allocation(d_handle, memory == work::own), "starting a plan");
    hop = hop == 0 ? size : hop;
    int* const embed = hop == size ? nullptr : &size;
    const cufftResult status = cufft().plan(d_handle,
                                            1,
                                            &size,
                                            embed,
                                            1,
                                            hop,
                                            embed,
                                            1,
                                            size,
                                            CUFFT_C2C,
                                            batch,
                                            &d_work_bytes);
    check_fft(status, "planning a transform");
    dev::exit_gate::guard(dev::exit_gate::library::cufft);
}

cufft_plan::~cufft_plan() { cufft().destroy(d_handle); }

void cufft_plan::work_in(void* memory)
{
    check_fft(cufft().set_work(d_handle, memory), "lending a plan its memory");
}

void cufft_plan::transform(const iq* in, iq* out, bool forward, dev::stream& stream) const
{
    // A complex transform leaves its input as it was, whatever its signature says.
    float2* from = const_cast<float2*>(dev::as_float2(in));
    check_fft(cufft().set_stream(d_handle, stream.cuda()), "choosing a stream");
    const int sign = forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    check_fft(cufft().execute(d_handle, from, dev::as_float2(out), sign), "transforming");
}

} // namespace gr::gpudsp
