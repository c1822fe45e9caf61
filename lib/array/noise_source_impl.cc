// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/noise.h"
#include "device/for_each.h"
#include <gnuradio/gpudsp/noise_source.h>
#include <atomic>

namespace gr::gpudsp {

template <class T>
class noise_source_impl final : public noise_source<T>
{
public:
    noise_source_impl(analog::noise_type_t type,
                      float ampl,
                      std::int64_t seed,
                      const std::string& device)
        : noise_source<T>("gpudsp_noise_source", { {}, { sizeof(T) } }, device),
          d_seed(seed)
    {
        set_type(type);
        set_amplitude(ampl);
    }

    void set_type(analog::noise_type_t type) override
    {
        require(type == analog::GR_GAUSSIAN || type == analog::GR_UNIFORM,
                "type",
                static_cast<int>(type),
                "be GR_GAUSSIAN or GR_UNIFORM");
        d_is_gaussian = type == analog::GR_GAUSSIAN;
    }

    analog::noise_type_t type() const override
    {
        return d_is_gaussian ? analog::GR_GAUSSIAN : analog::GR_UNIFORM;
    }

    void set_amplitude(float ampl) override
    {
        d_amplitude = require_finite("ampl", ampl);
    }
    float amplitude() const override { return d_amplitude; }

    void enqueue(const chunk& chunk) override
    {
        // The two parts of a complex item share its power.
        constexpr std::uint64_t parts = sizeof(T) == sizeof(float) ? 1 : 2;
        const std::uint64_t count = chunk.items * parts;
        const auto gain = static_cast<float>(d_amplitude / std::sqrt(parts));
        const noise_draw draw{ chunk.output<float>(), d_next, count, d_seed, gain,
                               d_is_gaussian };
        for_each(draw, 1, divide_up(d_next % 4 + count, 4), chunk.stream);
        d_next += count;
    }

private:
    const std::uint64_t d_seed;
    std::uint64_t d_next = 0;
    std::atomic<float> d_amplitude{ 1 };
    std::atomic<bool> d_is_gaussian{ true };
};

template <class T>
auto noise_source<T>::make(analog::noise_type_t type,
                           float ampl,
                           std::int64_t seed,
                           const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<noise_source_impl<T>>(type, ampl, seed, device);
}

template class noise_source<float>;
template class noise_source<gr_complex>;

} // namespace gr::gpudsp
