// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gr_complex.h>
#include <memory>
#include <string>
#include <vector>

namespace gr::gpudsp::kernel {

/*!
 * \brief fir_filter_blk on arrays, without a flowgraph.
 *
 * The outputs of all pushes and the flush, joined, are the full convolution, decimated:
 * SciPy's `upfirdn()`, with the taps padded to at least `interpolation`.
 * Arrays may lie in host memory, where pinned memory is faster, or on the filter's GPU.
 * Each call is complete on return. One thread uses an object at a time.
 */
template <class IN_T, class OUT_T, class TAP_T>
class GPUDSP_API fir
{
public:
    explicit fir(const std::vector<TAP_T>& taps,
                 int decimation = 1,
                 const std::string& device = "auto")
        : fir(taps, 1, decimation, device)
    {
    }
    fir(const std::vector<TAP_T>& taps,
        int interpolation,
        int decimation,
        const std::string& device = "auto");
    //! freq_xlating_fir_filter on arrays. The output must be complex.
    fir(const std::vector<TAP_T>& taps,
        int decimation,
        double center_freq,
        double sampling_freq,
        const std::string& device = "auto");
    fir(fir&&) noexcept;
    fir& operator=(fir&&) noexcept;
    ~fir();

    std::string device() const;

    //! How many outputs a push of \p count samples would give now.
    std::size_t output_size(std::size_t count) const;

    //! Returns the number of outputs. \p out must hold them and not overlap \p in.
    std::size_t push(const IN_T* in, std::size_t count, OUT_T* out)
    {
        return push(in, 1, count, out, output_size(count));
    }
    std::vector<OUT_T> push(const std::vector<IN_T>& in)
    {
        std::vector<OUT_T> out(output_size(in.size()));
        push(in.data(), in.size(), out.data());
        return out;
    }

    /*!
     * Filters \p rows rows of \p count samples, each with a history of its own. The rows
     * of \p out start \p out_stride apart. Returns the outputs in each. \p rows must
     * stay the same until the stream ends.
     */
    std::size_t push(const IN_T* in,
                     std::size_t rows,
                     std::size_t count,
                     OUT_T* out,
                     std::size_t out_stride);

    //! The tail of the convolution, row after row. The next push starts a new stream.
    std::vector<OUT_T> flush();
    //! Starts a new stream without computing the tail.
    void reset();

private:
    struct impl;
    std::unique_ptr<impl> d_impl;
};

using fir_ccc = fir<gr_complex, gr_complex, gr_complex>;
using fir_ccf = fir<gr_complex, gr_complex, float>;
using fir_fcc = fir<float, gr_complex, gr_complex>;
using fir_fff = fir<float, float, float>;

} // namespace gr::gpudsp::kernel
