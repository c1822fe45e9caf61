// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/spectrum.h"
#include "device/complex.cuh"
#include "device/cuda.cuh"
#include "fft/fft.h"

namespace gr::gpudsp {
namespace {

constexpr int threads = 256;
constexpr int round_points = 1 << 18; // A round of kernels covers about one chunk.

// A thread owns one bin of one row. Earlier rounds gave the first row `begun` spectra.
__global__ void
sum_powers(const float2* bins, int size, int spectra, int average, int begun, float* rows)
{
    const int i = blockIdx.x * threads + threadIdx.x;
    const int row = i / size, bin = i % size;
    const int first = row * average - begun;
    if (first >= spectra)
        return;
    double sum = 0; // A row may hold tens of thousands of spectra.
    for (int s = max(first, 0); s < min(first + average, spectra); ++s)
        sum += dev::norm(bins[s * size + bin]);
    float& cell = rows[row * size + (bin + size / 2) % size];
    cell = first < 0 ? cell + sum : sum;
}

class cuda_spectrum final : public operation
{
public:
    cuda_spectrum(dev::device& gpu, const spectrum_design& design)
        : operation(gpu, design.format()),
          d_size(static_cast<int>(design.window.size())),
          d_average(design.average),
          d_hop(static_cast<int>(design.hop())),
          d_spectra(divide_up(round_points, d_size)),
          d_window(gpu, design.window),
          d_bins(gpu, d_spectra * d_size),
          d_frames(gpu, design.shared ? d_spectra * d_size : 1),
          d_fft(make_fft_cuda(
              gpu, { d_size, true, static_cast<std::size_t>(d_spectra), true }))
    {
    }

    void enqueue(const chunk& chunk) override
    {
        const std::size_t total = chunk.out[0] ? chunk.items / d_hop : 0;
        for (std::size_t done = 0; done < total; done += d_spectra) {
            const int spectra =
                static_cast<int>(std::min<std::size_t>(d_spectra, total - done));
            const int begun = static_cast<int>(done % d_average);
            d_fft->run({ frames(chunk, done, spectra),
                         d_bins.data(),
                         static_cast<std::size_t>(spectra),
                         d_window.data() },
                       chunk.stream);
            dev::launch(sum_powers,
                        dev::cover(divide_up(begun + spectra, d_average) * d_size,
                                   threads,
                                   threads),
                        chunk.stream,
                        dev::as_float2(d_bins.data()),
                        d_size,
                        spectra,
                        d_average,
                        begun,
                        static_cast<float*>(chunk.out[0]) + done / d_average * d_size);
        }
    }

private:
    // The transform takes rows that lie end to end, so overlapping ones are copied apart.
    // A 2-D copy cannot be wider than its pitch, so it takes one hop of each row.
    const std::complex<float>* frames(const chunk& chunk, std::size_t first, int count)
    {
        constexpr std::size_t bytes = sizeof(std::complex<float>);
        const auto* in =
            chunk.input<std::complex<float>>() + first * d_hop - (d_size - d_hop);
        if (d_hop == d_size)
            return in;
        for (int at = 0; at < d_size; at += d_hop)
            dev::check(cudaMemcpy2DAsync(d_frames.data() + at,
                                         d_size * bytes,
                                         in + at,
                                         d_hop * bytes,
                                         std::min(d_hop, d_size - at) * bytes,
                                         count,
                                         cudaMemcpyDeviceToDevice,
                                         chunk.stream.cuda()),
                       "copying overlapped rows");
        return d_frames.data();
    }

    const int d_size, d_average, d_hop, d_spectra;
    const dev::array<float> d_window;
    const dev::array<std::complex<float>> d_bins, d_frames;
    const std::unique_ptr<fft_engine> d_fft;
};

} // namespace

std::unique_ptr<operation> make_spectrum_cuda(dev::device& gpu,
                                              const spectrum_design& design)
{
    return std::make_unique<cuda_spectrum>(gpu, design);
}

} // namespace gr::gpudsp
