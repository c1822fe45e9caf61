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
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, handle()),
          "copying to the GPU");
}

void cuda_stream::download(void* to, const void* from, std::size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, handle()),
          "copying from the GPU");
}

void cuda_stream::copy(void* to, const void* from, std::size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, handle()),
          "copying on the GPU");
}

void cuda_stream::zero(void* to, std::size_t bytes)
{
    check(cudaMemsetAsync(to, 0, bytes, handle()), "clearing memory");
}

void cuda_stream::mark()
{
    check(cudaEventRecord(d_mark.get(), handle()), "recording an event");
}

void cuda_stream::follow(stream& other)
{
    check(cudaStreamWaitEvent(handle(), static_cast<cuda_stream&>(other).d_mark.get(), 0),
          "ordering two streams");
}

void cuda_stream::synchronize()
{
    check(cudaStreamSynchronize(handle()), "waiting for the GPU");
}

cudaStream_t native(stream& stream) { return static_cast<cuda_stream&>(stream).handle(); }

} // namespace gr::gpudsp::dev
