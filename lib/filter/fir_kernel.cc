// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/fir_stream.h"
#include "runtime/array_runner.h"
#include <gnuradio/gpudsp/device.h>
#include <gnuradio/gpudsp/kernel/fir.h>

namespace gr::gpudsp::kernel {

//! A filter that takes turns on the rows of an array.
template <class IN_T, class OUT_T, class TAP_T>
struct fir<IN_T, OUT_T, TAP_T>::impl final : operation {
    impl(dev::device& device, const fir_settings& settings)
        : operation(device, settings.format()), filter(device, settings), runner(*this)
    {
    }

    std::size_t output_size(std::size_t items) const override
    {
        return filter.output_size(items);
    }

    void enqueue(const chunk& chunk) override
    {
        delay_line& past = filter.past();
        if (rows == 1 || past.size() == 0)
            return filter.enqueue(chunk);
        char* saved = pasts.data() + row * past.size();
        past.append(chunk.stream, saved, past.size());
        filter.enqueue(chunk);
        chunk.stream.copy(saved, past.data(), past.size());
    }

    fir_stream filter;
    runtime::array_runner runner;

    // The stream since the latest reset.
    std::size_t rows = 1, row = 0;
    std::uint64_t inputs = 0, outputs = 0; //!< In each row.
    dev::array<char> pasts; //!< Each row's delay line, if there are several.
};

template <class IN_T, class OUT_T, class TAP_T>
fir<IN_T, OUT_T, TAP_T>::fir(const std::vector<TAP_T>& taps,
                             int interpolation,
                             int decimation,
                             const std::string& device)
    : d_impl(std::make_unique<impl>(
          dev::select(device),
          fir_settings::of<IN_T, OUT_T>(taps, interpolation, decimation)))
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
std::size_t fir<IN_T, OUT_T, TAP_T>::push(const IN_T* in,
                                          std::size_t rows,
                                          std::size_t count,
                                          OUT_T* out,
                                          std::size_t out_stride)
{
    impl& self = *d_impl;
    const std::size_t produced = output_size(count);
    if (self.inputs > 0 && rows != self.rows)
        refuse("the number of rows",
               rows,
               fmt::format("stay {} until the flush", self.rows));
    require(out_stride >= produced, "out_stride", out_stride, "hold a row's outputs");
    if (rows == 0 || count == 0)
        return produced;
    const std::less_equal<const void*> precedes;
    require(precedes(in + rows * count, out) ||
                precedes(out + (rows - 1) * out_stride + produced, in),
            "out",
            "overlapping the input",
            "be apart from it");

    if (self.inputs == 0 && rows > 1)
        self.pasts = dev::array<char>::zeros(self.compute_device(),
                                             rows * self.filter.past().size());
    self.rows = rows;
    const fir_stream::position start = self.filter.tell();
    for (self.row = 0; self.row < rows; ++self.row) {
        self.filter.seek(start);
        self.runner.run(in + self.row * count, count, { out + self.row * out_stride });
    }
    self.inputs += count;
    self.outputs += produced;
    return produced;
}

template <class IN_T, class OUT_T, class TAP_T>
std::vector<OUT_T> fir<IN_T, OUT_T, TAP_T>::flush()
{
    const fir_settings& settings = d_impl->filter.settings();
    const std::size_t up = settings.interpolation, rows = d_impl->rows;
    std::vector<OUT_T> tail;
    if (d_impl->inputs > 0 && settings.taps.size() > up) {
        const std::size_t wanted =
            divide_up((d_impl->inputs - 1) * up + settings.taps.size(),
                      settings.decimation) -
            d_impl->outputs;
        // Whole inputs may give a few outputs beyond the convolution's end.
        const std::size_t zeros = (settings.taps.size() - 1) / up,
                          given = output_size(zeros);
        std::vector<OUT_T> padded(rows * given);
        push(std::vector<IN_T>(rows * zeros).data(), rows, zeros, padded.data(), given);
        for (std::size_t row = 0; row < rows; ++row)
            std::copy_n(padded.data() + row * given, wanted, std::back_inserter(tail));
    }
    reset();
    return tail;
}

template <class IN_T, class OUT_T, class TAP_T>
void fir<IN_T, OUT_T, TAP_T>::reset()
{
    d_impl->filter.reset();
    d_impl->inputs = d_impl->outputs = 0;
}

template class fir<gr_complex, gr_complex, gr_complex>;
template class fir<gr_complex, gr_complex, float>;
template class fir<float, gr_complex, gr_complex>;
template class fir<float, float, float>;

} // namespace gr::gpudsp::kernel
