# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts the places where a stream lacks samples."""

from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

from .command import counted, say

Parts = NDArray[np.int16]  # I and Q.
BATCH_SECONDS = 0.02


class Gaps:
    def __init__(self, samp_rate: float) -> None:
        self.samp_rate = samp_rate
        self._origin: Fraction | None = None  # The time that sample 0 would have had.
        self._count = self._reported = self._samples = 0

    def note(self, sample: int, time: Fraction) -> None:
        """Takes the stream's time stamps, in order."""
        rate = Fraction(self.samp_rate)
        before, self._origin = self._origin, time - sample / rate
        if before is not None and (missing := round((self._origin - before) * rate)) > 0:
            self._samples += missing
            self._count += 1

    def report(self) -> None:
        if (count := self._count) > self._reported:
            say(f"warning: {counted(count - self._reported, 'gap')}; the noise is learnt again")
            self._reported = count

    def status(self) -> str:
        lost = f" ({counted(self._samples, 'sample')} lost)" if self._count else ""
        return counted(self._count, "gap") + lost


class GapWatcher(gr.sync_block):
    """Reads only a radio's tags, and in large batches, so that Python keeps up."""

    def __init__(self, gaps: Gaps) -> None:
        super().__init__("gpudsp_gap_watcher", in_sig=[(np.int16, (2,))], out_sig=None)
        self._gaps, self._key = gaps, pmt.intern("rx_time")
        self.set_output_multiple(max(1, int(BATCH_SECONDS * gaps.samp_rate)))

    def work(self, input_items: list[Parts], output_items: list[Parts]) -> int:
        count = len(input_items[0])
        for tag in self.get_tags_in_window(0, 0, count, self._key):
            whole, fraction = pmt.to_python(tag.value)
            self._gaps.note(tag.offset, whole + Fraction(fraction))
        return count
