// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/backend.h"
#include <complex>

namespace gr::gpudsp {

//! `out[i] = in[places[i]]`
struct gather_job {
    const std::complex<float>* in;
    const std::size_t* places;
    std::complex<float>* out;
    std::size_t count;
};

inline void run_on_cpu(const gather_job& job)
{
    for (std::size_t i = 0; i < job.count; ++i)
        job.out[i] = job.in[job.places[i]];
}

void run_on_cuda(const gather_job& job, dev::stream& stream);

//! Keeps a call's complex values on the device, so that only the wanted ones leave it.
class cell_gather
{
public:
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
        run_job(gather_job{ d_kept.data(), d_places.data(), d_values.data(), count },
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
