// SPDX-License-Identifier: GPL-3.0-or-later

#include "runtime/pipeline.h"
#include "integers.h"
#include <algorithm>
#include <cstring>
#include <numeric>

namespace gr::gpudsp::runtime {
namespace {

// One lane uploads while a second computes and a third downloads.
constexpr std::size_t lane_count = 3;

// Copies run near the bus's speed from about 2 MiB. Each port is a copy of its own, so
// many ports make for larger chunks, up to a whole batch.
constexpr std::size_t port_bytes = std::size_t{ 2 } << 20;
constexpr std::size_t max_chunk_bytes = std::size_t{ 8 } << 20;

// Chunks past this size take one lane, to spare a small GPU's memory.
constexpr std::size_t huge_chunk_bytes = std::size_t{ 64 } << 20;

// The first new item of a staged input has this alignment, after any history.
constexpr std::size_t alignment = 256;

std::size_t chunk_items(const stream_format& format)
{
    const std::size_t copies = std::max(
        format.inputs.size(), format.optional_outputs ? 1 : format.outputs.size());
    const std::size_t bytes = std::min(copies * port_bytes, max_chunk_bytes);
    return format.whole_steps(std::max(format.items_in(bytes), format.efficient_items));
}

std::size_t step_bytes(const stream_format& format)
{
    const std::size_t in =
        std::accumulate(format.inputs.begin(), format.inputs.end(), std::size_t{ 0 });
    const std::size_t out = format.outputs.empty() ? 0 : format.outputs.front();
    return in * format.step + out * format.outputs_for(format.step);
}

std::size_t history_room(const stream_format& format, std::size_t input)
{
    return round_up(format.history * format.inputs[input], alignment);
}

} // namespace

pipeline::pipeline(dev::device& device, stream_format format) : d_device(device)
{
    reshape(std::move(format));
}

void pipeline::reshape(stream_format format)
{
    dev::require_memory(d_device, step_bytes(format), "the smallest batch");
    const bool overlaps =
        !d_device.is_host() && chunk_items(format) <= format.items_in(huge_chunk_bytes);
    std::vector<lane> lanes(overlaps ? lane_count : 1);
    for (lane& each : lanes) {
        each.stream = d_device.make_stream();
        each.in.resize(format.inputs.size());
        each.out.resize(format.outputs.size());
    }
    d_lanes = std::move(lanes);
    d_last_lane = 0;
    d_format = std::move(format);
    d_chunk_items = chunk_items(d_format);
    d_chunk_in.resize(d_format.inputs.size());
    d_chunk_out.resize(d_format.outputs.size());
}

void pipeline::set_ratio(std::size_t interpolation, std::size_t decimation)
{
    d_format.interpolation = interpolation;
    d_format.decimation = decimation;
    d_chunk_items = chunk_items(d_format);
}

pipeline::~pipeline() { abandon(); }

void pipeline::prepare(const ports& where)
{
    for (lane& each : d_lanes) {
        for (std::size_t i = 0; i < where.in.size(); ++i)
            stage(each.in[i],
                  where.in[i].path,
                  history_room(d_format, i) + d_chunk_items * d_format.inputs[i]);
        for (std::size_t i = 0; i < where.out.size(); ++i)
            stage(each.out[i],
                  where.out[i].path,
                  d_format.outputs_for(d_chunk_items) * d_format.outputs[i]);
    }
}

void pipeline::stage(staging& memory, const route& path, std::size_t bytes)
{
    if (bytes > memory.bytes) {
        // It grows only with the ratio, and then with room for that to drift.
        memory.bytes = memory.bytes == 0 ? bytes : bytes + bytes / 4;
        memory.device.reset();
        memory.pinned.reset();
    }
    if (path.on_host && !path.on_device && !memory.device)
        memory.device = d_device.allocate(memory.bytes);
    if (path.on_host && !path.pinned && !memory.pinned)
        memory.pinned = d_device.allocate_pinned(memory.bytes);
}

std::size_t
pipeline::run(operation& op, const ports& where, std::size_t items, std::size_t history)
{
    bool copies = false, pageable = false;
    const auto survey = [&](const auto& list) {
        for (const auto& port : list) {
            copies = copies || port.path.on_host;
            pageable = pageable || (port.path.on_host && !port.path.pinned);
        }
    };
    survey(where.in);
    survey(where.out);

    // Chunks of equal size, so that no short one ends the run.
    const std::size_t chunks = copies ? divide_up(items, d_chunk_items) : 1;
    const std::size_t chunk_size =
        round_up(divide_up(items, std::max<std::size_t>(chunks, 1)), d_format.step);

    std::size_t produced = 0;
    for (std::size_t done = 0, turn = 0; done < items; done += chunk_size, ++turn) {
        const std::size_t count = std::min(chunk_size, items - done);
        const std::size_t made = op.output_size(count);

        lane& previous = d_lanes[d_last_lane];
        d_last_lane = turn % d_lanes.size();
        lane& current = d_lanes[d_last_lane];
        if (pageable) // The host is about to reuse the lane's pinned memory.
            drain(current);
        current.busy = true;

        for (std::size_t i = 0; i < where.in.size(); ++i) {
            const auto& in = where.in[i];
            const std::size_t size = d_format.inputs[i];
            d_chunk_in[i] = in.path.on_device
                                ? in.device + done * size
                                : fetch(current, i, in, done, count, history);
        }
        std::fill(d_chunk_out.begin(), d_chunk_out.end(), nullptr);
        for (std::size_t i = 0; i < where.out.size(); ++i) {
            const auto& out = where.out[i];
            if (out.path.on_device)
                d_chunk_out[i] = out.device + produced * d_format.outputs[i];
            else if (out.path.on_host)
                d_chunk_out[i] = current.out[i].device.get();
        }

        if (turn > 0 && &previous != &current)
            current.stream->follow(*previous.stream);
        op.enqueue(
            { *current.stream, d_chunk_in.data(), d_chunk_out.data(), count, history });
        if (done + count < items)
            current.stream->mark();

        for (std::size_t i = 0; i < where.out.size(); ++i) {
            const auto& out = where.out[i];
            const std::size_t size = d_format.outputs[i];
            if (out.path.on_host && made > 0)
                deliver(
                    current, i, out.host + produced * size, made * size, out.path.pinned);
        }
        produced += made;
    }
    return produced;
}

const char* pipeline::fetch(lane& lane,
                            std::size_t index,
                            const port<const char>& in,
                            std::size_t first,
                            std::size_t count,
                            std::size_t history)
{
    staging& memory = lane.in[index];
    const std::size_t size = d_format.inputs[index], bytes = (history + count) * size;
    const void* from = in.host + first * size - history * size;
    if (!in.path.pinned)
        from = std::memcpy(memory.pinned.get(), from, bytes);
    char* to = static_cast<char*>(memory.device.get()) + history_room(d_format, index);
    lane.stream->upload(to - history * size, from, bytes);
    d_uploaded += bytes;
    return to;
}

void pipeline::deliver(
    lane& lane, std::size_t index, char* to, std::size_t bytes, bool pinned)
{
    staging& memory = lane.out[index];
    lane.stream->download(pinned ? to : memory.pinned.get(), d_chunk_out[index], bytes);
    d_downloaded += bytes;
    if (!pinned) {
        memory.deliver_to = to;
        memory.deliver_bytes = bytes;
    }
}

dev::stream& pipeline::last_stream()
{
    d_lanes[d_last_lane].busy = true;
    return *d_lanes[d_last_lane].stream;
}

void pipeline::drain(lane& lane)
{
    if (!lane.busy)
        return;
    lane.stream->synchronize();
    lane.busy = false;
    for (staging& memory : lane.out)
        if (char* to = std::exchange(memory.deliver_to, nullptr))
            std::memcpy(to, memory.pinned.get(), memory.deliver_bytes);
}

void pipeline::finish()
{
    // Oldest first, so that the host copies one lane out while the others still run.
    for (std::size_t i = 1; i <= d_lanes.size(); ++i)
        drain(d_lanes[(d_last_lane + i) % d_lanes.size()]);
}

void pipeline::abandon() noexcept
{
    for (lane& each : d_lanes) {
        for (staging& memory : each.out)
            memory.deliver_to = nullptr;
        try {
            drain(each);
        } catch (const std::exception&) {
            each.busy = false; // The first failure is the one that gets reported.
        }
    }
}

} // namespace gr::gpudsp::runtime
