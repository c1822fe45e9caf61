// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "fft/fft.h"
#include "runtime/handover.h"
#include <gnuradio/gpudsp/fft_vcc.h>

namespace gr::gpudsp {
namespace {

constexpr int max_points = 1 << 24;
constexpr int usual_points = 1 << 26; // Of a large batch.

std::vector<gr_complex> half_bin_down(int size)
{
    std::vector<gr_complex> phasors(size);
    for (int i = 0; i < size; ++i)
        phasors[i] = std::polar(1.0, -M_PI * i / size);
    return phasors;
}

//! The shift is folded into the window, so neither costs a pass of its own.
class fft_vcc_impl final : public fft_vcc
{
public:
    fft_vcc_impl(int size,
                 bool forward,
                 const std::vector<float>& window,
                 bool shift,
                 int nthreads,
                 const std::string& device)
        : fft_vcc("gpudsp_fft_vcc",
                  stream_format::sync(sizeof(gr_complex) *
                                      require_range("fft_size", size, 1, max_points)),
                  device),
          d_size(size),
          d_shifts_output(shift && forward),
          d_rotation(shift && !forward ? size / 2 : 0),
          d_nthreads(nthreads)
    {
        require(set_window(window),
                "the length of window",
                window.size(),
                fmt::format("be 0 or {}", size));
        d_window.refresh();
        if (d_shifts_output && size % 2 == 1)
            d_phasors = { compute_device(), half_bin_down(size) };
        d_engine =
            make_fft(compute_device(),
                     { size, forward, static_cast<std::size_t>(usual_points / size) });
    }

    bool set_window(const std::vector<float>& window) override
    {
        if (!window.empty() && window.size() != static_cast<std::size_t>(d_size))
            return false;
        require_all_finite("window", window);

        const bool is_plain = window.empty() && !d_shifts_output && d_rotation == 0;
        std::vector<float> factors(is_plain ? 0 : d_size, 1);
        for (std::size_t i = 0; i < factors.size(); ++i) {
            // Alternating signs move the spectrum up by half its size. For an odd size,
            // that is half a bin too far.
            if (d_shifts_output && i % 2 == 1)
                factors[i] = -1;
            if (!window.empty())
                factors[i] *= window[(i + d_rotation) % d_size];
        }
        d_window.post(compute_device(), factors);
        return true;
    }

    void set_nthreads(int nthreads) override { d_nthreads = nthreads; }
    int nthreads() const override { return d_nthreads; }

    void enqueue(const chunk& chunk) override
    {
        const float* window = d_window->size() > 0 ? d_window->data() : nullptr;
        const iq *in = chunk.input<iq>(), *phasors = as_iq(d_phasors.data());
        const fft_job job{ in,     chunk.output<iq>(), chunk.items,
                           window, d_rotation,         phasors };
        d_engine->run(job, chunk.stream);
    }

private:
    std::size_t begin_call(std::size_t items) override
    {
        d_window.refresh();
        return items;
    }

    const int d_size;
    const bool d_shifts_output;
    const int d_rotation;
    std::atomic<int> d_nthreads;
    dev::array<gr_complex> d_phasors;
    runtime::handover<dev::array<float>> d_window;
    std::unique_ptr<fft_engine> d_engine;
};

} // namespace

auto fft_vcc::make(int fft_size,
                   bool forward,
                   const std::vector<float>& window,
                   bool shift,
                   int nthreads,
                   const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<fft_vcc_impl>(
        fft_size, forward, window, shift, nthreads, device);
}

} // namespace gr::gpudsp
