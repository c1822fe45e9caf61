// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/convolution_2d.h"
#include "runtime/frame_block.h"
#include <gnuradio/gpudsp/filter_2d.h>

namespace gr::gpudsp {

class filter_2d_impl final : public runtime::frame_block<filter_2d, convolution_2d>
{
public:
    explicit filter_2d_impl(std::unique_ptr<convolution_2d> op)
        : sync_block("gpudsp_filter_2d", inputs_of(*op), outputs_of(*op)),
          frame_block(std::move(op))
    {
    }

    matrix kernel() const override { return d_op->kernel.get(); }
    void set_kernel(const matrix& kernel) override { d_op->kernel.set(kernel); }
};

auto filter_2d::make(int rows, int cols, const matrix& kernel, const std::string& device)
    -> sptr
{
    return runtime::make_block<filter_2d_impl, convolution_2d>(
        device, rows, cols, kernel);
}

} // namespace gr::gpudsp
