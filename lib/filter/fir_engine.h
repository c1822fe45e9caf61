// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// The stateless core of every filter: a set of decimating FIR branches on one input.

#include "device/backend.h"
#include "integers.h"
#include <array>
#include <complex>
#include <optional>

namespace gr::gpudsp {

enum class sample_type { int16, float32, complex64 };

constexpr std::size_t size_of(sample_type type)
{
    return type == sample_type::int16 ? 2 : type == sample_type::float32 ? 4 : 8;
}

//! All that the choice of an algorithm depends on.
struct fir_shape {
    sample_type input = sample_type::complex64;
    sample_type output = sample_type::complex64;
    bool complex_taps = false;
    int decimation = 1;     //!< Input samples per cycle (one output of each branch).
    int branches = 1;       //!< The phases of a resampler, or the channels of a bank.
    int length = 1;         //!< Taps per branch.
    bool staggered = false; //!< The branches are spread over the cycle, as phases are.

    //! How many samples after the start of a cycle the newest one of a branch lies.
    GPUDSP_SHARED int delay(int branch) const
    {
        return staggered
                   ? static_cast<int>(std::int64_t{ branch } * decimation / branches)
                   : 0;
    }

    GPUDSP_SHARED int last_delay() const { return delay(branches - 1); }

    //! Taps in each of the `decimation` sub-filters of a branch in polyphase form.
    int polyphase_length() const { return divide_up(length + last_delay(), decimation); }

    //! For real signals, one complex transform carries two segments.
    bool is_real() const { return output != sample_type::complex64; }
};

/*!
 * Branch b gives `y[q] = sum g[b][k] x[start + q decimation + delay(b) - k]` in cycle q.
 */
struct fir_design {
    fir_shape shape;
    std::vector<std::complex<float>> taps; //!< g[b][k].

    /*!
     * The same as `p[b][d][j]`, each sub-filter padded with zeros to \p padded taps:
     * `y[q] = sum p[b][d][j] x[start + (q - j) decimation + last_delay() - d]`.
     */
    std::vector<std::complex<float>> polyphase_taps(std::size_t padded, float gain) const;
};

//! An oscillator's phase as a 64-bit fraction of a turn, which wraps but never drifts.
struct rotation {
    std::uint64_t phase = 0;
    std::uint64_t step = 0;

    GPUDSP_SHARED bool is_active() const { return phase != 0 || step != 0; }
    GPUDSP_SHARED std::uint64_t at(std::int64_t index) const
    {
        return phase + static_cast<std::uint64_t>(index) * step;
    }
};

//! One segment of a stream. Positions count from `in`; outside both arrays x is zero.
struct fir_job {
    const void* past; //!< The `past_size` samples before `in`.
    std::int64_t past_size;
    const void* in;
    std::int64_t in_size;

    std::int64_t start;
    std::int64_t cycles;

    void* out;
    std::int64_t out_size;
    std::int64_t cycle_stride;
    std::int64_t branch_stride;
    std::int64_t skip; //!< Outputs of cycle 0 that an earlier job has made.

    rotation turn; //!< Cycle q is multiplied by `turn.at(q)`. Complex output only.

    //! Where an output goes, or -1 if it is not part of this job.
    GPUDSP_SHARED std::int64_t place(std::int64_t cycle, int branch) const
    {
        const std::int64_t index = cycle * cycle_stride + branch * branch_stride - skip;
        return cycle < cycles && index >= 0 && index < out_size ? index : -1;
    }
};

//! Where one channel of a bank goes, and the oscillator that shifts it to zero.
struct channel_outlet {
    std::complex<float>* out;
    rotation turn;
};

//! Band-pass outputs of a bank, one row per channel, on their way to the outlets.
struct mixer_job {
    const std::complex<float>* rows;
    std::int64_t pitch;
    std::int64_t count;      //!< Outputs per channel.
    std::int64_t out_stride; //!< 1 for ports, or the length of the output vector.
    //! As many as fit in a kernel's arguments. Spare ones have no `out`.
    std::array<channel_outlet, 128> outlets{};
};

void run_on_cpu(const mixer_job& job);
void run_on_cuda(const mixer_job& job, dev::stream& stream);

//! Overlap-save sums this many sub-streams in floats, and those sums in doubles.
constexpr int substreams_per_sum = 1024;

class fir_engine
{
public:
    virtual ~fir_engine() = default;
    virtual void run(const fir_job& job, dev::stream& stream) = 0;
};

enum class fir_algorithm {
    tiled,   //!< Direct form, many outputs at a time; for few taps.
    direct,  //!< Direct form for any ratio.
    fused,   //!< Overlap-save within one kernel; GPUs only.
    spectral //!< Overlap-save on FFTW or cuFFT, of any length.
};

struct fir_method {
    fir_algorithm algorithm = fir_algorithm::direct;
    int transform = 0; //!< Points, for overlap-save.
    double cost = 0;   //!< Estimated time per cycle, comparable on one device.
};

//! Every method that is valid for the shape on the device, cheapest first. Never empty.
std::vector<fir_method> fir_methods(dev::device& device, const fir_shape& shape);

//! By default, with the cheapest method.
std::unique_ptr<fir_engine> make_fir_engine(dev::device& device,
                                            const fir_design& design,
                                            std::optional<fir_method> wanted = {});

} // namespace gr::gpudsp
