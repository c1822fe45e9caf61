// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/elementwise.h"
#include "runtime/setting.h"
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/interleaved_short_to_complex.h>
#include <gnuradio/gpudsp/multiply_const.h>
#include <atomic>

namespace gr::gpudsp {
namespace {

class widen_impl final : public interleaved_short_to_complex
{
public:
    widen_impl(bool vector_input,
               bool swap,
               float scale_factor,
               const std::string& device)
        : interleaved_short_to_complex("gpudsp_interleaved_short_to_complex",
                                       stream_format::decimating(vector_input ? 4 : 2,
                                                                 sizeof(gr_complex),
                                                                 vector_input ? 1 : 2),
                                       device),
          d_swaps(swap)
    {
        set_scale_factor(scale_factor);
    }

    void set_swap(bool swap) override { d_swaps = swap; }
    void set_scale_factor(float scale_factor) override
    {
        require(std::isnormal(scale_factor),
                "scale_factor",
                scale_factor,
                "be finite and not zero");
        d_gain = 1 / scale_factor;
    }

    void enqueue(const chunk& chunk) override
    {
        run_job(widen_job{ chunk.input<std::int16_t>(),
                           chunk.output<gr_complex>(),
                           output_size(chunk.items),
                           d_gain,
                           d_swaps },
                chunk.stream);
    }

private:
    std::atomic<bool> d_swaps;
    std::atomic<float> d_gain{ 1 };
};

class power_impl final : public complex_to_mag_squared
{
public:
    power_impl(int vlen, const std::string& device)
        : complex_to_mag_squared("gpudsp_complex_to_mag_squared",
                                 stream_format::sync(item_bytes<gr_complex>("vlen", vlen),
                                                     vlen * sizeof(float)),
                                 device),
          d_vlen(vlen)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        run_job(power_job{ chunk.input<gr_complex>(),
                           chunk.output<float>(),
                           chunk.items * d_vlen },
                chunk.stream);
    }

private:
    const std::size_t d_vlen;
};

template <class T>
class scale_impl final : public multiply_const<T>
{
public:
    scale_impl(T k, int vlen, const std::string& device)
        : multiply_const<T>("gpudsp_multiply_const",
                            stream_format::sync(item_bytes<T>("vlen", vlen)),
                            device),
          d_vlen(vlen)
    {
        set_k(k);
    }

    T k() const override { return d_k.get(); }
    void set_k(T k) override
    {
        require_finite("k", std::real(k));
        require_finite("k's imaginary part", std::imag(k));
        d_k.set(k);
    }

    void enqueue(const chunk& chunk) override
    {
        run_job(
            scale_job<T>{
                chunk.input<T>(), chunk.output<T>(), chunk.items * d_vlen, k() },
            chunk.stream);
    }

private:
    const std::size_t d_vlen;
    runtime::setting<T> d_k;
};

//! Complex items are added as pairs of floats.
template <class T>
class sum_impl final : public add_blk<T>
{
public:
    sum_impl(const stream_format& format, const std::string& device)
        : add_blk<T>("gpudsp_add", format, device)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        const std::vector<std::size_t>& inputs = this->format().inputs;
        sum_job job{
            {}, 0, chunk.output<float>(), chunk.items * inputs[0] / sizeof(float)
        };
        for (std::size_t port = 0; port < inputs.size(); ++port) {
            job.in[job.inputs++] = chunk.input<float>(port);
            if (job.inputs == sum_job::max_inputs || port + 1 == inputs.size()) {
                run_job(job, chunk.stream);
                job.in[0] = job.out;
                job.inputs = 1;
            }
        }
    }
};

} // namespace

auto interleaved_short_to_complex::make(bool vector_input,
                                        bool swap,
                                        float scale_factor,
                                        const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<widen_impl>(
        vector_input, swap, scale_factor, device);
}

auto complex_to_mag_squared::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<power_impl>(vlen, device);
}

template <class T>
auto multiply_const<T>::make(T k, int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<scale_impl<T>>(k, vlen, device);
}

template <class T>
auto add_blk<T>::make(int vlen, const std::string& device) -> sptr
{
    auto format = stream_format::sync(item_bytes<T>("vlen", vlen));
    format.any_inputs = true;
    return gnuradio::make_block_sptr<sum_impl<T>>(format, device);
}

template class multiply_const<float>;
template class multiply_const<gr_complex>;
template class add_blk<float>;
template class add_blk<gr_complex>;

} // namespace gr::gpudsp
