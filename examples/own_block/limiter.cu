// SPDX-License-Identifier: GPL-3.0-or-later

// A block with its own CUDA kernel, and a flowgraph that runs it between two filters.

#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/gpudsp/device_block.h>
#include <gnuradio/gpudsp/fir_filter_blk.h>
#include <gnuradio/top_block.h>
#include <iostream>

__global__ void clip(const float* in, float* out, std::size_t items, float limit)
{
    const std::size_t i = std::size_t{ blockIdx.x } * blockDim.x + threadIdx.x;
    if (i < items)
        out[i] = fminf(fmaxf(in[i], -limit), limit);
}

//! Clips a stream of floats to the range from -limit to limit.
class limiter : public gr::gpudsp::device_block
{
public:
    explicit limiter(float limit, const std::string& device = "auto")
        : device_block("limiter", gr::gpudsp::stream_format::sync(sizeof(float)), device),
          d_limit(limit)
    {
    }

    void enqueue(const gr::gpudsp::chunk& chunk) override
    {
        const float* in = chunk.input<float>();
        float* out = chunk.output<float>();
        const std::size_t items = chunk.items;

        if (const cudaStream_t stream = chunk.stream.cuda()) {
            clip<<<(items + 255) / 256, 256, 0, stream>>>(in, out, items, d_limit);
            if (const cudaError_t status = cudaGetLastError())
                throw std::runtime_error(cudaGetErrorString(status));
        } else {
            chunk.stream.call([=, limit = d_limit] {
                for (std::size_t i = 0; i < items; ++i)
                    out[i] = std::clamp(in[i], -limit, limit);
            });
        }
    }

private:
    const float d_limit;
};

int main()
{
    std::vector<float> samples(3'000'000), expected;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = static_cast<float>(i % 21) - 10;
        expected.push_back(3 * std::clamp(2 * samples[i], -5.0F, 5.0F));
    }

    const auto before = gr::gpudsp::fir_filter_fff::make(1, { 2 });
    const auto block = gnuradio::make_block_sptr<limiter>(5.0F);
    const auto after = gr::gpudsp::fir_filter_fff::make(1, { 3 });
    const auto sink = gr::blocks::vector_sink_f::make();
    const auto top = gr::make_top_block("limiter");
    top->connect(gr::blocks::vector_source_f::make(samples), 0, before, 0);
    top->connect(before, 0, block, 0);
    top->connect(block, 0, after, 0);
    top->connect(after, 0, sink, 0);
    top->run();

    const bool is_right = sink->data() == expected;
    const auto copied = block->stats().bytes_uploaded + block->stats().bytes_downloaded;
    std::cout << "On " << block->device() << ", the limiter's samples are "
              << (is_right ? "right" : "wrong") << ", and it copied " << copied
              << " bytes to or from the host.\n";
    return is_right && copied == 0 ? 0 : 1;
}
