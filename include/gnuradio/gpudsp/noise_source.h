// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/analog/noise_type.h>
#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief White noise, scaled as the stock source's.
 *
 * One seed, 0 included, gives one stream on one kind of device.
 */
template <class T>
class GPUDSP_API noise_source : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<noise_source>;

    //! \p type is GR_GAUSSIAN or GR_UNIFORM.
    static sptr make(analog::noise_type_t type,
                     float ampl,
                     std::int64_t seed = 0,
                     const std::string& device = "auto");

    virtual void set_type(analog::noise_type_t type) = 0;
    virtual analog::noise_type_t type() const = 0;
    virtual void set_amplitude(float ampl) = 0;
    virtual float amplitude() const = 0;
};

using noise_source_f = noise_source<float>;
using noise_source_c = noise_source<gr_complex>;

} // namespace gr::gpudsp
