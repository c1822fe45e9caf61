// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "detect/trend.h"
#include <gnuradio/gpudsp/trend_check.h>

namespace gr::gpudsp {

template <class T>
class trend_check_impl final : public trend_check<T>
{
    static_assert(sizeof(T) == sizeof(std::int32_t)); // So both sides' items are alike.

public:
    trend_check_impl(int vlen, int duration, const std::string& device)
        : trend_check<T>("gpudsp_trend_check",
                         stream_format::sync(item_bytes<T>("vlen", vlen)),
                         device),
          d_cols(vlen),
          d_duration(require_range("duration", duration, 1, max_cells))
    {
    }

    void enqueue(const chunk& chunk) override
    {
        const auto rows = static_cast<std::int64_t>(chunk.items);
        auto* out = chunk.output<std::int32_t>();
        const trend_job<T> job{ chunk.input<T>(), out, rows, d_cols, d_duration };
        run_job(job, chunk.stream);
    }

private:
    const int d_cols, d_duration;
};

template <class T>
auto trend_check<T>::make(int vlen, int duration, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<trend_check_impl<T>>(vlen, duration, device);
}

template class trend_check<std::int32_t>;
template class trend_check<float>;

} // namespace gr::gpudsp
