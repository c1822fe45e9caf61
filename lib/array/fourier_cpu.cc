// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/bluestein.h"
#include "array/fourier.h"
#include "array/fourier_short_cpu.h"
#include "array/matrix_fft.h"
#include "device/cpu_device.h"
#include "device/cpu_fft.h"
#include "integers.h"
#include <volk/volk.h>

namespace gr::gpudsp {
namespace {

using complex = std::complex<float>;

constexpr int min_fftw = 128;    // Points. For fewer, its calls cost too much.
constexpr int max_short = 512;   // Points, of which eight rows fit in the first cache.
constexpr int max_cached = 4096; // Points, of which one does.
// Here the transform is all of the work, so it is worth some seconds, once a machine.
constexpr int max_measured = 1 << 20;

//! FFTW is slow for long rows, and for factors that it has no vector code for.
bool takes_fftw(int size)
{
    return !GPUDSP_IS_VECTORIZED() || (size >= min_fftw && size <= max_cached &&
                                       size % 2 == 0 && largest_prime_in(size) <= 7);
}

class row_by_row : public fourier_engine
{
public:
    void run(const fourier_job& job, dev::stream& stream) final
    {
        stream.call([this, job] {
            for (std::size_t row = 0; row < job.rows; ++row)
                transform(job, job.in + row * d_size, job.out + row * d_size);
        });
    }

    //! One row. Of \p job, only how it weighs counts.
    virtual void transform(const fourier_job& job, const complex* in, complex* out) = 0;

protected:
    explicit row_by_row(int size) : d_size(size) {}

    //! The row to transform: \p in itself, or its weighted copy in \p spare.
    const complex*
    weighed(const fourier_job& job, const complex* in, complex* spare) const
    {
        if (!job.weights)
            return in;
        const std::size_t rest = d_size - job.rotation;
        volk_32fc_32f_multiply_32fc(spare, in + job.rotation, job.weights, rest);
        if (job.rotation > 0)
            volk_32fc_32f_multiply_32fc(
                spare + rest, in, job.weights + rest, job.rotation);
        if (job.turns)
            volk_32fc_x2_multiply_32fc(spare, spare, job.turns, d_size);
        return spare;
    }

    const std::size_t d_size;
};

class fftw_fourier final : public row_by_row
{
public:
    fftw_fourier(int size, bool forward)
        : row_by_row(size),
          d_fft(size),
          d_transform(forward ? &dev::cpu_fft::forward : &dev::cpu_fft::inverse),
          d_samples(dev::cpu_device(), size),
          d_bins(dev::cpu_device(), size)
    {
    }

    void transform(const fourier_job& job, const complex* in, complex* out) override
    {
        const complex* samples = weighed(job, in, d_samples.data());
        if (!is_aligned(samples)) {
            std::copy_n(samples, d_size, d_samples.data());
            samples = d_samples.data();
        }
        complex* bins = is_aligned(out) ? out : d_bins.data();
        (d_fft.*d_transform)(samples, bins);
        if (bins != out)
            std::copy_n(bins, d_size, out);
    }

private:
    static bool is_aligned(const complex* row)
    {
        return reinterpret_cast<std::uintptr_t>(row) % 64 == 0;
    }

    const dev::cpu_fft d_fft;
    void (dev::cpu_fft::*const d_transform)(const complex*, complex*) const;
    const dev::array<complex> d_samples, d_bins;
};

class matrix_fourier final : public row_by_row
{
public:
    matrix_fourier(int size, matrix_fft fft) : row_by_row(size), d_fft(std::move(fft)) {}

    void transform(const fourier_job& job, const complex* in, complex* out) override
    {
        if (job.rotation == 0 && !job.turns)
            d_fft.run(in, job.weights, out);
        else
            d_fft.run(weighed(job, in, out), nullptr, out);
    }

private:
    matrix_fft d_fft;
};

std::unique_ptr<row_by_row> make_fastest(int size, bool forward);

class chirp_fourier final : public row_by_row
{
public:
    chirp_fourier(int size, bool forward)
        : row_by_row(size),
          d_length(length_for(size)),
          d_fft(make_fastest(d_length, true)),
          d_spectrum(dev::cpu_device(), d_length),
          d_points(dev::cpu_device(), d_length),
          d_bins(dev::cpu_device(), d_length)
    {
        bluestein tables(size, forward, d_length);
        d_chirp = std::move(tables.chirp);
        d_fft->transform({}, tables.taps.data(), d_bins.data());
        volk_32fc_conjugate_32fc(d_spectrum.data(), d_bins.data(), d_length);
    }

    // The convolution's inverse is a forward transform between two conjugations.
    void transform(const fourier_job& job, const complex* in, complex* out) override
    {
        complex *const points = d_points.data(), *const bins = d_bins.data();
        volk_32fc_x2_multiply_32fc(
            points, weighed(job, in, points), d_chirp.data(), d_size);
        std::fill(points + d_size, points + d_length, complex());
        d_fft->transform({}, points, bins);
        volk_32fc_x2_multiply_conjugate_32fc(bins, d_spectrum.data(), bins, d_length);
        d_fft->transform({}, bins, points);
        volk_32fc_x2_multiply_conjugate_32fc(out, d_chirp.data(), points, d_size);
    }

private:
    //! Some quarters of a power of two, or sixteenths where FFTW does not take it.
    static int length_for(int size)
    {
        const int power = next_power_of_two(2 * size);
        return round_up(2 * size, power / (power <= max_cached ? 4 : 16));
    }

    const int d_length;
    const std::unique_ptr<row_by_row> d_fft;
    std::vector<complex> d_chirp;
    const dev::array<complex> d_spectrum; //!< Of the taps, and conjugated.
    const dev::array<complex> d_points, d_bins;
};

std::unique_ptr<row_by_row> make_fastest(int size, bool forward)
{
    if (takes_fftw(size)) {
        if (size <= max_measured)
            dev::cpu_fft::measure(size, forward);
        return std::make_unique<fftw_fourier>(size, forward);
    }
    if (auto fft = matrix_fft::of(size, forward))
        return std::make_unique<matrix_fourier>(size, std::move(*fft));
    return std::make_unique<chirp_fourier>(size, forward);
}

} // namespace

std::unique_ptr<fourier_engine> make_fourier_cpu(const fourier_design& design)
{
    if (!takes_fftw(design.size) && design.size <= max_short &&
        largest_prime_in(design.size) <= lane_fft::max_prime)
        return make_short_fourier_cpu(design);
    return make_fastest(design.size, design.forward);
}

} // namespace gr::gpudsp
