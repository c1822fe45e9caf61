// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "device/for_each.h"
#include "device/mirrored.h"
#include "passive/adaptive_filter.h"
#include "passive/inputs.h"
#include "radar/pulse_grid.h"
#include "runtime/handover.h"
#include "runtime/peer.h"
#include <gnuradio/gpudsp/clutter_canceller.h>

namespace gr::gpudsp {
namespace {

using namespace passive;

constexpr int max_delays = 2048;
// A frame is correlated in floats in up to this many batches, and they add as doubles.
constexpr int max_batches = 1024;
constexpr int mean_runs = 4096;

stream_format format_of(int frame, const delay_range& delays)
{
    const std::vector<std::size_t> ports(2, sizeof(iq));
    stream_format format{ ports, ports };
    format.step = require_range("frame", frame, delays.count, max_cells);
    format.takes_tail = true;
    format.memory = delays.reach;
    return format;
}

class clutter_canceller_impl final : public clutter_canceller
{
public:
    clutter_canceller_impl(int frame,
                           const delay_range& delays,
                           bool remove_dc,
                           const std::string& device)
        : clutter_canceller("gpudsp_clutter_canceller", format_of(frame, delays), device),
          d_frame(frame),
          d_delays(delays),
          d_batch(
              round_up(divide_up(frame, max_batches), 2 * max_delays - delays.count + 1)),
          d_removes_dc(remove_dc),
          d_means(compute_device(), 2 + mean_runs),
          d_inputs(compute_device(), delays),
          d_correlate(make_correlator(compute_device(), d_batch, delays.count)),
          d_filter(
              GPUDSP_BACKEND(compute_device(),
                             make_adaptive_filter_cpu(delays.count),
                             make_adaptive_filter_cuda(compute_device(), delays.count))),
          d_batches(compute_device(),
                    std::size_t{ 2 } * divide_up(frame, d_batch) * delays.count),
          d_sums(compute_device(), std::size_t{ 2 } * delays.count),
          d_energies(compute_device(), 2),
          d_gram(dev::array<precise>::zeros(
              compute_device(), std::size_t(delays.count) * (delays.count + 1)))
    {
        d_correlation.set(std::vector<gr_complex>(delays.count));
        runtime::peer::of(*this)->before_restart = [this] {
            d_unlock_loss = runtime::unlock_loss::before(*this);
        };
        d_silent_log.set_level("off"); // It is cross_ambiguity that loses frames.
    }

    double suppression_db() const override { return d_suppression_db; }

    std::vector<gr_complex> correlation() const override { return d_correlation.get(); }

    void enqueue(const chunk& chunk) override
    {
        dev::stream& stream = chunk.stream;
        const auto items = static_cast<std::int64_t>(chunk.items);
        const std::int64_t step = d_has_frames ? d_frame : items;
        for (std::int64_t done = 0; done < items; done += step) {
            const signal_view passed = centred(chunk, 0, done),
                              reference = passed.from(-d_delays.first),
                              signal = centred(chunk, 1, done);
            if (d_has_frames)
                adapt(signal, reference, stream);
            stream.zero(d_energies.data(), d_energies.bytes());
            iq *copy = chunk.output<iq>(0) + done, *out = chunk.output<iq>(1) + done;
            d_filter->subtract(
                { signal, reference, step, out, passed, copy, d_energies.data() },
                stream);
        }
        if (d_has_frames) {
            d_sums.download(stream, d_sums.size());
            d_energies.download(stream, 2);
        }
        d_inputs.advance(chunk);
    }

private:
    //! An input from sample \p first on, less its frame's mean if that is wanted.
    signal_view centred(const chunk& chunk, int port, std::int64_t first)
    {
        signal_view view = d_inputs.lagged(chunk, port).from(first);
        iq *mean = d_means.data() + port, *runs = d_means.data() + 2;
        if (d_removes_dc && d_has_frames) {
            const int length = divide_up(d_frame, mean_runs);
            const sum_runs parts{ view, d_frame, length, 1.0 / d_frame, runs };
            const sum_runs whole{ { runs, runs, 0 }, mean_runs, mean_runs, 1, mean };
            for_each(parts, 1, mean_runs, chunk.stream);
            for_each(whole, 1, 1, chunk.stream);
        }
        view.mean = d_removes_dc ? mean : nullptr;
        return view;
    }

