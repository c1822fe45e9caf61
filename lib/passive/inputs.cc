// SPDX-License-Identifier: GPL-3.0-or-later

#include "passive/inputs.h"
#include "arguments.h"

namespace gr::gpudsp::passive {

static constexpr int max_delay = 1 << 24;

delay_range::delay_range(int delay_min, int delay_max, int max_count)
    : first(require_range("delay_min", delay_min, -max_delay, max_delay)),
      count(
          require_range(
              "delay_max", delay_max, first, std::min(first + max_count - 1, max_delay)) -
          first + 1),
      lag(std::max(0, -first)),
      reach(lag + std::max(0, delay_max))
{
}

} // namespace gr::gpudsp::passive
