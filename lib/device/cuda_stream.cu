// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/cuda_stream.cuh"

namespace gr::gpudsp::dev {

cuda_stream::cuda_stream()
    : d_stream(nullptr, cudaStreamDestroy), d_mark(nullptr, cudaEventDestroy)
{
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    d_stream.reset(stream);

    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    d_mark.reset(event);
}

void cuda_stream::upload(void* to, const void* from, std::size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, cuda()),
          "copying to the GPU");
}

void cuda_stream::download(void* to, const void* from, std::size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cuda()),
          "copying from the GPU");
}

void cuda_stream::copy(void* to, const void* from, std::size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cuda()),
          "copying on the GPU");
}

void cuda_stream::zero(void* to, std::size_t bytes)
{
    check(cudaMemsetAsync(to, 0, bytes, cuda()), "clearing memory");
}

void cuda_stream::mark()
{
    check(cudaEventRecord(d_mark.get(), cuda()), "recording an event");
}

void cuda_stream::follow(stream& other)
{
    check(cudaStreamWaitEvent(cuda(), static_cast<cuda_stream&>(other).d_mark.get(), 0),
          "ordering two streams");
}

void cuda_stream::synchronize()
{
    check(cudaStreamSynchronize(cuda()), "waiting for the GPU");
}

} // namespace gr::gpudsp::dev
