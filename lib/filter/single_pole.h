// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "device/array.h"
#include "runtime/stream_operation.h"
#include <atomic>

namespace gr::gpudsp {

//! y += alpha (x - y) down each of `width` columns. Complex items are two columns each.
struct single_pole_job {
    //! A GPU takes this many floats at a time, or one tile's rows if that is more.
    static constexpr std::size_t round_floats = std::size_t{ 1 } << 25;
    //! The fewest rows in a tile.
    static constexpr std::size_t tile_rows = 136;

    const float* in;
    float* out;
    std::size_t rows;
    int width;
    double alpha;
    double* state;   //!< The last output of each column.
    double* carries; //!< For a GPU: a value for each column of each tile of a round.
};

void run_on_cpu(const single_pole_job& job);
void run_on_cuda(const single_pole_job& job, dev::stream& stream);

class single_pole final : public runtime::stream_operation
{
public:
    single_pole(dev::device& device, double alpha, std::size_t item_bytes)
        : stream_operation(device, runtime::stream_format::sync(item_bytes)),
          d_alpha(checked(alpha)),
          d_state(dev::array<double>::zeros(device, item_bytes / sizeof(float))),
          d_carries(device,
                    device.code() == dev::backend::cuda
                        ? single_pole_job::round_floats / single_pole_job::tile_rows +
                              d_state.size()
                        : 0),
          d_stream(device.make_stream())
    {
    }

    void set_alpha(double alpha) { d_alpha = checked(alpha); }

    void reset() override
    {
        d_stream->zero(d_state.data(), d_state.bytes());
        d_stream->synchronize();
    }

    void enqueue(const runtime::chunk& chunk) override
    {
        run(single_pole_job{ chunk.input<float>(),
                             chunk.output<float>(),
                             chunk.items,
                             static_cast<int>(d_state.size()),
                             d_alpha,
                             d_state.data(),
                             d_carries.data() },
            chunk.stream);
    }

private:
    static double checked(double alpha)
    {
        require(alpha >= 0 && alpha <= 1, "alpha", alpha, "be from 0 to 1");
        return alpha;
    }

    std::atomic<double> d_alpha;
    const dev::array<double> d_state, d_carries;
    const std::unique_ptr<dev::stream> d_stream;
};

} // namespace gr::gpudsp
