// SPDX-License-Identifier: GPL-3.0-or-later

// Weighted transforms of rows so short that one thread's registers hold them.

#include "array/fourier_engines_cuda.h"
#include "array/small_dft.cuh"
#include "device/cuda.cuh"

namespace gr::gpudsp {
namespace {

constexpr int max_points = 32;
constexpr int threads = 128;
constexpr int min_thread_points = 12; // So that enough loads are under way.

__host__ __device__ constexpr int block_rows(int size)
{
    return threads * divide_up(min_thread_points, size);
}

/*
 * A block owns some rows, and a thread transforms whole ones. They come and go through
 * shared memory, so that neighbouring threads read and write neighbouring points.
 */
template <int Size>
__global__ void __launch_bounds__(threads)
    transform_short_rows(const fourier_job job, const float sign)
{
    constexpr int rows = block_rows(Size), depth = rows * Size / threads;
    __shared__ float2 tile[rows][Size | 1]; // Odd, so that threads meet in no bank.
    const std::size_t origin = std::size_t{ blockIdx.x } * rows * Size;
    const unsigned count = min(job.rows * Size - origin, std::size_t{ rows * Size });

    float2 points[depth];
#pragma unroll
    for (int k = 0; k < depth; ++k)
        points[k] = __ldg(dev::as_float2(job.in) + origin +
                          min(k * threads + threadIdx.x, count - 1));
#pragma unroll
    for (int k = 0; k < depth; ++k) {
        const unsigned i = k * threads + threadIdx.x, place = i % Size - job.rotation;
        tile[i / Size][min(place, place + Size)] = points[k];
    }
    __syncthreads();

#pragma unroll
    for (int first = 0; first < rows; first += threads) {
        float2* const row = tile[first + threadIdx.x];
        float2 x[Size];
#pragma unroll
        for (int n = 0; n < Size; ++n) {
            x[n] = multiply_add(row[n], __ldg(job.weights + n), {});
            if (Size % 2 == 1 && job.turns)
                x[n] = x[n] * __ldg(dev::as_float2(job.turns) + n);
            x[n].y *= sign; // An inverse is a transform between two conjugations.
        }
        dft(x);
#pragma unroll
        for (int k = 0; k < Size; ++k)
            row[k] = { x[k].x, x[k].y * sign };
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < depth; ++k)
        if (const unsigned i = k * threads + threadIdx.x; i < count)
            dev::as_float2(job.out)[origin + i] = tile[i / Size][i % Size];
}

using kernel = void (*)(fourier_job, float);

template <int Size = max_points>
kernel kernel_for(int size)
{
    if constexpr (Size > 1)
        if (size < Size)
            return kernel_for<Size - 1>(size);
    return transform_short_rows<Size>;
}

class short_fourier final : public fourier_engine
{
public:
    explicit short_fourier(const fourier_design& design) : d_design(design) {}

    void run(const fourier_job& job, dev::stream& stream) override
    {
        dev::launch(kernel_for(d_design.size),
                    dev::cover(job.rows, block_rows(d_design.size), threads),
                    stream,
                    job,
                    d_design.forward ? 1.0f : -1.0f);
    }

private:
    const fourier_design d_design;
};

} // namespace

std::unique_ptr<fourier_engine> make_short_fourier_cuda(const fourier_design& design)
{
    return design.size <= max_points ? std::make_unique<short_fourier>(design) : nullptr;
}

} // namespace gr::gpudsp
