// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Operations in which an output depends on the same element of each input alone.

#include "runtime/setting.h"
#include "runtime/stream_operation.h"
#include <array>
#include <atomic>
#include <complex>

namespace gr::gpudsp {

struct widen_job {
    const std::int16_t* in;
    std::complex<float>* out;
    std::size_t count;
    float gain;
    bool swaps;
};

struct power_job {
    const std::complex<float>* in;
    float* out;
    std::size_t count;
};

template <class T>
struct scale_job {
    const T* in;
    T* out;
    std::size_t count;
    T factor;
};

struct sum_job {
    static constexpr int max_inputs = 8;
    std::array<const float*, max_inputs> in; //!< The first may be `out`.
    int inputs;
    float* out;
    std::size_t count;
};

void run_on_cpu(const widen_job& job);
void run_on_cpu(const power_job& job);
void run_on_cpu(const scale_job<float>& job);
void run_on_cpu(const scale_job<std::complex<float>>& job);
void run_on_cpu(const sum_job& job);

void run_on_cuda(const widen_job& job, dev::stream& stream);
void run_on_cuda(const power_job& job, dev::stream& stream);
void run_on_cuda(const scale_job<float>& job, dev::stream& stream);
void run_on_cuda(const scale_job<std::complex<float>>& job, dev::stream& stream);
void run_on_cuda(const sum_job& job, dev::stream& stream);

class widen_operation final : public runtime::stream_operation
{
public:
    widen_operation(dev::device& device, bool vector_input, bool swap, float scale_factor)
        : stream_operation(device,
                           runtime::stream_format::decimating(vector_input ? 4 : 2,
                                                              sizeof(std::complex<float>),
                                                              vector_input ? 1 : 2)),
          d_swaps(swap)
    {
        set_scale_factor(scale_factor);
    }

    void set_swap(bool swap) { d_swaps = swap; }
    void set_scale_factor(float scale_factor)
    {
        require(std::isnormal(scale_factor),
                "scale_factor",
                scale_factor,
                "be finite and not zero");
        d_gain = 1 / scale_factor;
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        run(widen_job{ chunk.input<std::int16_t>(),
                       chunk.output<std::complex<float>>(),
                       output_size(chunk.items),
                       d_gain,
                       d_swaps },
            chunk.stream);
    }

private:
    std::atomic<bool> d_swaps;
    std::atomic<float> d_gain{ 1 };
};

class power_operation final : public runtime::stream_operation
{
public:
    power_operation(dev::device& device, int vlen)
        : stream_operation(device,
                           { { runtime::item_bytes<std::complex<float>>("vlen", vlen) },
                             { vlen * sizeof(float) } }),
          d_vlen(vlen)
    {
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        run(power_job{ chunk.input<std::complex<float>>(),
                       chunk.output<float>(),
                       chunk.items * d_vlen },
            chunk.stream);
    }

private:
    const std::size_t d_vlen;
};

template <class T>
class scale_operation final : public runtime::stream_operation
{
public:
    scale_operation(dev::device& device, T factor, int vlen)
        : stream_operation(
              device, runtime::stream_format::sync(runtime::item_bytes<T>("vlen", vlen))),
          d_vlen(vlen)
    {
        set_factor(factor);
    }

    T factor() const { return d_factor.get(); }
    void set_factor(T factor)
    {
        require_finite("k", std::real(factor));
        require_finite("k's imaginary part", std::imag(factor));
        d_factor.set(factor);
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        run(
            scale_job<T>{
                chunk.input<T>(), chunk.output<T>(), chunk.items * d_vlen, factor() },
            chunk.stream);
    }

private:
    const std::size_t d_vlen;
    runtime::setting<T> d_factor;
};

//! Complex items are added as pairs of floats.
class sum_operation final : public runtime::stream_operation
{
public:
    sum_operation(dev::device& device, std::size_t item_bytes)
        : stream_operation(device, format_of(item_bytes))
    {
    }

    //! While no chunk is in flight.
    void set_inputs(std::size_t count) { d_inputs = count; }

    void enqueue(const runtime::chunk& chunk) override
    {
        const std::size_t floats = chunk.items * format().inputs[0] / sizeof(float);
        sum_job job{ {}, 0, chunk.output<float>(), floats };
        for (std::size_t port = 0; port < d_inputs; ++port) {
            job.in[job.inputs++] = chunk.input<float>(port);
            if (job.inputs == sum_job::max_inputs || port + 1 == d_inputs) {
                run(job, chunk.stream);
                job.in[0] = job.out;
                job.inputs = 1;
            }
        }
    }

private:
    static runtime::stream_format format_of(std::size_t item_bytes)
    {
        auto format = runtime::stream_format::sync(item_bytes);
        format.any_inputs = true;
        return format;
    }

    std::size_t d_inputs = 1;
};

} // namespace gr::gpudsp
