// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/for_each.h"
#include "integers.h"
#include <complex>

namespace gr::gpudsp {

template <class T, class Index>
struct gather {
    const T* in;
    const Index* places;
    T* out;

    GPUDSP_SHARED void operator()(int /*row*/, int i) const { out[i] = in[places[i]]; }
};

//! Keeps a call's complex values on the device, so that only the wanted ones leave it.
class cell_gather
{
public:
    using step = gather<std::complex<float>, std::size_t>;

    cell_gather(dev::device& device, std::size_t capacity)
        : d_device(device), d_kept(device, capacity), d_stream(device.make_stream())
    {
    }

    void keep(const std::complex<float>* values, std::size_t count, dev::stream& stream)
    {
        stream.copy(d_kept.data() + d_size, values, count * sizeof(*values));
        d_size += count;
    }

    void clear() { d_size = 0; }

    //! The kept values at \p places. No chunk may be in flight.
    std::vector<std::complex<float>> at(const std::vector<std::size_t>& places)
    {
        const std::size_t count = places.size();
        std::vector<std::complex<float>> values(count);
        if (count == 0)
            return values;
        if (count > d_values.size()) {
            d_places = { d_device, 2 * count };
            d_values = { d_device, 2 * count };
        }
        d_stream->upload(d_places.data(), places.data(), count * sizeof(places[0]));
        for_each(step{ d_kept.data(), d_places.data(), d_values.data() },
                 1,
                 static_cast<int>(count),
                 *d_stream);
        d_stream->download(values.data(), d_values.data(), count * sizeof(values[0]));
        d_stream->synchronize();
        return values;
    }

private:
    dev::device& d_device;
    dev::array<std::complex<float>> d_kept, d_values;
    dev::array<std::size_t> d_places;
    std::size_t d_size = 0;
    const std::unique_ptr<dev::stream> d_stream;
};

} // namespace gr::gpudsp