    void
    adapt(const signal_view& signal, const signal_view& reference, dev::stream& stream)
    {
        const int count = d_delays.count;
        iq* batches = d_batches.data();
        d_correlate({ reference, reference, d_frame, batches }, stream);
        d_correlate({ signal, reference, d_frame, batches + d_batches.size() / 2 },
                    stream);
        precise *sums = d_sums.data(), *gram = d_gram.data(),
                *right = gram + d_gram.size() - count;
        const sum_batches add{ batches, sums, divide_up(d_frame, d_batch), count };
        for_each(add, 2, count, stream);
        for_each(fill_gram{ reference, d_frame, count, sums, gram }, 1, count, stream);
        stream.copy(right, sums + count, count * sizeof(precise));
        d_filter->solve(gram, right, stream);
    }

    void begin_stream(bool resumed) override
    {
        if (resumed && d_grid)
            return d_grid->resume(d_unlock_loss);
        d_grid.reset();
        d_inputs.clear();
        d_filter->clear(compute_device());
        d_means.clear(compute_device());
        d_suppression_db = 0;
        d_correlation.set(std::vector<gr_complex>(d_delays.count));
    }

    // Frames keep to the radio's time, as cross_ambiguity's do, so that after an overflow
    // each map still has one solution. That takes the rate, which only a tag can tell.
    std::size_t begin_call(std::size_t items) override
    {
        get_tags_in_window(d_tags, 0, 0, items);
        if (!d_grid) {
            runtime::stream_clock clock;
            for (const tag_t& tag : d_tags)
                clock.note(tag);
            d_knows_rate = clock.rate > 0;
            d_grid.emplace(pulse_grid::shape{ d_frame, d_frame, 1 },
                           d_knows_rate ? clock.rate : 1,
                           0,
                           d_silent_log);
        }
        if (!d_knows_rate)
            d_tags.clear();
        const pulse_grid::segment taken = d_grid->take(items, d_tags);
        d_has_frames = taken.frames > 0;
        return taken.items;
    }

    bool forward_tag(tag_t& /*tag*/, int input, int output) override
    {
        return input == output;
    }

    void end_call() override
    {
        if (!d_has_frames)
            return;
        const double before = d_energies.host()[0], after = d_energies.host()[1];
        const double norms = std::sqrt(d_sums.host()[0].re * before);
        d_suppression_db = before > 0 ? 10 * std::log10(before / after) : 0;
        std::vector<gr_complex> found(d_delays.count);
        for (int d = 0; d < d_delays.count; ++d) {
            const precise& sum = d_sums.host()[d_delays.count + d];
            found[d] = norms > 0 ? std::complex(sum.re, sum.im) / norms : 0;
        }
        d_correlation.set(found);
    }

    const int d_frame;
    const delay_range d_delays;
    const int d_batch;
    const bool d_removes_dc;
    const dev::array<iq> d_means; //!< Of each input, and then room for sum_runs.
    inputs d_inputs;
    const correlator d_correlate;
    const std::unique_ptr<adaptive_filter> d_filter;
    const dev::array<iq> d_batches;
    const dev::mirrored<precise> d_sums; //!< The auto- and the cross-correlation.
    const dev::mirrored<float> d_energies;
    //! With the right-hand side as a last column. cuSOLVER reads its unused half too.
    const dev::array<precise> d_gram;
    std::atomic<double> d_suppression_db{ 0 };
    runtime::setting<std::vector<gr_complex>> d_correlation;

    gr::logger d_silent_log{ "gpudsp_clutter_canceller frames" };
    std::optional<pulse_grid> d_grid;
    runtime::unlock_loss d_unlock_loss;
    std::vector<tag_t> d_tags;
    bool d_knows_rate = false, d_has_frames = true;
};

} // namespace

auto clutter_canceller::make(int frame,
                             int delay_min,
                             int delay_max,
                             bool remove_dc,
                             const std::string& device) -> sptr
{
    const delay_range delays(delay_min, delay_max, max_delays);
    return gnuradio::make_block_sptr<clutter_canceller_impl>(
        frame, delays, remove_dc, device);
}

} // namespace gr::gpudsp
