// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "filter/channel_mixer.h"
#include "filter/delay_line.h"
#include "filter/fir_settings.h"
#include "runtime/handover.h"

namespace gr::gpudsp {

/*!
 * A filter as an operation: it carries the past, the position within the ratio and the
 * oscillators from chunk to chunk, and gives each output as soon as its input is there.
 */
class fir_stream final : public runtime::operation
{
public:
    //! \p method overrides the choice of algorithm, for tests and benchmarks.
    fir_stream(dev::device& device,
               const fir_settings& settings,
               std::optional<fir_method> method = {});
    ~fir_stream() override;

    //! Prepares other taps or centres, on any thread. The rest must stay as it was.
    void update(const fir_settings& settings);

    //! Puts the latest update into effect, if there is one. No chunk may be in flight.
    bool refresh();

    //! Begins a new stream. No chunk may be in flight.
    void reset();

    //! Those in effect.
    const fir_settings& settings() const;

    std::size_t output_size(std::size_t items) const override;
    void enqueue(const runtime::chunk& chunk) override;

private:
    struct plan;

    void run_bank(fir_job job, const runtime::chunk& chunk);

    dev::device& d_device;
    const std::unique_ptr<dev::stream> d_stream; //!< For refresh() and reset().
    std::unique_ptr<plan> d_plan;
    runtime::handover<plan> d_next;

    //! False while the chunks' own history is enough, and the delay line is not kept up.
    bool d_past_is_current = true;

    // With P phases and a decimation of D, inputs lie P ticks apart and outputs D.
    std::int64_t d_ticks = 0; //!< From the next input to the next output.
    std::int64_t d_phase = 0; //!< The branch that gives the next output.

    std::vector<channel_outlet> d_outlets;
    dev::array<std::complex<float>> d_bank_rows;
};

} // namespace gr::gpudsp
