// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/elementwise.h"
#include "filter/delay_line.h"
#include "runtime/handover.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/complex_to_arg.h>
#include <gnuradio/gpudsp/complex_to_mag.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/complex_to_real.h>
#include <gnuradio/gpudsp/float_to_complex.h>
#include <gnuradio/gpudsp/interleaved_short_to_complex.h>
#include <gnuradio/gpudsp/multiply.h>
#include <gnuradio/gpudsp/multiply_conjugate_cc.h>
#include <gnuradio/gpudsp/multiply_const.h>
#include <gnuradio/gpudsp/nlog10_ff.h>
#include <gnuradio/gpudsp/quadrature_demod_cf.h>
#include <gnuradio/gpudsp/stream_to_vector.h>
#include <gnuradio/gpudsp/vector_to_stream.h>
#include <volk/volk.h>
#include <array>
#include <atomic>

namespace gr::gpudsp {
namespace {

constexpr std::size_t segment = 4096; // Floats that stay in the L1 cache between passes.

template <class Formula>
GPUDSP_VECTORIZE void map(const map_job<Formula> job)
{
    for (std::size_t i = 0; i < job.count; ++i)
        job.out[i] = job(i);
}

// The compiler vectorizes neither sqrt() nor log2(), as they may set errno.

void map(const map_job<formula::magnitude>& job)
{
    volk_32fc_magnitude_32f(
        job.out, reinterpret_cast<const lv_32fc_t*>(job.a), job.count);
}

GPUDSP_VECTORIZE void map(const map_job<formula::logarithm> job)
{
    for (std::size_t first = 0; first < job.count; first += segment) {
        const std::size_t count = std::min(segment, job.count - first);
        float* out = job.out + first;
        for (std::size_t i = 0; i < count; ++i)
            out[i] = std::max(job.a[first + i], FLT_MIN);
        volk_32f_log2_32f(out, out, count);
        for (std::size_t i = 0; i < count; ++i)
            out[i] = job.formula.per_octave * out[i] + job.formula.offset;
    }
}

void map(const map_job<formula::widen>& job)
{
    volk_16i_s32f_convert_32f(
        &job.out->re, &job.a->first, 1 / job.formula.gain, 2 * job.count);
    for (std::size_t i = 0; job.formula.swaps && i < job.count; ++i)
        std::swap(job.out[i].re, job.out[i].im);
}

} // namespace

template <class Formula>
void run_on_cpu(const map_job<Formula>& job)
{
    map(job);
}

namespace {

template <class F>
void run_formula(const F& formula, const chunk& chunk, std::size_t count)
{
    const auto* first = chunk.input<typename F::input>();
    const auto* last = chunk.input<typename F::input>(F::inputs - 1);
    auto* out = chunk.output<typename F::output>();
    run_job(map_job<F>{ formula, first, last, out, count }, chunk.stream);
}

//! A block that applies a formula to each element of vectors of `vlen`.
template <class Interface, class Formula>
class map_impl : public Interface
{
public:
    map_impl(const char* name,
             int vlen,
             const std::string& device,
             const Formula& formula = {},
             bool any_inputs = false)
        : Interface(name, format_of(vlen, any_inputs), device),
          d_vlen(vlen),
          d_formula(formula)
    {
    }

    void enqueue(const chunk& chunk) override { apply(d_formula, chunk); }

protected:
    template <class F>
    void apply(const F& formula, const chunk& chunk) const
    {
        run_formula(formula, chunk, chunk.items * d_vlen);
    }

private:
    static stream_format format_of(int vlen, bool any_inputs)
    {
        stream_format format;
        format.inputs.assign(any_inputs ? 1 : Formula::inputs,
                             item_bytes<typename Formula::input>("vlen", vlen));
        format.outputs = { item_bytes<typename Formula::output>("vlen", vlen) };
        format.any_inputs = any_inputs;
        return format;
    }

    const std::size_t d_vlen;
    const Formula d_formula;
};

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
        run_formula(
            formula::widen{ {}, d_gain, d_swaps }, chunk, output_size(chunk.items));
    }

private:
    std::atomic<bool> d_swaps;
    std::atomic<float> d_gain{ 1 };
};

template <class T>
class scale_impl final : public map_impl<multiply_const<T>, formula::scale<element<T>>>
{
public:
    scale_impl(T k, int vlen, const std::string& device)
        : scale_impl::map_impl("gpudsp_multiply_const", vlen, device)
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
        const T factor = k();
        if constexpr (std::is_same_v<T, float>)
            this->apply(formula::scale<float>{ {}, factor }, chunk);
        else
            this->apply(formula::scale<iq>{ {}, { factor.real(), factor.imag() } },
                        chunk);
    }

private:
    runtime::setting<T> d_k;
};

//! Combines any number of inputs, two at a time.
template <class Interface, class Formula>
class fold_impl final : public map_impl<Interface, Formula>
{
public:
    fold_impl(const char* name, int vlen, const std::string& device)
        : fold_impl::map_impl(name, vlen, device, {}, true)
    {
    }

    void enqueue(const chunk& all) override
    {
        const std::vector<std::size_t>& inputs = this->format().inputs;
        if (inputs.size() == 1)
            all.stream.copy(all.out[0], all.in[0], all.items * inputs[0]);
        for (std::size_t port = 1; port < inputs.size(); ++port) {
            const std::array<const void*, 2> pair{ port == 1 ? all.in[0] : all.out[0],
                                                   all.in[port] };
            this->apply(Formula{}, { all.stream, pair.data(), all.out, all.items, 0 });
        }
    }
};

