// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_engines.h"
#include <algorithm>
#include <cmath>
#include <cstring>

namespace gr::gpudsp {
namespace {

template <class Scalar, int Width>
void convert(const void* samples,
             std::int64_t first,
             int step,
             std::int64_t count,
             strided<float> to)
{
    const Scalar* from = static_cast<const Scalar*>(samples) + first * Width;
    if (step == 1 && to.stride == Width) {
        std::copy_n(from, count * Width, to.data);
        return;
    }
    for (std::int64_t i = 0; i < count; ++i)
        for (int part = 0; part < Width; ++part)
            to.data[i * to.stride + part] = from[i * step * Width + part];
}

//! Toward zero, saturating; a NaN gives 0.
std::int16_t truncate(float y)
{
    return static_cast<std::int16_t>(std::isnan(y) ? 0
                                                   : std::clamp(y, -32768.0F, 32767.0F));
}

// The oscillator runs in double precision from an exact start, so it does not drift.
void rotate(std::complex<float>* to,
            std::int64_t to_stride,
            strided<const float> from,
            std::int64_t count,
            rotation turn)
{
    const std::complex<double> step = phasor_of(turn.step), start = phasor_of(turn.phase);
    double re = start.real(), im = start.imag();
    for (std::int64_t i = 0; i < count; ++i) {
        const float* y = from.data + i * from.stride;
        to[i * to_stride] = { static_cast<float>(y[0] * re - y[1] * im),
                              static_cast<float>(y[0] * im + y[1] * re) };
        im = std::exchange(re, re * step.real() - im * step.imag()) * step.imag() +
             im * step.real();
    }
}

template <int Width>
void copy_out(float* to,
              std::int64_t to_stride,
              strided<const float> from,
              std::int64_t count)
{
    if (to_stride == 1 && from.stride == Width) {
        std::copy_n(from.data, count * Width, to);
        return;
    }
    for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_stride * Width,
                    from.data + i * from.stride,
                    Width * sizeof(float));
}

} // namespace

std::complex<double> phasor_of(std::uint64_t phase)
{
    return std::polar(
        1.0, M_PI * 0x1p-63 * static_cast<double>(static_cast<std::int64_t>(phase)));
}

void read_samples(const fir_job& job,
                  sample_type type,
                  std::int64_t first,
                  int step,
                  std::int64_t count,
                  strided<float> to)
{
    const auto count_before = [&](std::int64_t position) {
        return std::min(count,
                        divide_up(std::max<std::int64_t>(position - first, 0), step));
    };
    const auto clear = [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i)
            std::fill_n(to.data + i * to.stride, width_of(type), 0.0F);
    };
    const auto copy = [&](const void* samples, auto origin, auto begin, auto end) {
        const auto converter = type == sample_type::int16     ? convert<std::int16_t, 1>
                               : type == sample_type::float32 ? convert<float, 1>
                                                              : convert<float, 2>;
        const strided<float> part{ to.data + begin * to.stride, to.stride };
        if (begin < end)
            converter(samples, origin + first + begin * step, step, end - begin, part);
    };

    const std::int64_t past = count_before(-job.past_size);
    const std::int64_t present = count_before(0);
    const std::int64_t future = count_before(job.in_size);
    clear(0, past);
    copy(job.past, job.past_size, past, present);
    copy(job.in, 0, present, future);
    clear(future, count);
}

void write_samples(const fir_job& job,
                   sample_type type,
                   std::int64_t first_cycle,
                   int branch,
                   std::int64_t count,
                   strided<const float> from)
{
    // Within the job's cycles, only the first and the last can lack this branch.
    std::int64_t end = std::min(first_cycle + count, job.cycles);
    if (first_cycle < end && job.place(first_cycle, branch) < 0) {
        ++first_cycle;
        from.data += from.stride;
    }
    if (first_cycle < end && job.place(end - 1, branch) < 0)
        --end;
    if (first_cycle >= end)
        return;
    count = end - first_cycle;

    const std::int64_t place = job.place(first_cycle, branch);
    if (type == sample_type::int16) {
        auto* to = static_cast<std::int16_t*>(job.out) + place;
        for (std::int64_t i = 0; i < count; ++i)
            to[i * job.cycle_stride] = truncate(from.data[i * from.stride]);
    } else if (type == sample_type::float32) {
        copy_out<1>(static_cast<float*>(job.out) + place, job.cycle_stride, from, count);
    } else if (!job.turn.is_active()) {
        copy_out<2>(
            static_cast<float*>(job.out) + 2 * place, job.cycle_stride, from, count);
    } else {
        auto* to = static_cast<std::complex<float>*>(job.out) + place;
        const rotation turn{ job.turn.at(first_cycle), job.turn.step };
        rotate(to, job.cycle_stride, from, count, turn);
    }
}

void run_on_cpu(const mixer_job& job)
{
    const auto* row = reinterpret_cast<const float*>(job.rows);
    for (std::size_t c = 0; c < job.outlets.size() && job.outlets[c].out; ++c) {
        const auto [out, turn] = job.outlets[c];
        rotate(out, job.out_stride, { row + 2 * c * job.pitch, 2 }, job.count, turn);
    }
}

} // namespace gr::gpudsp
