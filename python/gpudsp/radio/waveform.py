# SPDX-License-Identifier: GPL-3.0-or-later
"""The source of what a USRP transmits."""

from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
LENGTH_KEY = "burst_length"
QUEUE_SECONDS = 0.1  # The sink can go on this long while Python is busy.
WORK_DONE = -1


def time_pmt(time: Fraction) -> object:
    """In the form of an rx_time tag."""
    return pmt.make_tuple(pmt.from_uint64(int(time)), pmt.from_double(float(time % 1)))


class Waveform(gr.sync_block):
    """Repeats one period, as a single burst whose time is chosen once the flowgraph runs."""

    def __init__(self, samples: Samples, samp_rate: float, ports: int = 1) -> None:
        super().__init__("gpudsp_waveform", in_sig=None, out_sig=[np.complex64] * ports)
        self.period, self._rate = len(samples), Fraction(samp_rate)
        queue = round(QUEUE_SECONDS * samp_rate)
        self._train = np.tile(samples, 2 + queue // 4 // self.period)
        self.set_min_output_buffer(queue)
        self.set_blkd_input_timer_value(10)
        self.start_time: Fraction | None = None
        self.end_time = Fraction(0)  # Of the samples given so far.
        self.has_ended = False

    def start(self) -> bool:
        self.start_time, self.has_ended = None, False
        return True

    def stop(self) -> bool:
        self.set_max_output_buffer(-1)  # A run sets this, and the next would ignore our minimum.
        return True

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        if self.has_ended:
            return WORK_DONE
        if self.start_time is None:
            return 0
        if (given := self.nitems_written(0)) == 0:
            self.add_item_tag(0, 0, pmt.intern("tx_time"), time_pmt(self.start_time))
            self.add_item_tag(0, 0, pmt.intern(LENGTH_KEY), pmt.from_long(2**62))
        samples = self._train[given % self.period :][: len(output_items[0])]
        output_items[0][: len(samples)] = samples
        for silent in output_items[1:]:
            silent[: len(samples)] = 0
        self.end_time = self.start_time + (given + len(samples)) / self._rate
        return len(samples)
