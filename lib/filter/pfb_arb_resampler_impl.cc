// SPDX-License-Identifier: GPL-3.0-or-later

#include "filter/delay_line.h"
#include "filter/filter_jobs.h"
#include "filter/fir_settings.h"
#include "runtime/handover.h"
#include "runtime/peer.h"
#include "runtime/radio_tags.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/pfb_arb_resampler.h>
#include <gnuradio/math.h>
#include <spdlog/fmt/ranges.h>
#include <cstring>
#include <iostream>
#include <numeric>

namespace gr::gpudsp {
namespace {

using four_floats = float __attribute__((vector_size(16)));

inline four_floats load(const float* from)
{
    four_floats values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

//! The sum of \p count samples times their taps, moved by \p fraction of their slopes.
template <class T>
[[gnu::always_inline]] inline T
dot(const T* x, const float* taps, const float* slopes, float fraction, int count)
{
    const auto* parts = reinterpret_cast<const float*>(x);
    four_floats low{}, high{};
    std::ptrdiff_t k = 0;
    for (; k + 4 <= count; k += 4) {
        const four_floats h = load(taps + k) + fraction * load(slopes + k);
        if constexpr (std::is_same_v<T, float>) {
            low += h * load(parts + k);
        } else {
            low += four_floats{ h[0], h[0], h[1], h[1] } * load(parts + 2 * k);
            high += four_floats{ h[2], h[2], h[3], h[3] } * load(parts + 2 * k + 4);
        }
    }
    low += high;
    T sum;
    if constexpr (std::is_same_v<T, float>)
        sum = (low[0] + low[2]) + (low[1] + low[3]);
    else
        sum = { low[0] + low[2], low[1] + low[3] };
    for (; k < count; ++k)
        sum += x[k] * (taps[k] + fraction * slopes[k]);
    return sum;
}

template <class T>
GPUDSP_VECTORIZE void resample(const arb_resampling_job<T> job)
{
    for (std::int64_t m = 0; m < job.count; ++m) {
        const auto [newest, taps, fraction] = job.place_of(m);
        const float* slopes = taps + job.length;
        const int old = std::max(job.length - 1 - newest, 0), fresh = job.length - old;
        job.out[m] =
            dot(job.in + newest + 1 - fresh, taps + old, slopes + old, fraction, fresh);
        if (old > 0)
            job.out[m] += dot(job.past + newest, taps, slopes, fraction, old);
    }
}

// With these limits and that of the rate, no position in a call reaches 2^31 arms.
constexpr int max_arms = 4096;
constexpr int max_call_arms = 1 << 30;

constexpr double turn = 2 * GR_M_PI;

//! The table of an arb_resampling_job.
std::vector<float> table_of(const std::vector<float>& taps, std::size_t arms)
{
    const std::size_t length = divide_up(taps.size(), arms);
    std::vector<float> table(2 * arms * length);
    for (std::size_t i = 0; i < taps.size(); ++i) {
        const std::size_t place = i % arms * 2 * length + length - 1 - i / arms;
        table[place] = taps[i];
        table[place + length] = i + 1 < taps.size() ? taps[i + 1] - taps[i] : 0;
    }
    return table;
}

template <class T>
class arb_resampler_impl final : public pfb_arb_resampler<T>
{
public:
    arb_resampler_impl(float rate,
                       const std::vector<float>& taps,
                       int arms,
                       const std::string& device)
        : pfb_arb_resampler<T>("gpudsp_pfb_arb_resampler", format_of(taps, arms), device),
          d_arms(arms),
          d_first_arm(static_cast<int>(taps.size() / 2 % arms)),
          d_arm(d_first_arm)
    {
        set_rate(rate);
        this->set_relative_rate(rate);
        set_taps(taps);
        d_plan.refresh();
        runtime::peer::of(*this)->take_ratio = [this] { return take_ratio(); };
    }

    void set_taps(const std::vector<float>& taps) override
    {
        require_taps(taps);
        d_plan.post(this->compute_device(), taps, d_arms);
        d_taps.set(taps);
    }

    std::vector<std::vector<float>> taps() const override
    {
        return polyphase_branches(d_taps.get(), d_arms);
    }

    void print_taps() const override
    {
        int index = 0;
        for (const std::vector<float>& arm : taps())
            std::cout << fmt::format(
                "filter[{}]: [ {:.4e}]\n", index++, fmt::join(arm, " "));
        std::cout.flush();
    }

    int taps_per_filter() const override
    {
        return static_cast<int>(divide_up(d_taps.get().size(), d_arms));
    }

    void set_rate(float rate) override
    {
        require(rate >= 1e-5F && rate <= 1000, "rate", rate, "be from 1e-05 to 1000");
        d_next_rate = rate;
    }

    void set_phase(float ph) override
    {
        require(ph >= 0 && ph < turn, "ph", ph, "be from 0 up to 2 pi");
        d_next_arm = std::min(static_cast<int>(ph / arm_angle()), d_arms - 1);
    }

    float phase() const override
    {
        const int next = d_next_arm;
        return static_cast<float>(next < 0 ? d_arm.load() : next) * arm_angle();
    }

    int interpolation_rate() const override { return d_arms; }
    int decimation_rate() const override
    {
        return static_cast<int>(arms_per_output(d_next_rate));
    }
    float fractional_rate() const override
    {
        return std::fmod(arms_per_output(d_next_rate), 1.0F);
    }

    int group_delay() const override
    {
        return static_cast<int>(
            std::lround(static_cast<float>(d_next_rate * (taps_per_filter() - 1.0) / 2)));
    }

    float phase_offset(float freq, float fs) const override
    {
        const double travel = 1.0 * group_delay() * arms_per_output(d_next_rate);
        const double gained = std::fmod(d_first_arm + travel, d_arms) - d_first_arm;
        return static_cast<float>(turn * freq / fs * gained / d_arms);
    }

    std::size_t output_size(std::size_t items) const override
    {
        return divide_up(std::max<std::int64_t>(ticks_in(items) - d_position, 0), d_step);
    }

    void enqueue(const chunk& chunk) override
    {
        const auto count = static_cast<std::int64_t>(output_size(chunk.items));
        const auto* past = reinterpret_cast<const T*>(d_plan->past.data());
        const T* in = chunk.input<T>();
        T* out = chunk.output<T>();
        const arb_resampling_job<T> job{
            d_plan->table.data(), d_arms, d_plan->length, past, in, out, count,
            d_position,           d_step
        };
        if (count > 0)
            run_job(job, chunk.stream);
        d_plan->past.append(chunk.stream, chunk.in[0], chunk.items * sizeof(T));
        d_position += count * d_step - ticks_in(chunk.items);
        d_arm = static_cast<int>(d_position / ticks_per_arm % d_arms);
    }

private:
    //! All that depends on the taps.
    struct plan {
        plan(dev::device& device, const std::vector<float>& taps, int arms)
            : length(static_cast<int>(divide_up(taps.size(), arms))),
              table(device, table_of(taps, arms)),
              past(device, (length - 1) * sizeof(T))
        {
        }

        const int length;
        const dev::array<float> table;
        delay_line past;
    };

    //! An input, and where it falls among the outputs. Tags are placed from there.
    struct origin {
        std::uint64_t input = 0;
        double output = 0;
    };

    //! The ratio follows from take_ratio().
    static stream_format format_of(const std::vector<float>& taps, int arms)
    {
        auto format = stream_format::sync(sizeof(T));
        format.memory = taps.size() / require_range("filter_size", arms, 1, max_arms);
        return format;
    }

    // A float, as in the stock block. Only under one arm do that block's sums drift.
    float arms_per_output(float rate) const { return static_cast<float>(d_arms) / rate; }
    float arm_angle() const { return static_cast<float>(turn / d_arms); }
    std::int64_t ticks_in(std::size_t items) const
    {
        return static_cast<std::int64_t>(items) * d_arms * ticks_per_arm;
    }
    double true_rate() const
    {
        return static_cast<double>(ticks_in(1)) / static_cast<double>(d_step);
    }

    std::optional<std::pair<std::size_t, std::size_t>> take_ratio()
    {
        const float rate = d_next_rate;
        if (rate == d_rate)
            return std::nullopt;
        d_origin.output += static_cast<double>(d_consumed - d_origin.input) * true_rate();
        d_origin.input = d_consumed;
        d_rate = rate;
        d_step = std::llround(arms_per_output(rate) * ticks_per_arm);

        const std::size_t down =
            (1 << 30) / next_power_of_two(static_cast<std::size_t>(rate) + 1);
        auto up = static_cast<std::size_t>(true_rate() * static_cast<double>(down));
        up += up * d_step != down * ticks_in(1); // Rounds up. Both sides may wrap around.
        const std::size_t common = std::gcd(up, down);
        return std::pair(up / common, down / common);
    }

    //! By the nominal rate, as in the stock block, and the whole outputs that it is off.
    double place_of(std::uint64_t input) const
    {
        const auto items = static_cast<double>(input - d_origin.input);
        return d_origin.output + items * d_rate +
               std::trunc(items * (true_rate() - d_rate));
    }

    void begin_stream(bool /*resumed*/) override
    {
        d_plan.refresh();
        d_plan->past.clear();
        d_position = d_first_arm * ticks_per_arm;
        d_arm = d_first_arm;
        d_origin = {};
        d_consumed = 0;
    }

    std::size_t begin_call(std::size_t items) override
    {
        d_plan.refresh([this](plan& next) { next.past.take_over(d_plan->past); });
        if (const int arm = d_next_arm.exchange(-1); arm >= 0)
            d_position += (arm - d_arm.exchange(arm)) * ticks_per_arm;

        items = std::min<std::size_t>(items, max_call_arms / d_arms);
        if (this->tag_propagation_policy() == block::TPP_CUSTOM)
            move_tags(items);
        d_consumed += items;
        return items;
    }

    // The base would place tags as if the rate had never changed.
    bool forward_tag(tag_t& /*tag*/, int /*input*/, int /*output*/) override
    {
        return false;
    }

    void move_tags(std::size_t items)
    {
        this->get_tags_in_window(d_tags_seen, 0, 0, items);
        for (tag_t& tag : d_tags_seen) {
            tag.offset = std::max<std::uint64_t>(std::llround(place_of(tag.offset)),
                                                 this->nitems_written(0));
            runtime::scale_rate(tag, true_rate(), 1);
            this->add_item_tag(0, tag);
        }
    }

    const int d_arms, d_first_arm;

    // Shared with the setters and getters.
    runtime::setting<std::vector<float>> d_taps;
    runtime::handover<plan> d_plan;
    std::atomic<float> d_next_rate{ 1 };
    std::atomic<int> d_next_arm{ -1 };
    std::atomic<int> d_arm; //!< The next output's.

    float d_rate = 0;
    std::int64_t d_step = ticks_per_arm; //!< Ticks from one output to the next.
    std::int64_t d_position = 0; //!< Ticks from the next input to the next output.
    std::uint64_t d_consumed = 0;
    origin d_origin;
    std::vector<tag_t> d_tags_seen;
};

} // namespace

template <class T>
void run_on_cpu(const arb_resampling_job<T>& job)
{
    resample(job);
}

template <class T>
auto pfb_arb_resampler<T>::make(float rate,
                                const std::vector<float>& taps,
                                int filter_size,
                                const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<arb_resampler_impl<T>>(
        rate, taps, filter_size, device);
}

template class pfb_arb_resampler<gr_complex>;
template class pfb_arb_resampler<float>;

} // namespace gr::gpudsp
