// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_engine.h"

namespace gr::gpudsp {

std::vector<std::complex<float>> fir_design::polyphase_taps(std::size_t padded,
                                                            float gain) const
{
    const auto decimation = static_cast<std::size_t>(shape.decimation);
    std::vector<std::complex<float>> result(shape.branches * decimation * padded);
    auto tap = taps.begin();
    for (int branch = 0; branch < shape.branches; ++branch) {
        auto age = static_cast<std::size_t>(shape.last_delay() - shape.delay(branch));
        for (int k = 0; k < shape.length; ++k, ++age)
            result[(branch * decimation + age % decimation) * padded + age / decimation] =
                gain * *tap++;
    }
    return result;
}

} // namespace gr::gpudsp
