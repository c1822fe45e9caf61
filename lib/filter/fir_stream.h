// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "filter/delay_line.h"
#include "filter/fir_settings.h"
#include "runtime/handover.h"

namespace gr::gpudsp {

/*!
 * A filter as an operation: it carries the history, the position within the ratio and the
 * oscillators from chunk to chunk, and gives each output as soon as its input is there.
 */
class fir_stream final : public operation
{
public:
    //! \p method overrides the choice of algorithm, for tests and benchmarks.
    fir_stream(dev::device& device,
               const fir_settings& settings,
               std::optional<fir_method> method = {});
    ~fir_stream() override;

    // These four are thread-safe.

    //! Stages new taps or centres for the next refresh(). On error nothing changes.
    void change(const std::function<void(fir_settings&)>& edit);
    //! With every change, whether it is in effect yet or not.
    fir_settings latest() const;

    template <class Tap>
    void set_taps(const std::vector<Tap>& taps)
    {
        change([&](fir_settings& next) { next.taps.assign(taps.begin(), taps.end()); });
    }

    //! Padded with zeros to a multiple of the interpolation, as in the stock blocks.
    template <class Tap>
    std::vector<Tap> taps() const
    {
        const fir_settings current = latest();
        std::vector<Tap> result(round_up(current.taps.size(), current.interpolation));
        for (std::size_t k = 0; k < current.taps.size(); ++k) {
            if constexpr (std::is_same_v<Tap, float>)
                result[k] = current.taps[k].real();
            else
                result[k] = current.taps[k];
        }
        return result;
    }

    //! Puts the latest change into effect, if there is one. No chunk may be in flight.
    bool refresh();

    //! Begins a new stream, aligned for the current taps. No chunk may be in flight.
    void reset();

    //! Those in effect.
    const fir_settings& settings() const;

    // With these, several streams of one channel each can take turns on the filter.

    struct position {
        std::int64_t ticks, phase;
        rotation turn;
    };
    position tell() const { return { d_ticks, d_phase, d_outlets.front().turn }; }
    void seek(const position& to);
    //! The latest inputs, if the chunks bring no history.
    delay_line& past();

    std::size_t output_size(std::size_t items) const override;
    void enqueue(const chunk& chunk) override;

private:
    struct plan;

    void run_bank(fir_job job, const chunk& chunk);

    runtime::handover<plan> d_plan;
    mutable std::mutex d_latest_mutex;
    fir_settings d_latest;

    //! False while the chunks' own history is enough, and the delay line is not updated.
    bool d_past_is_current = true;

    // With P phases and a decimation of D, inputs lie P ticks apart and outputs D.
    std::int64_t d_ticks = 0; //!< From the next input to the next output.
    std::int64_t d_phase = 0; //!< The branch that gives the next output.

    std::vector<channel_outlet> d_outlets;
    dev::array<std::complex<float>> d_bank_rows;
};

} // namespace gr::gpudsp
