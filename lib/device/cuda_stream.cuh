// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/cuda.cuh"

namespace gr::gpudsp::dev {

//! A stream of the active GPU, which does not synchronise with the default stream.
class cuda_stream final : public stream
{
public:
    cuda_stream();

    void upload(void* to, const void* from, std::size_t bytes) override;
    void download(void* to, const void* from, std::size_t bytes) override;
    void copy(void* to, const void* from, std::size_t bytes) override;
    void zero(void* to, std::size_t bytes) override;
    void mark() override;
    void follow(stream& other) override;
    void synchronize() override;

    cudaStream_t cuda() const override { return d_stream.get(); }

private:
    std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> d_stream;
    std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)> d_mark;
};

} // namespace gr::gpudsp::dev
