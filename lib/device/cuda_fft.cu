// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "device/cuda_fft.h"
#include "device/exit_gate.h"
#include <cufft.h>
#include <dlfcn.h>
#include <mutex>
#include <stdexcept>

namespace gr::gpudsp::dev {
namespace {

void* open_cufft()
{
    const std::string name = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
    for (const std::string& path : { name, GPUDSP_CUDA_LIBRARY_DIR "/" + name })
        if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))
            return handle;
    throw std::runtime_error(std::string("this needs CUDA's cuFFT library: ") +
                             dlerror());
}

struct cufft_library {
    void* const handle = open_cufft();

    template <class Function>
    Function* find(const char* name) const
    {
        if (void* function = dlsym(handle, name))
            return reinterpret_cast<Function*>(function);
        throw std::runtime_error(std::string("the cuFFT library has no ") + name);
    }

#define GPUDSP_CUFFT(member, name) \
    decltype(name)* const member = find<decltype(name)>(#name)
    GPUDSP_CUFFT(create, cufftCreate);
    GPUDSP_CUFFT(set_allocation, cufftSetAutoAllocation);
    GPUDSP_CUFFT(plan, cufftMakePlan1d);
    GPUDSP_CUFFT(set_work, cufftSetWorkArea);
    GPUDSP_CUFFT(set_stream, cufftSetStream);
    GPUDSP_CUFFT(execute, cufftExecC2C);
    GPUDSP_CUFFT(destroy, cufftDestroy);
#undef GPUDSP_CUFFT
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

cuda_fft::cuda_fft(device& gpu)
{
    gpu.activate();
    check_fft(cufft().create(&d_handle), "starting a plan");
}

cuda_fft::cuda_fft(device& gpu, int size, int batch, work memory) : cuda_fft(gpu)
{
    check_fft(cufft().set_allocation(d_handle, memory == work::own), "starting a plan");
    check_fft(cufft().plan(d_handle, size, CUFFT_C2C, batch, &d_work_bytes),
              "planning a transform");
    exit_gate::guard(exit_gate::library::cufft);
}

cuda_fft::~cuda_fft() { cufft().destroy(d_handle); }

void cuda_fft::work_in(void* memory)
{
    check_fft(cufft().set_work(d_handle, memory), "lending a plan its memory");
}

void cuda_fft::transform(const std::complex<float>* in,
                         std::complex<float>* out,
                         bool forward,
                         stream& stream) const
{
    // A complex transform leaves its input as it was, whatever its signature says.
    float2* from = const_cast<float2*>(as_float2(in));
    check_fft(cufft().set_stream(d_handle, native(stream)), "choosing a stream");
    check_fft(
        cufft().execute(
            d_handle, from, as_float2(out), forward ? CUFFT_FORWARD : CUFFT_INVERSE),
        "transforming");
}

} // namespace gr::gpudsp::dev
