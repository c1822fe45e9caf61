// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "device/exit_gate.h"
#include "filter/filter_base.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include <gnuradio/sync_decimator.h>
#include <cmath>
#include <future>
#include <map>

namespace gr::gpudsp {

//! What the translating filter and the channel bank share: their centres, and the tags.
template <class Interface, class Tap>
class translating_base : public filter_base<runtime::sync_base<Interface>, Tap>
{
protected:
    translating_base(const fir_settings& settings, const std::string& device)
        : filter_base<runtime::sync_base<Interface>, Tap>(settings, device),
          d_tagged(settings.center_freqs)
    {
        this->message_port_register_in(freq_key());
        this->set_msg_handler(freq_key(),
                              [this](const pmt::pmt_t& message) { obey(message); });
        for (const double center : settings.center_freqs)
            warn_if_aliased(center, settings.sampling_freq);
    }

    using centers_by_channel = std::map<int, double>;

    void retune(const centers_by_channel& centers)
    {
        this->change([&](fir_settings& next) {
            for (const auto& [channel, center] : centers) {
                next.center_freqs[channel] = center;
                warn_if_aliased(center, next.sampling_freq);
            }
        });
    }

    //! The channel that a message on the freq port is for.
    virtual int channel_in(const pmt::pmt_t& /*message*/) const { return 0; }

private:
    // More taps than this, over all channels, take too long to prepare between two calls.
    static constexpr std::size_t max_quick_taps = 1 << 14;

    // A bad message must not end the thread that handles it.
    void obey(const pmt::pmt_t& message)
    {
        try {
            // Stock's forms: a dict with the key "freq", or any pair. Also a bare number.
            const auto value = runtime::number(runtime::is_proper_dict(message)
                                                   ? runtime::field(message, "freq")
                                               : pmt::is_pair(message) ? pmt::cdr(message)
                                                                       : message);
            require(value.has_value(),
                    "the message",
                    pmt::write_string(message),
                    "hold a frequency");
            const double center = *value;
            const int channel = channel_in(message);

            const fir_settings& now = this->in_effect();
            const std::lock_guard lock(d_wish_mutex);
            if (!d_is_granting && (now.channels() * now.taps.size() <= max_quick_taps ||
                                   this->nitems_written(0) == 0)) {
                retune({ { channel, center } });
                return;
            }
            d_wishes[channel] = center;
            if (!d_is_granting)
                d_granter = std::async(std::launch::async, [this] { grant_wishes(); });
            d_is_granting = true;
        } catch (const std::exception& problem) {
            this->d_logger->warn("ignored a message on the freq port: {}",
                                 problem.what());
        }
    }

    // On a thread of its own. Messages that come during one retune share the next.
    void grant_wishes()
    {
        const dev::exit_gate passing;
        std::unique_lock lock(d_wish_mutex);
        while (!d_wishes.empty() && !dev::exit_gate::is_closed()) {
            const centers_by_channel wishes = std::exchange(d_wishes, {});
            lock.unlock();
            try {
                retune(wishes);
            } catch (const std::exception& problem) {
                this->d_logger->error("could not retune: {}", problem.what());
            }
            lock.lock();
        }
        d_is_granting = false;
    }

    static pmt::pmt_t freq_key() { return pmt::intern("freq"); }
    void warn_if_aliased(double center, double sampling_freq)
    {
        if (std::isfinite(center) && std::abs(center) > sampling_freq / 2)
            this->d_logger->warn(
                "a centre of {} Hz is beyond half the sample rate of {}, and "
                "aliases; it is an offset from the input's centre",
                center,
                sampling_freq);
    }

    // Stock tags every change, of the taps too. A bank tags only the ports that it
    // retunes.
    void changed() final
    {
        const std::vector<double>& centers = this->in_effect().center_freqs;
        if (!this->in_effect().vector_output) {
            for (std::size_t c = 0; c < centers.size(); ++c)
                if (centers.size() == 1 || centers[c] != d_tagged[c])
                    tag_retune(c, pmt::from_double(centers[c]));
        } else if (centers != d_tagged) {
            tag_retune(0, pmt::init_f64vector(centers.size(), centers));
        }
        d_tagged = centers;
    }

    void tag_retune(unsigned port, const pmt::pmt_t& value)
    {
        this->add_item_tag(
            port, this->nitems_written(port), freq_key(), value, this->alias_pmt());
    }

    // A vector has no one centre, so there the tag keeps the input's.
    void translate(tag_t& tag, int port) final
    {
        if (pmt::eq(tag.key, runtime::rx().freq) && !this->in_effect().vector_output &&
            (pmt::is_real(tag.value) || pmt::is_integer(tag.value)))
            tag.value = pmt::from_double(pmt::to_double(tag.value) +
                                         this->in_effect().center_freqs[port]);
    }

    std::vector<double> d_tagged;

    std::mutex d_wish_mutex;
    centers_by_channel d_wishes;
    bool d_is_granting = false;
    std::future<void> d_granter; // Last, so that it is awaited before the rest goes.
};

} // namespace gr::gpudsp
