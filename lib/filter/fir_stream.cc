// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_stream.h"
#include <algorithm>

namespace gr::gpudsp {

// How many outputs, over all channels of a bank, are filtered before mixing.
static constexpr std::size_t bank_outputs = std::size_t{ 1 } << 20;

//! All that depends on the taps and the centres.
struct fir_stream::plan {
    plan(dev::device& device,
         const fir_settings& wanted,
         const fir_design& design,
         std::optional<fir_method> method = {})
        : settings(wanted),
          shape(design.shape),
          past(device, (shape.length - 1) * size_of(shape.input)),
          engine(make_fir_engine(device, design, method))
    {
    }

    std::int64_t phases() const { return shape.staggered ? shape.branches : 1; }

    const fir_settings settings;
    const fir_shape shape;
    delay_line past;
    const std::unique_ptr<fir_engine> engine;
};

fir_stream::fir_stream(dev::device& device,
                       const fir_settings& settings,
                       std::optional<fir_method> method)
    : operation(device, settings.format()),
      d_latest(settings),
      d_outlets(settings.channels())
{
    d_plan.post(device, settings, settings.design(), method);
    d_plan.refresh();
    if (settings.channels() > 1)
        d_bank_rows = { device, bank_outputs };
    reset();
}

fir_stream::~fir_stream() = default;

const fir_settings& fir_stream::settings() const { return d_plan->settings; }

void fir_stream::change(const std::function<void(fir_settings&)>& edit)
{
    const std::lock_guard lock(d_latest_mutex);
    fir_settings next = d_latest;
    edit(next);
    d_plan.post(compute_device(), next, next.design());
    d_latest = std::move(next);
}

fir_settings fir_stream::latest() const
{
    const std::lock_guard lock(d_latest_mutex);
    return d_latest;
}

bool fir_stream::refresh()
{
    return d_plan.refresh([this](plan& next) {
        if (d_past_is_current)
            next.past.take_over(d_plan->past);
        for (std::size_t c = 0; c < d_outlets.size(); ++c)
            d_outlets[c].turn.step = next.settings.rotation_step(c);
    });
}

void fir_stream::reset()
{
    d_plan->past.clear();
    d_past_is_current = true;
    d_ticks = settings().skips_start ? (d_plan->shape.length - 1) * d_plan->phases() : 0;
    d_phase = 0;
    for (std::size_t c = 0; c < d_outlets.size(); ++c)
        d_outlets[c].turn = { 0, settings().rotation_step(c) };
}

void fir_stream::seek(const position& to)
{
    d_ticks = to.ticks;
    d_phase = to.phase;
    d_outlets.front().turn = to.turn;
}

delay_line& fir_stream::past() { return d_plan->past; }

std::size_t fir_stream::output_size(std::size_t items) const
{
    const std::int64_t ticks =
        static_cast<std::int64_t>(items) * d_plan->phases() - d_ticks;
    return ticks > 0 ? divide_up(ticks, d_plan->shape.decimation) : 0;
}

void fir_stream::enqueue(const chunk& chunk)
{
    const fir_shape& shape = d_plan->shape;
    const std::size_t sample_size = size_of(shape.input);
    const auto* in = static_cast<const char*>(chunk.in[0]);
    delay_line& past = d_plan->past;

    const std::size_t history = chunk.history * sample_size;
    const bool uses_history = history >= past.size();
    if (!uses_history && !d_past_is_current)
        past.append(chunk.stream, in - history, history);
    d_past_is_current = !uses_history;

    const std::int64_t phases = d_plan->phases();
    fir_job job{};
    job.past = uses_history ? in - past.size() : past.data();
    job.past_size = shape.length - 1;
    job.in = in;
    job.in_size = static_cast<std::int64_t>(chunk.items);
    job.start = (d_ticks - d_phase * shape.decimation) / phases;
    job.out = chunk.out[0];
    job.out_size = static_cast<std::int64_t>(output_size(chunk.items));
    job.cycles = divide_up(d_phase + job.out_size, phases);
    job.cycle_stride = phases;
    job.branch_stride = 1;
    job.skip = d_phase;

    if (job.out_size > 0 && d_outlets.size() > 1) {
        run_bank(job, chunk);
    } else if (job.out_size > 0 && job.out) {
        rotation& turn = d_outlets.front().turn;
        job.turn = turn;
        d_plan->engine->run(job, chunk.stream);
        turn.phase = turn.at(job.cycles);
    }

    if (!uses_history)
        past.append(chunk.stream, in, chunk.items * sample_size);
    d_ticks += job.out_size * shape.decimation - job.in_size * phases;
    d_phase = (d_phase + job.out_size) % phases;
}

void fir_stream::run_bank(fir_job job, const chunk& chunk)
{
    const auto channels = static_cast<std::int64_t>(d_outlets.size());
    const std::int64_t pitch = static_cast<std::int64_t>(d_bank_rows.size()) / channels;
    const bool is_vector = settings().vector_output;
    const std::int64_t stride = is_vector ? channels : 1;
    for (std::int64_t c = 0; c < channels; ++c)
        d_outlets[c].out =
            static_cast<std::complex<float>*>(chunk.out[is_vector ? 0 : c]) +
            (is_vector ? c : 0);

    job.out = d_bank_rows.data();
    job.out_size = pitch * channels;
    job.branch_stride = pitch;
    for (std::int64_t left = job.cycles; left > 0; left -= job.cycles) {
        job.cycles = std::min(left, pitch);
        d_plan->engine->run(job, chunk.stream);
        for (std::int64_t first = 0; first < channels;) {
            mixer_job mixer{
                d_bank_rows.data() + first * pitch, pitch, job.cycles, stride
            };
            const auto count =
                std::min<std::int64_t>(mixer.outlets.size(), channels - first);
            std::copy_n(&d_outlets[first], count, mixer.outlets.begin());
            run_job(mixer, chunk.stream);
            first += count;
        }

        job.start += job.cycles * d_plan->shape.decimation;
        for (channel_outlet& outlet : d_outlets) {
            outlet.out += job.cycles * stride;
            outlet.turn.phase = outlet.turn.at(job.cycles);
        }
    }
}

} // namespace gr::gpudsp
