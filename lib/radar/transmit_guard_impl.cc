// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "integers.h"
#include "runtime/radio_tags.h"
#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/gpudsp/transmit_guard.h>
#include <gnuradio/io_signature.h>
#include <deque>

namespace gr::gpudsp {

/*!
 * When a USRP's transmitter was silent, by its `async_msgs`.
 *
 * An underflow begins a silence. Each packet that then comes late is dropped, with a time
 * error, and sending resumes with the first that is in time.
 */
class outages
{
public:
    using radio_time = runtime::radio_time;

    explicit outages(double samp_rate) : d_margin(max_packets / samp_rate) {}

    //! Returns whether \p message begins an outage.
    bool note(const pmt::pmt_t& message)
    {
        const pmt::pmt_t fields = pmt::is_pair(message) ? pmt::cdr(message) : message;
        const pmt::pmt_t when = runtime::field(fields, "time_spec");
        const pmt::pmt_t codes = runtime::field(fields, "event_code");
        if (!pmt::is_pair(when) || !pmt::is_pair(codes))
            return false;
        const auto time =
            radio_time::from(pmt::make_tuple(pmt::car(when), pmt::cdr(when)));
        const std::string code = pmt::write_string(pmt::car(codes));
        if (!time || code == "burst_ack")
            return false;

        // The message that began an outage can be lost, so the latest one is reopened.
        const bool begins = code != "time_error" || d_spans.empty();
        if (begins)
            d_spans.push_back(
                { code == "time_error" ? radio_time{} : *time + -d_margin, {} });
        d_spans.back().end = *time + (code.find("underflow") == 0 ? max_stall : d_margin);
        return begins;
    }

    struct stretch {
        bool is_silent;
        double seconds;
    };

    //! The transmitter's state at \p time, and how long it lasts. Times must not go back.
    stretch at(const radio_time& time)
    {
        while (d_spans.size() > 1 && d_spans.front().end - time <= 0)
            d_spans.pop_front();
        if (d_spans.empty() || d_spans.front().end - time <= 0)
            return { false, INFINITY };
        const span& next = d_spans.front();
        return next.begin - time > 0 ? stretch{ false, next.begin - time }
                                     : stretch{ true, next.end - time };
    }

private:
    static constexpr double max_packets = 16384; //!< Two of a B210's largest, in samples.
    //! No message comes while the host is stalled, so an underflow lasts until the next.
    static constexpr double max_stall = 1;

    struct span {
        radio_time begin, end;
    };
    double d_margin;
    std::deque<span> d_spans;
};

class transmit_guard_impl final : public transmit_guard
{
public:
    transmit_guard_impl(int item_size, double samp_rate, double hold)
        : gr::block("gpudsp_transmit_guard",
                    io_signature::make(1, 1, item_size),
                    io_signature::make(1, 1, item_size)),
          d_item_size(item_size),
          d_samp_rate(samp_rate),
          d_hold(static_cast<std::uint64_t>(std::ceil(hold * samp_rate))),
          d_run(samp_rate)
    {
        set_tag_propagation_policy(TPP_CUSTOM);
        const pmt::pmt_t port = pmt::intern("async_msgs");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) { note(message); });
        // The block ends with its stream, and not when the sender of messages does.
        set_msg_handler(pmt::intern("system"), [](const pmt::pmt_t&) {});
    }

    bool start() override
    {
        d_run = run(d_samp_rate);
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        required[0] = releasable() > 0 ? 0 : 1;
    }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        if (releasable() == 0 && available[0] > 0)
            keep(static_cast<const char*>(inputs[0]), available[0]);
        int produced = 0;
        while (produced < noutput_items && releasable() > 0)
            produced += release(static_cast<char*>(outputs[0]), produced, noutput_items);
        return produced;
    }