class join_impl final : public map_impl<float_to_complex, formula::from_parts>
{
public:
    join_impl(int vlen, const std::string& device)
        : map_impl("gpudsp_float_to_complex", vlen, device, {}, true)
    {
        set_input_signature(
            io_signature::make(1, 2, static_cast<int>(format().inputs[0])));
    }

    void enqueue(const chunk& chunk) override
    {
        if (format().inputs.size() == 1)
            apply(formula::from_real{}, chunk);
        else
            apply(formula::from_parts{}, chunk);
    }
};

class demodulator_impl final : public quadrature_demod_cf
{
public:
    demodulator_impl(float gain, const std::string& device)
        : quadrature_demod_cf("gpudsp_quadrature_demod_cf", format_of(), device),
          d_last(compute_device(), sizeof(gr_complex))
    {
        set_gain(gain);
    }

    float gain() const override { return d_gain; }
    void set_gain(float gain) override
    {
        d_gain = static_cast<float>(require_finite("gain", gain));
    }

    void enqueue(const chunk& chunk) override
    {
        using job = map_job<formula::phase_step>;
        const formula::phase_step step{ {}, d_gain };
        const auto* in = chunk.input<iq>();
        auto* out = chunk.output<float>();
        if (chunk.history > 0)
            return run_job(job{ step, in, in - 1, out, chunk.items }, chunk.stream);

        const auto* last = reinterpret_cast<const iq*>(d_last.data());
        run_job(job{ step, in, last, out, 1 }, chunk.stream);
        if (chunk.items > 1)
            run_job(job{ step, in + 1, in, out + 1, chunk.items - 1 }, chunk.stream);
        d_last.append(chunk.stream, in, chunk.items * sizeof(*in));
    }

private:
    static stream_format format_of()
    {
        auto format = stream_format::sync(sizeof(gr_complex), sizeof(float));
        format.history = format.memory = 1;
        return format;
    }

    void begin_stream(bool /*resumed*/) override { d_last.clear(); }

    std::atomic<float> d_gain{ 1 };
    delay_line d_last; //!< For buffers that keep no history.
};

//! Copies the bytes, and lets the format regroup them.
template <class Interface>
class regroup_impl final : public Interface
{
public:
    regroup_impl(const char* name, const stream_format& format, const std::string& device)
        : Interface(name, format, device)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        chunk.stream.copy(
            chunk.out[0], chunk.in[0], chunk.items * this->format().inputs[0]);
    }
};

std::size_t vector_bytes(int itemsize, int nitems_per_block)
{
    const std::size_t bytes = item_bytes<char>("itemsize", itemsize) *
                              item_bytes<char>("nitems_per_block", nitems_per_block);
    return require_range("itemsize times nitems_per_block", bytes, 1, 1 << 30);
}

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
    return gnuradio::make_block_sptr<map_impl<complex_to_mag_squared, formula::power>>(
        "gpudsp_complex_to_mag_squared", vlen, device);
}

auto complex_to_mag::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<map_impl<complex_to_mag, formula::magnitude>>(
        "gpudsp_complex_to_mag", vlen, device);
}

auto complex_to_real::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<map_impl<complex_to_real, formula::real_part>>(
        "gpudsp_complex_to_real", vlen, device);
}

auto complex_to_arg::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<map_impl<complex_to_arg, formula::angle>>(
        "gpudsp_complex_to_arg", vlen, device);
}

auto multiply_conjugate_cc::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<
        map_impl<multiply_conjugate_cc, formula::conjugate_product>>(
        "gpudsp_multiply_conjugate_cc", vlen, device);
}

auto float_to_complex::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<join_impl>(vlen, device);
}

auto nlog10_ff::make(float n, int vlen, float k, const std::string& device) -> sptr
{
    require_finite("n", n);
    require_finite("k", k);
    return gnuradio::make_block_sptr<map_impl<nlog10_ff, formula::logarithm>>(
        "gpudsp_nlog10_ff",
        vlen,
        device,
        formula::logarithm{ {}, n * std::log10(2.0F), k });
}

auto quadrature_demod_cf::make(float gain, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<demodulator_impl>(gain, device);
}

auto stream_to_vector::make(int itemsize, int nitems_per_block, const std::string& device)
    -> sptr
{
    const auto format = stream_format::decimating(
        itemsize, vector_bytes(itemsize, nitems_per_block), nitems_per_block);
    return gnuradio::make_block_sptr<regroup_impl<stream_to_vector>>(
        "gpudsp_stream_to_vector", format, device);
}

auto vector_to_stream::make(int itemsize, int nitems_per_block, const std::string& device)
    -> sptr
{
    auto format = stream_format::sync(vector_bytes(itemsize, nitems_per_block), itemsize);
    format.interpolation = nitems_per_block;
    return gnuradio::make_block_sptr<regroup_impl<vector_to_stream>>(
        "gpudsp_vector_to_stream", format, device);
}

template <class T>
auto multiply<T>::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<fold_impl<multiply, formula::product<element<T>>>>(
        "gpudsp_multiply", vlen, device);
}

template <class T>
auto multiply_const<T>::make(T k, int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<scale_impl<T>>(k, vlen, device);
}

template <class T>
auto add_blk<T>::make(int vlen, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<fold_impl<add_blk, formula::sum<element<T>>>>(
        "gpudsp_add", vlen, device);
}

template class multiply<float>;
template class multiply<gr_complex>;
template class multiply_const<float>;
template class multiply_const<gr_complex>;
template class add_blk<float>;
template class add_blk<gr_complex>;

} // namespace gr::gpudsp
