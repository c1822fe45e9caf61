// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_stream.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/kernel/fir.h>

namespace gr::gpudsp::kernel {

template <class IN_T, class OUT_T, class TAP_T>
struct fir<IN_T, OUT_T, TAP_T>::impl {
    impl(dev::device& device, const fir_settings& settings)
        : filter(device, settings), runner(filter)
    {
    }

    fir_stream filter;
    runtime::array_runner runner;
    bool has_begun = false;
};

template <class IN_T, class OUT_T, class TAP_T>
fir<IN_T, OUT_T, TAP_T>::fir(const std::vector<TAP_T>& taps,
                             int decimation,
                             const std::string& device)
    : d_impl(std::make_unique<impl>(dev::select(device),
                                    fir_settings::of<IN_T, OUT_T>(taps, 1, decimation)))
{
}

template <class IN_T, class OUT_T, class TAP_T>
fir<IN_T, OUT_T, TAP_T>::fir(const std::vector<TAP_T>& taps,
                             int decimation,
                             double center_freq,
                             double sampling_freq,
                             const std::string& device)
{
    require(std::is_same_v<OUT_T, gr_complex>,
            "the output",
            "real",
            "be complex in a filter with a center_freq");
    auto settings = fir_settings::of<IN_T, OUT_T>(taps, 1, decimation);
    settings.center_freqs = { center_freq };
    settings.sampling_freq = sampling_freq;
    d_impl = std::make_unique<impl>(dev::select(device), settings);
}

template <class IN_T, class OUT_T, class TAP_T>
fir<IN_T, OUT_T, TAP_T>::fir(fir&&) noexcept = default;

template <class IN_T, class OUT_T, class TAP_T>
auto fir<IN_T, OUT_T, TAP_T>::operator=(fir&&) noexcept -> fir& = default;

template <class IN_T, class OUT_T, class TAP_T>
fir<IN_T, OUT_T, TAP_T>::~fir() = default;

template <class IN_T, class OUT_T, class TAP_T>
std::string fir<IN_T, OUT_T, TAP_T>::device() const
{
    return d_impl->filter.compute_device().name();
}

template <class IN_T, class OUT_T, class TAP_T>
std::size_t fir<IN_T, OUT_T, TAP_T>::output_size(std::size_t count) const
{
    return d_impl->filter.output_size(count);
}

template <class IN_T, class OUT_T, class TAP_T>
std::size_t fir<IN_T, OUT_T, TAP_T>::push(const IN_T* in, std::size_t count, OUT_T* out)
{
    const std::size_t produced = d_impl->runner.run(in, count, { out });
    d_impl->has_begun = d_impl->has_begun || count > 0;
    return produced;
}

template <class IN_T, class OUT_T, class TAP_T>
std::vector<OUT_T> fir<IN_T, OUT_T, TAP_T>::push(const std::vector<IN_T>& in)
{
    std::vector<OUT_T> out(output_size(in.size()));
    push(in.data(), in.size(), out.data());
    return out;
}

template <class IN_T, class OUT_T, class TAP_T>
std::vector<OUT_T> fir<IN_T, OUT_T, TAP_T>::flush()
{
    const std::size_t zeros =
        d_impl->has_begun ? d_impl->filter.settings().taps.size() - 1 : 0;
    std::vector<OUT_T> tail = push(std::vector<IN_T>(zeros));
    reset();
    return tail;
}

template <class IN_T, class OUT_T, class TAP_T>
void fir<IN_T, OUT_T, TAP_T>::reset()
{
    d_impl->filter.reset();
    d_impl->has_begun = false;
}

template class fir<gr_complex, gr_complex, gr_complex>;
template class fir<gr_complex, gr_complex, float>;
template class fir<float, gr_complex, gr_complex>;
template class fir<float, float, float>;

} // namespace gr::gpudsp::kernel
