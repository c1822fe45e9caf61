// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/unlock_loss.h"
#include "runtime/peer.h"

namespace gr::gpudsp::runtime {
namespace {

bool is_generator(const gr::block& source)
{
    const std::string name = source.name();
    return name.find("noise_source") != std::string::npos || name == "sig_source" ||
           name == "null_source";
}

struct branch : unlock_loss {
    bool is_generated = false; //!< Noise or a carrier, which is mixed with the pulses.
};

branch loss_at_inputs(gr::block& block);

branch loss_at(gr::buffer_reader& reader)
{
    gr::buffer& buffer = *reader.buffer();
    const block_sptr writer = buffer.link();
    const branch earlier = loss_at_inputs(*writer);

    const auto read = static_cast<double>(reader.nitems_read());
    const double queued = static_cast<double>(buffer.nitems_written()) - read;
    const double rate = writer->relative_rate(), delay = reader.sample_delay();
    branch loss{
        { queued + earlier.items * rate, earlier.history * rate, earlier.is_certain, {} },
        earlier.is_generated
    };
    if (!peer::of(*reader.link()))
        loss.history += reader.items_available() - queued;

    for (auto entry = buffer.get_tags_begin(); entry != buffer.get_tags_end(); ++entry) {
        const tag_t& tag = entry->second;
        const double offset = static_cast<double>(tag.offset) + delay - read;
        const auto time = radio_time::from(tag.value);
        if (offset >= 0 && time && pmt::eq(tag.key, rx().time))
            loss.times.push_back({ offset, *time });
    }
    if (writer->tag_propagation_policy() != gr::block::TPP_DONT)
        for (const auto& [offset, time] : earlier.times)
            loss.times.push_back({ queued + delay + offset * rate, time });
    return loss;
}

branch loss_at_inputs(gr::block& block)
{
    const auto detail = block.detail();
    std::optional<branch> chosen;
    for (int port = 0; port < detail->ninputs(); ++port) {
        if (!detail->input(port))
            continue;
        const branch loss = loss_at(*detail->input(port));
        if (!chosen || (chosen->is_generated && !loss.is_generated))
            chosen = loss;
        else if (!loss.is_generated && std::abs(loss.items - chosen->items) >= 1)
            chosen->is_certain = false;
    }
    return chosen.value_or(branch{ {}, is_generator(block) });
}

} // namespace

unlock_loss unlock_loss::before(gr::block& block)
{
    try {
        return loss_at_inputs(block);
    } catch (const std::bad_weak_ptr&) {
        return {}; // The last flowgraph is gone, so this is a new start.
    }
}

} // namespace gr::gpudsp::runtime
