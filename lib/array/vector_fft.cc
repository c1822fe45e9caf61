// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/vector_fft.h"

namespace gr::gpudsp {

static constexpr int max_points = 1 << 24;
static constexpr int usual_points = 1 << 26; // Of a large batch.

static std::vector<std::complex<float>> half_bin_down(int size)
{
    std::vector<std::complex<float>> phasors(size);
    for (int i = 0; i < size; ++i)
        phasors[i] = std::polar(1.0, -M_PI * i / size);
    return phasors;
}

vector_fft::vector_fft(dev::device& device,
                       int size,
                       bool forward,
                       const std::vector<float>& window,
                       bool shift)
    : stream_operation(
          device,
          runtime::stream_format::sync(sizeof(std::complex<float>) *
                                       require_range("fft_size", size, 1, max_points))),
      d_size(size),
      d_shifts_output(shift && forward),
      d_rotation(shift && !forward ? size / 2 : 0)
{
    require(fits(window),
            "the length of window",
            window.size(),
            fmt::format("be 0 or {}", size));
    set_window(window);
    d_next.take(d_weights);
    if (d_shifts_output && size % 2 == 1)
        d_phasors = { device, half_bin_down(size) };
    d_engine = make_fft(device,
                        { size, forward, static_cast<std::size_t>(usual_points / size) });
}

bool vector_fft::fits(const std::vector<float>& window) const
{
    return window.empty() || window.size() == static_cast<std::size_t>(d_size);
}

void vector_fft::set_window(const std::vector<float>& window)
{
    require_all_finite("window", window);

    const bool is_plain = window.empty() && !d_shifts_output && d_rotation == 0;
    std::vector<float> factors(is_plain ? 0 : d_size, 1);
    for (std::size_t i = 0; i < factors.size(); ++i) {
        // Alternating signs move the spectrum up by half its size. For an odd size, that
        // is half a bin too far.
        if (d_shifts_output && i % 2 == 1)
            factors[i] = -1;
        if (!window.empty())
            factors[i] *= window[(i + d_rotation) % d_size];
    }
    d_next.post(
        std::make_unique<weights>(is_plain ? weights() : weights(device(), factors)));
}

void vector_fft::enqueue(const runtime::chunk& chunk)
{
    using complex = std::complex<float>;
    d_engine->run({ chunk.input<complex>(),
                    chunk.output<complex>(),
                    chunk.items,
                    d_weights->data(),
                    d_rotation,
                    d_phasors.data() },
                  chunk.stream);
}

} // namespace gr::gpudsp
