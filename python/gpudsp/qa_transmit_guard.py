# SPDX-License-Identifier: GPL-3.0-or-later
"""transmit_guard, on streams whose samples hold their own positions."""

import numpy as np
import pmt
import qa_support as qa
from gnuradio import gpudsp

RATE, LENGTH, MARGIN = 2**16, 2**18, 16384


def event(code, position):
    whole, fraction = divmod(position / RATE, 1)
    time = pmt.cons(pmt.from_long(qa.EPOCH + int(whole)), pmt.from_double(fraction))
    fields = pmt.dict_add(pmt.make_dict(), pmt.intern("time_spec"), time)
    fields = pmt.dict_add(fields, pmt.intern("event_code"), pmt.list1(pmt.intern(code)))
    return pmt.cons(pmt.intern("uhd_async_msg"), fields)


class Guard(qa.Case):
    def guarded(self, *messages, tags=()):
        """The first and last position of each part that passes."""
        guard = gpudsp.transmit_guard(4, RATE)
        for message in messages:
            guard._post(pmt.intern("async_msgs"), message)
        x = np.arange(LENGTH, dtype=np.int32)
        self.sink = qa.run(x, guard, tags=[*qa.radio_tags(0, 0), *tags], dtype=np.int32)
        kept = self.sink.items
        starts = np.flatnonzero(np.diff(kept, prepend=-2) != 1)
        times = [(n, qa.seconds_of(t) * RATE) for n, key, t in self.sink.tags if key == "rx_time"]
        self.assertEqual(times, [(n, kept[n]) for n in starts])
        return [(part[0], part[-1] + 1) for part in np.split(kept, starts[1:])]

    def test_everything_passes_while_the_transmitter_keeps_up(self):
        odd = pmt.PMT_T, pmt.cons(pmt.PMT_T, pmt.PMT_T), event("burst_ack", 5)
        self.assertEqual(self.guarded(*odd), [(0, LENGTH)])

    def test_an_outage_lasts_from_the_underflow_to_the_last_late_packet(self):
        events = (
            event("underflow", 50_000),
            event("time_error", 60_000),
            event("time_error", 70_000),
        )
        parts = self.guarded(*events, tags=qa.radio_tags(55_000, rx_freq=7))
        self.assertEqual(parts, [(0, 50_000 - MARGIN), (70_000 + MARGIN, LENGTH)])
        self.assertIn((50_000 - MARGIN, "rx_freq", 7), self.sink.tags)

    def test_an_underflow_alone_lasts_a_second(self):
        parts = self.guarded(event("underflow", 50_000))
        self.assertEqual(parts, [(0, 50_000 - MARGIN), (50_000 + RATE, LENGTH)])

    def test_a_retune_costs_50_ms_on_each_side(self):
        tunings = (0, 1e9), (9000, 1e9), (50_000, 2e9)
        tags = [tag for n, hertz in tunings for tag in qa.radio_tags(n, rx_freq=hertz)]
        self.assertEqual(self.guarded(tags=tags), [(0, 50_000 - 3276), (50_000 + 3277, LENGTH)])

    def test_after_a_late_start_the_first_sample_still_tells_the_time(self):
        self.assertEqual(self.guarded(event("time_error", 9)), [(0, 1), (9 + MARGIN, LENGTH)])


if __name__ == "__main__":
    qa.main()
