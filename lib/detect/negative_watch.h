// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device.h>
#include <gnuradio/logger.h>

namespace gr::gpudsp {

//! Tells the user, once, that a detector's input is not power.
class negative_watch
{
public:
    explicit negative_watch(dev::device& device)
        : d_memory(device.allocate_pinned(sizeof(int)))
    {
        *flag() = 0;
    }

    //! A pinned host flag that a job sets at a negative cell. Null once warned.
    int* flag() const
    {
        return d_has_warned ? nullptr : static_cast<int*>(d_memory.get());
    }

    //! No job may be in flight.
    void report(gr::logger& log)
    {
        if (d_has_warned || *flag() == 0)
            return;
        d_has_warned = true;
        log.warn(
            "the input has negative values and looks like dB, but must be linear power");
    }

private:
    const dev::memory d_memory;
    bool d_has_warned = false;
};

} // namespace gr::gpudsp
