// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/select.h"
#include "filter/fir_stream.h"
#include "runtime/block_base.h"
#include <gnuradio/io_signature.h>

namespace gr::gpudsp {

//! A filter's streams as a block has them: whole steps, and history where it is in sync.
runtime::stream_format block_format(const fir_settings& settings);

template <class T>
io_signature::sptr stream_of()
{
    return io_signature::make(1, 1, sizeof(T));
}

//! What all filter blocks share, on top of \p Base, a block_base or sync_base.
template <class Base, class Tap>
class filter_base : public Base
{
public:
    void set_taps(const std::vector<Tap>& taps) override
    {
        change([&](fir_settings& next) { next.taps.assign(taps.begin(), taps.end()); });
    }

    //! Padded with zeros to a multiple of the interpolation, as stock's are.
    std::vector<Tap> taps() const final
    {
        const fir_settings current = latest();
        std::vector<Tap> result(round_up(current.taps.size(), current.interpolation));
        for (std::size_t k = 0; k < current.taps.size(); ++k) {
            if constexpr (std::is_same_v<Tap, float>)
                result[k] = current.taps[k].real();
            else
                result[k] = current.taps[k];
        }
        return result;
    }

protected:
    //! The settings have been validated.
    filter_base(const fir_settings& settings, const std::string& device)
        : Base(dev::select(device), block_format(settings)),
          d_filter(this->compute_device(), settings),
          d_latest(settings)
    {
    }

    //! Applies \p edit from the next call on. If the result is refused, nothing changes.
    template <class Edit>
    void change(Edit edit)
    {
        const std::lock_guard lock(d_settings_mutex);
        fir_settings next = d_latest;
        edit(next);
        d_filter.update(next);
        d_latest = std::move(next);
    }

    fir_settings latest() const
    {
        const std::lock_guard lock(d_settings_mutex);
        return d_latest;
    }

    //! What the block's own thread is filtering with.
    const fir_settings& in_effect() const { return d_filter.settings(); }

    //! Called before the first output that a change applies to.
    virtual void changed() {}

private:
    void restart(bool /*resumes*/) final
    {
        refresh(); // First, since the start of a stream depends on the taps.
        d_filter.reset();
    }

    std::size_t begin_call(std::size_t items) final
    {
        refresh();
        return items;
    }

    void refresh()
    {
        if (d_filter.refresh())
            changed();
    }

    std::size_t output_size(std::size_t items) const final
    {
        return d_filter.output_size(items);
    }
    void enqueue(const runtime::chunk& chunk) final { d_filter.enqueue(chunk); }

    fir_stream d_filter;
    mutable std::mutex d_settings_mutex;
    fir_settings d_latest;
};

} // namespace gr::gpudsp
