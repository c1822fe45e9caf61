// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/topology.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <boost/algorithm/string/predicate.hpp>
#include <algorithm>
#include <set>

namespace gr::gpudsp::runtime {
namespace {

std::vector<gr::buffer*> inputs_of(gr::block& block)
{
    std::vector<gr::buffer*> buffers;
    const auto detail = block.detail();
    for (int port = 0; port < detail->ninputs(); ++port)
        if (const auto reader = detail->input(port)) // Null if disconnected under lock().
            buffers.push_back(reader->buffer().get());
    return buffers;
}

//! Adds the writer of \p buffer, and all blocks before it.
void add_upstream(gr::buffer& buffer, std::set<gr::block*>& found)
{
    gr::block* writer = buffer.link().get();
    if (found.insert(writer).second)
        for (gr::buffer* input : inputs_of(*writer))
            add_upstream(*input, found);
}

std::set<gr::block*> upstream_of(const std::vector<gr::buffer*>& buffers)
{
    std::set<gr::block*> found;
    for (gr::buffer* buffer : buffers)
        add_upstream(*buffer, found);
    return found;
}

bool descends_from(gr::buffer& buffer, const std::set<gr::block*>& blocks)
{
    const auto upstream = upstream_of({ &buffer });
    return std::any_of(upstream.begin(), upstream.end(), [&](gr::block* block) {
        return blocks.count(block) > 0;
    });
}

void add_downstream(gr::block& block, double rate, block_rates& found);

void add_readers(gr::buffer& buffer, double rate, block_rates& found)
{
    for (std::size_t r = 0; r < buffer.nreaders(); ++r)
        if (gr::block* reader = buffer.reader(r)->link().get();
            found.emplace(reader, rate).second)
            add_downstream(*reader, rate, found);
}

void add_downstream(gr::block& block, double rate, block_rates& found)
{
    const auto detail = block.detail();
    for (int port = 0; port < detail->noutputs(); ++port)
        add_readers(*detail->output(port), rate * block.relative_rate(), found);
}

} // namespace

block_rates downstream_of(gr::buffer& buffer)
{
    block_rates found;
    add_readers(buffer, 1, found);
    return found;
}

bool has_valid_rate_tags(gr::buffer& buffer)
{
    const auto upstream = upstream_of({ &buffer });
    return std::all_of(upstream.begin(), upstream.end(), [](gr::block* block) {
        return block->relative_rate() == 1 || peer::of(*block);
    });
}

bool is_thread_fed_live()
{
    // GNU Radio has no mark for such a source, so go by its name and its class's.
    constexpr std::array live_kinds{ "usrp_source", "soapy",     "gr3iio", "gr5audio",
                                     "rtl_source",  "hackrf",    "airspy", "bladerf",
                                     "udp_source",  "sub_source" };
    if (!thread_block)
        return false;
    for (gr::block* block : upstream_of(inputs_of(*thread_block)))
        for (const char* kind : live_kinds)
            if (boost::contains(block->name(), kind) ||
                boost::contains(typeid(*block).name(), kind))
                return true;
    return false;
}

bool request_time_tag(gr::block& block)
{
    bool is_asked = false;
    const auto request = pmt::dict_add(pmt::make_dict(), pmt::intern("tag"), pmt::PMT_T);
    for (gr::block* earlier : upstream_of(inputs_of(block)))
        if (earlier->name() == "usrp_source") {
            earlier->post(pmt::intern("command"), request);
            is_asked = true;
        }
    return is_asked;
}

joins joins_after(gr::buffer& buffer)
{
    const auto upstream = upstream_of({ &buffer });
    joins found;
    for (const auto& [block, rate] : downstream_of(buffer)) {
        const auto inputs = inputs_of(*block);
        if (inputs.size() < 2)
            continue;
        const auto related = static_cast<std::size_t>(
            std::count_if(inputs.begin(), inputs.end(), [&](gr::buffer* input) {
                return descends_from(*input, upstream);
            }));
        found.related = found.related || related > 1;
        found.unrelated = found.unrelated || related < inputs.size();
    }
    return found;
}

surroundings::surroundings(gr::block& block, std::size_t batch)
{
    const auto upstream = upstream_of(inputs_of(block));
    for (gr::block* earlier : upstream)
        if (const peer* other = peer::of(*earlier))
            upstream_peers.push_back(other);

    // From each block downstream, go back along the inputs that do not come from us.
    struct step {
        gr::block* reader;
        double rate;
        gr::buffer* large; //!< The last buffer on the way back that holds a batch.
    };
    block_rates visited;
    add_downstream(block, 1, visited);
    std::vector<step> open;
    for (const auto& [reader, rate] : visited)
        open.push_back({ reader, rate, nullptr });
    visited.emplace(&block, 1);
    while (!open.empty()) {
        const auto [reader, rate, later_large] = open.back();
        open.pop_back();
        const auto inputs = inputs_of(*reader);
        feeds_join = feeds_join || inputs.size() > 1;
        for (gr::buffer* input : inputs) {
            gr::block* writer = input->link().get();
            gr::buffer* large = input->bufsize() >= rate * static_cast<double>(batch)
                                    ? input
                                    : later_large;
            const double writer_rate = rate / writer->relative_rate();
            if (upstream.count(writer) > 0 && large)
                bypass_buffers.push_back(large);
            else if (upstream.count(writer) > 0)
                has_small_bypass = true;
            else if (visited.emplace(writer, writer_rate).second)
                open.push_back({ writer, writer_rate, large });
        }
    }
}

} // namespace gr::gpudsp::runtime
