// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/convolution_2d.h"
#include "runtime/weights.h"
#include <gnuradio/gpudsp/filter_2d.h>

namespace gr::gpudsp {

class filter_2d_impl final : public filter_2d
{
public:
    filter_2d_impl(int rows, int cols, const matrix& kernel, const std::string& device)
        : filter_2d(
              "gpudsp_filter_2d",
              stream_format::framed(rows, cols * sizeof(float), cols * sizeof(float)),
              device),
          d_kernel(compute_device(), "kernel", max_weights, kernel),
          d_rows(rows),
          d_cols(cols)
    {
    }

    matrix kernel() const override { return d_kernel.get(); }
    void set_kernel(const matrix& kernel) override { d_kernel.set(kernel); }

    void enqueue(const chunk& chunk) override
    {
        const auto& [values, rows, cols] = d_kernel.current();
        run_job(convolution_2d_job{ chunk.input<float>(),
                                    chunk.output<float>(),
                                    chunk.items / d_rows,
                                    d_rows,
                                    d_cols,
                                    values.data(),
                                    rows,
                                    cols },
                chunk.stream);
    }

private:
    static constexpr int max_weights = 1 << 16;

    std::size_t begin_call(std::size_t items) override
    {
        d_kernel.refresh();
        return items;
    }

    weights<float> d_kernel;
    const int d_rows, d_cols;
};

auto filter_2d::make(int rows, int cols, const matrix& kernel, const std::string& device)
    -> sptr
{
    require_frame("rows", rows, "cols", cols);
    return gnuradio::make_block_sptr<filter_2d_impl>(rows, cols, kernel, device);
}

} // namespace gr::gpudsp
