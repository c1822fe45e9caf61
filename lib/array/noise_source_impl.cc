// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/noise.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/noise_source.h>

namespace gr::gpudsp {

template <class T>
class noise_source_impl final : public runtime::operation_block<noise_source<T>, noise>
{
public:
    explicit noise_source_impl(std::unique_ptr<noise> op)
        : sync_block("gpudsp_noise_source", inputs_of(*op), outputs_of(*op)),
          noise_source_impl::operation_block(std::move(op))
    {
    }

    void set_type(analog::noise_type_t type) override
    {
        require(type == analog::GR_GAUSSIAN || type == analog::GR_UNIFORM,
                "type",
                static_cast<int>(type),
                "be GR_GAUSSIAN or GR_UNIFORM");
        this->d_op->is_gaussian = type == analog::GR_GAUSSIAN;
    }

    analog::noise_type_t type() const override
    {
        return this->d_op->is_gaussian ? analog::GR_GAUSSIAN : analog::GR_UNIFORM;
    }

    void set_amplitude(float ampl) override
    {
        this->d_op->amplitude = require_finite("ampl", ampl);
    }
    float amplitude() const override { return this->d_op->amplitude; }
};

template <class T>
auto noise_source<T>::make(analog::noise_type_t type,
                           float ampl,
                           std::int64_t seed,
                           const std::string& device) -> sptr
{
    auto block =
        runtime::make_block<noise_source_impl<T>, noise>(device, sizeof(T), seed);
    block->set_type(type);
    block->set_amplitude(ampl);
    return block;
}

template class noise_source<float>;
template class noise_source<gr_complex>;

} // namespace gr::gpudsp
