// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/vector_fft.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/fft_vcc.h>

namespace gr::gpudsp {

class fft_vcc_impl final : public runtime::operation_block<fft_vcc, vector_fft>
{
public:
    explicit fft_vcc_impl(std::unique_ptr<vector_fft> op)
        : sync_block("gpudsp_fft_vcc", inputs_of(*op), outputs_of(*op)),
          operation_block(std::move(op))
    {
    }

    bool set_window(const std::vector<float>& window) override
    {
        if (!d_op->fits(window))
            return false;
        d_op->set_window(window);
        return true;
    }

    void set_nthreads(int nthreads) override { d_nthreads = nthreads; }
    int nthreads() const override { return d_nthreads; }

private:
    std::atomic<int> d_nthreads{ 1 };
};

auto fft_vcc::make(int fft_size,
                   bool forward,
                   const std::vector<float>& window,
                   bool shift,
                   int nthreads,
                   const std::string& device) -> sptr
{
    auto block = runtime::make_block<fft_vcc_impl, vector_fft>(
        device, fft_size, forward, window, shift);
    block->set_nthreads(nthreads);
    return block;
}

} // namespace gr::gpudsp
