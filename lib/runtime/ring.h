// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/array.h"
#include <gnuradio/runtime_types.h>
#include <map>
#include <memory>
#include <mutex>

namespace gr::gpudsp::runtime {

/*!
 * What our blocks add to one of GNU Radio's buffers: its registration with the GPU's
 * driver, and its twin in device memory. All blocks on the buffer share one ring.
 *
 * The buffer is mapped twice in a row, so that any run of items is contiguous. The twin
 * is laid out alike; there the second copy is real, and the writer keeps it up.
 */
class ring
{
public:
    //! The buffer's ring, which lasts while some block holds it.
    static std::shared_ptr<ring> of(const gr::buffer_sptr& buffer);

    explicit ring(gr::buffer_sptr buffer);

    //! Only the ordinary, double-mapped buffers are pinned or get a twin.
    static bool suits(gr::buffer& buffer);

    //! Pins the buffer, unless that was tried before, and tells whether it is pinned.
    bool pin(dev::device& device);

    //! Makes the twin, full of zeros as a new buffer is, unless it is there.
    void make_twin(dev::device& device);

    //! The place in the twin that matches \p host, a pointer into the buffer.
    char* in_twin(const void* host) const;

    //! Copies \p bytes that were written at \p twin to the twin's other half.
    void mirror(dev::stream& stream, const char* twin, std::size_t bytes) const;

private:
    const gr::buffer_sptr d_buffer; // First, so that it outlives its registration.
    const std::size_t d_bytes;
    std::mutex d_mutex;
    std::map<dev::backend, dev::memory> d_registrations;
    dev::array<char> d_twin;
};

} // namespace gr::gpudsp::runtime
