// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/elementwise.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/add_blk.h>
#include <gnuradio/gpudsp/complex_to_mag_squared.h>
#include <gnuradio/gpudsp/interleaved_short_to_complex.h>
#include <gnuradio/gpudsp/multiply_const.h>

namespace gr::gpudsp {
namespace {

using runtime::operation_block;

class widen_impl final
    : public operation_block<interleaved_short_to_complex, widen_operation>
{
public:
    explicit widen_impl(std::unique_ptr<widen_operation> op)
        : sync_decimator("gpudsp_interleaved_short_to_complex",
                         inputs_of(*op),
                         outputs_of(*op),
                         op->format().decimation),
          operation_block(std::move(op))
    {
    }

    void set_swap(bool swap) override { d_op->set_swap(swap); }
    void set_scale_factor(float factor) override { d_op->set_scale_factor(factor); }
};

class power_impl final : public operation_block<complex_to_mag_squared, power_operation>
{
public:
    explicit power_impl(std::unique_ptr<power_operation> op)
        : sync_block("gpudsp_complex_to_mag_squared", inputs_of(*op), outputs_of(*op)),
          operation_block(std::move(op))
    {
    }
};

template <class T>
class scale_impl final : public operation_block<multiply_const<T>, scale_operation<T>>
{
public:
    explicit scale_impl(std::unique_ptr<scale_operation<T>> op)
        : sync_block("gpudsp_multiply_const", inputs_of(*op), outputs_of(*op)),
          scale_impl::operation_block(std::move(op))
    {
    }

    T k() const override { return this->d_op->factor(); }
    void set_k(T k) override { this->d_op->set_factor(k); }
};

template <class T>
class sum_impl final : public operation_block<add_blk<T>, sum_operation>
{
public:
    explicit sum_impl(std::unique_ptr<sum_operation> op)
        : sync_block("gpudsp_add", inputs_of(*op), outputs_of(*op)),
          sum_impl::operation_block(std::move(op))
    {
    }

private:
    void restart(bool /*resumes*/) override
    {
        this->d_op->set_inputs(this->format().inputs.size());
    }
};

} // namespace

auto interleaved_short_to_complex::make(bool vector_input,
                                        bool swap,
                                        float scale_factor,
                                        const std::string& device) -> sptr
{
    return runtime::make_block<widen_impl, widen_operation>(
        device, vector_input, swap, scale_factor);
}

auto complex_to_mag_squared::make(int vlen, const std::string& device) -> sptr
{
    return runtime::make_block<power_impl, power_operation>(device, vlen);
}

template <class T>
auto multiply_const<T>::make(T k, int vlen, const std::string& device) -> sptr
{
    return runtime::make_block<scale_impl<T>, scale_operation<T>>(device, k, vlen);
}

template <class T>
auto add_blk<T>::make(int vlen, const std::string& device) -> sptr
{
    return runtime::make_block<sum_impl<T>, sum_operation>(
        device, runtime::item_bytes<T>("vlen", vlen));
}

template class multiply_const<float>;
template class multiply_const<gr_complex>;
template class add_blk<float>;
template class add_blk<gr_complex>;

} // namespace gr::gpudsp
