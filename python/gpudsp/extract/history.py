# SPDX-License-Identifier: GPL-3.0-or-later
"""A stream's past: its latest samples, and where it had gaps and retunes."""

from bisect import bisect_right
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
ENDLESS = 2**61 - 1  # A prime, so that it is no whole number of frames.
HISTORY_SECONDS = 10
MIN_HISTORY = 2**24  # On a fast file, a detector lags by its buffers, whatever the sample rate.
MAX_HISTORY = 2**27
MAX_SEGMENTS = 2**16


class Overwritten(RuntimeError):
    """Samples are too old to be read again."""


class Ring:
    """One thread adds samples, and never waits for those that read them."""

    def __init__(self, size: int) -> None:
        self._ring = np.empty(size, np.complex64)
        self._oldest = -size  # Samples before this one are gone.
        self.size, self.received = size, 0

    def add(self, samples: Samples) -> None:
        while len(samples):
            place = self._ring[self.received % self.size :][: len(samples)]
            self._oldest += len(place)
            place[:], samples = samples[: len(place)], samples[len(place) :]
            self.received += len(place)

    def fetch(self, first: int, count: int) -> Samples:
        """Checks for overwriting after the copy."""
        head = self._ring[first % self.size :][:count]
        samples: Samples = np.concatenate([head, self._ring[: count - len(head)]])
        if first < self._oldest:
            raise Overwritten(f"the pipe's sample {first} is too old to read again; use a file")
        return samples


class Segments:
    """The parts of a stream that have no gap or retune in them. Notes must come in order."""

    def __init__(self, samp_rate: float, center_freq: float) -> None:
        self.samp_rate = samp_rate
        self._starts = [(0, center_freq)]
        self._origin: Fraction | None = None  # The time that sample 0 would have had.

    def note_time(self, sample: int, time: Fraction) -> None:
        rate = Fraction(self.samp_rate)
        before, self._origin = self._origin, time - sample / rate
        if before is not None and round((self._origin - before) * rate):
            self.note_gap(sample)

    def note_center(self, sample: int, center_freq: float) -> None:
        if center_freq != self._starts[-1][1]:
            self._starts.append((sample, center_freq))

    def note_gap(self, sample: int) -> None:
        self._starts.append((sample, self._starts[-1][1]))

    def forget_old(self) -> None:
        if len(self._starts) > 2 * MAX_SEGMENTS:
            self._starts = self._starts[-MAX_SEGMENTS:]

    def around(self, sample: int) -> tuple[int, int, float]:
        """The start, the end and the centre frequency of the segment that holds the sample."""
        starts = self._starts
        after = max(1, bisect_right(starts, sample, key=lambda entry: entry[0]))
        start, center_freq = starts[after - 1]
        return start, starts[after][0] if after < len(starts) else ENDLESS, center_freq


class History(gr.sync_block):
    """Keeps a stream's latest samples, as a signal is reported only after they have passed."""

    def __init__(self, samp_rate: float, center_freq: float) -> None:
        super().__init__("gpudsp_history", in_sig=[np.complex64], out_sig=None)
        self._samp_rate, self._center_freq = samp_rate, center_freq
        self.clear()

    def clear(self) -> None:
        size = min(max(HISTORY_SECONDS * self._samp_rate, MIN_HISTORY), MAX_HISTORY)
        self.ring, self.segments = Ring(int(size)), Segments(self._samp_rate, self._center_freq)
        self._tags_are_stale: bool | None = None  # Unknown until the first rx_rate.

    def set_center_freq(self, center_freq: float) -> None:
        self._center_freq = center_freq
        self.segments.note_center(self.ring.received, center_freq)

    def skip_to(self, sample: int) -> None:
        """Puts zeros for the samples that unlock() has dropped."""
        if (missing := sample - self.ring.received) > 0:
            self.segments.note_gap(self.ring.received)
            self.ring.add(np.zeros(missing, np.complex64))
        self.segments.note_gap(sample)

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        samples = input_items[0]
        if tags := self.get_tags_in_window(0, 0, len(samples)):
            self._note(tags)
        self.ring.add(samples)
        return len(samples)

    def _note(self, tags: list[gr.tag_t]) -> None:
        """Reads a radio's tags by the rules of power_spectrum."""
        to_sample = self.ring.received - self.nitems_read(0)  # unlock() resets the scheduler's.
        for tag in sorted(tags, key=lambda tag: (tag.offset, str(tag.key) != "rx_rate")):
            key, sample = str(tag.key), tag.offset + to_sample
            match key, pmt.to_python(tag.value) if key.startswith("rx_") else None:
                case "rx_time", (int(whole), float(fraction)):
                    self.segments.note_time(sample, whole + Fraction(fraction))
                case "rx_rate", (int(rate) | float(rate)) if self._tags_are_stale is None:
                    self._tags_are_stale = abs(rate / self._samp_rate - 1) > 0.01
                case "rx_freq", (int(hertz) | float(hertz)) if not self._tags_are_stale:
                    self.segments.note_center(sample, hertz)
        self.segments.forget_old()
