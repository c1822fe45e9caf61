// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/window_sums.h"
#include "vectorize.h"
#include <algorithm>

namespace gr::gpudsp {

GPUDSP_VECTORIZE static void
add_vectors(float* to, const float* a, const float* b, std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i)
        to[i] = a[i] + b[i];
}

void add(float* to, const float* a, const float* b, std::size_t count)
{
    add_vectors(to, a, b, count);
}

void window_sums::operator()(float* to,
                             const float* from,
                             std::size_t count,
                             std::size_t stride,
                             std::size_t length)
{
    if (length == 0)
        std::fill_n(to, count, 0.0F);

    // `from` holds sums of `width` cells. Each set bit of the length adds one such sum.
    std::size_t covered = 0;
    for (std::size_t width = 1; covered < length; width *= 2) {
        if (length == 2 * width) {
            add(to, from, from + width * stride, count);
            return;
        }
        if ((length & width) != 0) {
            if (covered == 0)
                std::copy_n(from, count, to);
            else
                add(to, to, from + covered * stride, count);
            covered += width;
        }
        if (covered < length) {
            add(d_even.data(),
                from,
                from + width * stride,
                count + (length - 2 * width) * stride);
            from = d_even.data();
            d_even.swap(d_odd);
        }
    }
}

} // namespace gr::gpudsp
