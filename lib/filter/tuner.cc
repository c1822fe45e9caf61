// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/tuner.h"
#include "device/exit_gate.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"
#include <gnuradio/block_detail.h>

namespace gr::gpudsp {
namespace {

// More taps than this, over all channels, take too long to prepare between two calls.
constexpr std::size_t max_quick_taps = 1 << 14;

// The stock block's forms: a dict with the key "freq", or any pair. Also a bare number.
double frequency_in(const pmt::pmt_t& message)
{
    const auto value =
        runtime::number(runtime::is_proper_dict(message) ? runtime::field(message, "freq")
                        : pmt::is_pair(message)          ? pmt::cdr(message)
                                                         : message);
    require(
        value.has_value(), "the message", pmt::write_string(message), "hold a frequency");
    return *value;
}

int channel_in(const pmt::pmt_t& message, int channels)
{
    const pmt::pmt_t index = runtime::field(message, "index");
    require(pmt::is_integer(index),
            "the message",
            pmt::write_string(message),
            "be a dict with a whole number as its index");
    return require_range("index", pmt::to_long(index), 0, channels - 1);
}

} // namespace

tuner::tuner(gr::block& block, fir_stream& filter, gr::logger& log, bool is_bank)
    : d_block(block),
      d_filter(filter),
      d_log(log),
      d_is_bank(is_bank),
      d_tagged(filter.settings().center_freqs)
{
    block.message_port_register_in(d_freq_key);
    block.set_msg_handler(d_freq_key, [this](const pmt::pmt_t& message) {
        try {
            handle_message(message);
        } catch (const std::exception& problem) { // It must not end the block's thread.
            d_log.warn("ignored a message on the freq port: {}", problem.what());
        }
    });
    for (const double center : d_tagged)
        warn_if_aliased(center, filter.settings().sampling_freq);
}

void tuner::retune(const centers_by_channel& centers)
{
    d_filter.change([&](fir_settings& next) {
        for (const auto& [channel, center] : centers) {
            next.center_freqs[channel] = center;
            warn_if_aliased(center, next.sampling_freq);
        }
    });
}

void tuner::handle_message(const pmt::pmt_t& message)
{
    const fir_settings& now = d_filter.settings();
    const double center = frequency_in(message);
    const int channel =
        d_is_bank ? channel_in(message, static_cast<int>(now.channels())) : 0;

    const std::lock_guard lock(d_pending_mutex);
    if (!d_is_retuning && (now.channels() * now.taps.size() <= max_quick_taps ||
                           d_block.nitems_written(0) == 0))
        return retune({ { channel, center } });
    d_pending[channel] = center;
    if (!d_is_retuning)
        d_worker = std::async(std::launch::async, [this] { retune_in_background(); });
    d_is_retuning = true;
}

// Messages that come during one retune share the next.
void tuner::retune_in_background()
{
    const dev::exit_gate passing;
    std::unique_lock lock(d_pending_mutex);
    while (!d_pending.empty() && !dev::exit_gate::is_closed()) {
        const centers_by_channel centers = std::exchange(d_pending, {});
        lock.unlock();
        try {
            retune(centers);
        } catch (const std::exception& problem) {
            d_log.error("could not retune: {}", problem.what());
        }
        lock.lock();
    }
    d_is_retuning = false;
}

void tuner::warn_if_aliased(double center, double sampling_freq)
{
    if (std::isfinite(center) && std::abs(center) > sampling_freq / 2)
        d_log.warn("a centre of {} Hz is beyond half the sample rate of {}, and "
                   "aliases; it is an offset from the input's centre",
                   center,
                   sampling_freq);
}

// The stock block tags every change, even of taps. A bank tags only retuned ports.
void tuner::refresh()
{
    if (!d_filter.refresh())
        return;
    const std::vector<double>& centers = d_filter.settings().center_freqs;
    if (!d_filter.settings().vector_output) {
        for (std::size_t c = 0; c < centers.size(); ++c)
            if (centers.size() == 1 || centers[c] != d_tagged[c])
                tag_retune(c, pmt::from_double(centers[c]));
    } else if (centers != d_tagged) {
        tag_retune(0, pmt::init_f64vector(centers.size(), centers));
    }
    d_tagged = centers;
}

void tuner::tag_retune(unsigned output, const pmt::pmt_t& value)
{
    tag_t tag;
    tag.offset = d_block.nitems_written(output);
    tag.key = d_freq_key;
    tag.value = value;
    tag.srcid = d_block.alias_pmt();
    d_block.detail()->add_item_tag(output, tag);
}

// A vector has no single centre, so there the tag keeps the input's.
void tuner::translate(tag_t& tag, int output) const
{
    const fir_settings& now = d_filter.settings();
    if (pmt::eq(tag.key, runtime::rx().freq) && !now.vector_output &&
        (pmt::is_real(tag.value) || pmt::is_integer(tag.value)))
        tag.value =
            pmt::from_double(pmt::to_double(tag.value) + now.center_freqs[output]);
}

} // namespace gr::gpudsp
