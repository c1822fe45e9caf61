// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/neighbours.h"
#include "runtime/ring.h"
#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>
#include <algorithm>
#include <cmath>
#include <set>

namespace gr::gpudsp::runtime {
namespace {

using block_list = std::vector<gr::block*>;

const peer* as_peer(gr::block* block) { return dynamic_cast<const peer*>(block); }

bool shares_twin(gr::block* block, gr::buffer& buffer, const dev::device& device)
{
    const peer* other = as_peer(block);
    return other && &other->compute_device() == &device && !device.is_host() &&
           ring::suits(buffer);
}

block_list writers(gr::block& block)
{
    block_list found;
    const auto detail = block.detail();
    for (int i = 0; i < detail->ninputs(); ++i)
        if (const auto reader = detail->input(i)) // Null if disconnected under lock().
            found.push_back(reader->buffer()->link().get());
    return found;
}

block_list readers(gr::block& block)
{
    block_list found;
    const auto detail = block.detail();
    for (int i = 0; i < detail->noutputs(); ++i) {
        const auto buffer = detail->output(i);
        for (std::size_t r = 0; r < buffer->nreaders(); ++r)
            found.push_back(buffer->reader(r)->link().get());
    }
    return found;
}

std::set<gr::block*> reachable(gr::block& start, block_list (*next)(gr::block&))
{
    std::set<gr::block*> found;
    block_list open = next(start);
    while (!open.empty()) {
        gr::block* block = open.back();
        open.pop_back();
        if (found.insert(block).second)
            for (gr::block* further : next(*block))
                open.push_back(further);
    }
    return found;
}

std::size_t need_of(gr::block& reader)
{
    if (const peer* other = as_peer(&reader))
        return other->format().step + other->format().history;
    const double items = reader.output_multiple() / reader.relative_rate();
    return static_cast<std::size_t>(std::ceil(items)) + reader.history();
}

} // namespace

bool is_written_on(gr::buffer& buffer, const dev::device& device)
{
    return shares_twin(buffer.link().get(), buffer, device);
}

bool is_written_by_peer(gr::buffer& buffer)
{
    return as_peer(buffer.link().get()) != nullptr;
}

readership readers_of(gr::buffer& buffer, const dev::device& device)
{
    readership result;
    for (std::size_t r = 0; r < buffer.nreaders(); ++r) {
        gr::block* reader = buffer.reader(r)->link().get();
        (shares_twin(reader, buffer, device) ? result.on_device : result.on_host) = true;
        result.only_peers = result.only_peers && as_peer(reader);
        if (as_peer(reader) && reader->detail()->noutputs() > 0)
            result.relays.push_back(as_peer(reader));
    }
    return result;
}

std::size_t largest_need(gr::buffer& buffer)
{
    std::size_t items = 0;
    for (std::size_t r = 0; r < buffer.nreaders(); ++r)
        items = std::max(items, need_of(*buffer.reader(r)->link()));
    return items;
}

surroundings survey(gr::block& block)
{
    surroundings result;
    const auto upstream = reachable(block, writers);
    result.follows_peer = std::any_of(upstream.begin(), upstream.end(), as_peer);

    const auto downstream = reachable(block, readers);
    result.downstream.assign(downstream.begin(), downstream.end());
    for (gr::block* later : downstream) {
        const block_list feeders = writers(*later);
        result.feeds_join = result.feeds_join || feeders.size() > 1;
        for (gr::block* feeder : feeders)
            if (feeder != &block && downstream.count(feeder) == 0)
                result.has_bypass = true;
    }
    return result;
}

} // namespace gr::gpudsp::runtime