private:
    struct run {
        explicit run(double rate) : silences(rate), clock{ rate, 0, {}, 0 } {}

        outages silences;
        runtime::stream_clock clock;
        std::deque<std::vector<char>> chunks;
        std::size_t bytes_released = 0;    //!< Of the first chunk.
        std::uint64_t offset = 0;          //!< Of the first item held.
        std::deque<tag_t> tags;            //!< Of the items held.
        std::vector<tag_t> due_tags;       //!< For the next item that passes.
        std::optional<double> center_freq; //!< Of the last item held.
        std::deque<double> retunes;        //!< Their offsets.
        bool has_gap = false;
        std::int64_t outage_count = 0;
    };

    void note(const pmt::pmt_t& message)
    {
        if (!d_run.silences.note(message))
            return;
        const std::int64_t count = ++d_run.outage_count;
        if (count == next_power_of_two(count)) // Exponential back-off.
            d_logger->warn(
                "the transmitter fell behind, so what was received meanwhile is "
                "dropped ({} so far)",
                count);
    }

    std::uint64_t releasable()
    {
        const auto input = detail()->input(0);
        const gr::thread::scoped_lock lock(*input->mutex());
        const bool has_ended = input->done() && input->items_available() == 0;
        const std::uint64_t held = input->nitems_read() - d_run.offset;
        return has_ended ? held : held - std::min(held, d_hold);
    }

    void keep(const char* items, int count)
    {
        d_run.chunks.emplace_back(items, items + count * d_item_size);
        std::vector<tag_t> tags;
        get_tags_in_window(tags, 0, 0, count);
        d_run.tags.insert(d_run.tags.end(), tags.begin(), tags.end());
        for (const tag_t& tag : tags)
            if (const auto hertz = runtime::number_in(tag, runtime::rx().freq);
                hertz &&
                std::exchange(d_run.center_freq, hertz).value_or(*hertz) != hertz)
                d_run.retunes.push_back(static_cast<double>(tag.offset));
        consume_each(count);
    }

    // The two synthesizers move one after the other, and the tag is only near that time.
    outages::stretch state_at(const runtime::radio_time& time)
    {
        constexpr double settling = 0.05; // Seconds on each side of the tag.
        const outages::stretch sending = d_run.silences.at(time);
        for (; !d_run.retunes.empty() && !sending.is_silent; d_run.retunes.pop_front()) {
            const double ahead =
                (d_run.retunes.front() - static_cast<double>(d_run.offset)) / d_samp_rate;
            if (ahead > settling)
                return { false, std::min(sending.seconds, ahead - settling) };
            if (ahead > -settling)
                return { true, ahead + settling };
        }
        return sending;
    }

    //! Passes or drops items up to the next tag or change. Returns how many it passed.
    int release(char* output, int produced, int capacity)
    {
        run& now = d_run;
        for (; !now.tags.empty() && now.tags[0].offset <= now.offset;
             now.tags.pop_front()) {
            if (pmt::eq(now.tags[0].key, runtime::rx().time))
                now.clock.note(now.tags[0]);
            now.due_tags.push_back(now.tags[0]);
        }
        const std::vector<char>& chunk = now.chunks.front();
        const auto time = now.clock.time_at(now.offset);
        auto state = time ? state_at(*time) : outages::stretch{ false, INFINITY };
        if (now.offset == 0) // The first item passes, as pulses may be counted from it.
            state = { false, 0 };
        const auto count = std::min<std::uint64_t>(
            { releasable(),
              static_cast<std::uint64_t>(capacity - produced),
              (chunk.size() - now.bytes_released) / d_item_size,
              now.tags.empty() ? UINT64_MAX : now.tags[0].offset - now.offset,
              static_cast<std::uint64_t>(
                  std::clamp(state.seconds * d_samp_rate, 1., 1e9)) });

        if (!state.is_silent) {
            add_due_tags(nitems_written(0) + produced, time);
            std::copy_n(&chunk[now.bytes_released],
                        count * d_item_size,
                        output + produced * d_item_size);
        }
        now.has_gap = state.is_silent;
        now.offset += count;
        now.bytes_released += count * d_item_size;
        if (now.bytes_released == chunk.size()) {
            now.chunks.pop_front();
            now.bytes_released = 0;
        }
        return state.is_silent ? 0 : static_cast<int>(count);
    }

    void add_due_tags(std::uint64_t offset,
                      const std::optional<runtime::radio_time>& time)
    {
        for (const tag_t& tag : std::exchange(d_run.due_tags, {}))
            if (!d_run.has_gap || !pmt::eq(tag.key, runtime::rx().time))
                add_item_tag(0, offset, tag.key, tag.value, tag.srcid);
        if (d_run.has_gap)
            add_item_tag(0, offset, runtime::rx().time, time->to_pmt(), alias_pmt());
    }

    const std::size_t d_item_size;
    const double d_samp_rate;
    const std::uint64_t d_hold;
    run d_run;
};

auto transmit_guard::make(int item_size, double samp_rate, double hold) -> sptr
{
    require_range("item_size", item_size, 1, 1 << 16);
    require_positive("samp_rate", samp_rate);
    require(hold >= 0 && hold * samp_rate <= max_cells,
            "hold",
            hold,
            "be from 0 seconds to 2^28 samples");
    return gnuradio::make_block_sptr<transmit_guard_impl>(item_size, samp_rate, hold);
}

} // namespace gr::gpudsp
