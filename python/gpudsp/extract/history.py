# SPDX-License-Identifier: GPL-3.0-or-later
"""A stream's past: its latest samples, and where it had gaps and retunes."""

from bisect import bisect_right
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr

from .._common import ENDLESS, Samples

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
        self._rate = Fraction(float(samp_rate))  # It may be a NumPy number.
        self._starts = [(0, center_freq)]
        self._origin: Fraction | None = None  # The time that sample 0 would have had.
        self._tags_are_stale: bool | None = None  # Unknown until the first rx_rate.
        self.gaps = self.lost_samples = 0  # Where the time jumps ahead.

    def note_time(self, sample: int, time: Fraction) -> None:
        before, self._origin = self._origin, time - sample / self._rate
        if before is not None and (jump := round((self._origin - before) * self._rate)):
            self.note_gap(sample)
            self.gaps += jump > 0
            self.lost_samples += max(jump, 0)

    def note_center(self, sample: int, center_freq: float) -> None:
        if center_freq != self._starts[-1][1]:
            self._starts.append((sample, center_freq))

    def note_gap(self, sample: int) -> None:
        self._starts.append((sample, self._starts[-1][1]))

    def note_tags(self, tags: list[gr.tag_t], shift: int = 0) -> None:
        """Reads a radio's tags by the rules of power_spectrum, and forgets the oldest segments."""
        for tag in sorted(tags, key=lambda tag: (tag.offset, str(tag.key) != "rx_rate")):
            key, sample = str(tag.key), tag.offset + shift
            match key, pmt.to_python(tag.value) if key.startswith("rx_") else None:
                case "rx_time", (int(whole), float(fraction)):
                    self.note_time(sample, whole + Fraction(fraction))
                case "rx_rate", (int(rate) | float(rate)) if self._tags_are_stale is None:
                    self._tags_are_stale = abs(rate / float(self._rate) - 1) > 0.01
                case "rx_freq", (int(hertz) | float(hertz)) if not self._tags_are_stale:
                    self.note_center(sample, hertz)
        if len(self._starts) > 2 * MAX_SEGMENTS:
            self._starts = self._starts[-MAX_SEGMENTS:]

    def around(self, sample: int) -> tuple[int, int, float]:
        """The start, the end and the centre frequency of the segment that holds the sample."""
        starts = self._starts
        after = max(1, bisect_right(starts, sample, key=lambda entry: entry[0]))
        start, center_freq = starts[after - 1]
        return start, starts[after][0] if after < len(starts) else ENDLESS, center_freq


class History(Ring):
    """A stream's latest samples, as a signal is reported only after they have passed."""

    def __init__(self, samp_rate: float, center_freq: float) -> None:
        super().__init__(int(min(max(HISTORY_SECONDS * samp_rate, MIN_HISTORY), MAX_HISTORY)))
        self.segments = Segments(samp_rate, center_freq)


class HistorySink(gr.sync_block):
    def __init__(self, history: History) -> None:
        super().__init__("gpudsp_history", in_sig=[np.complex64], out_sig=None)
        self.store = history

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        samples = input_items[0]
        shift = self.store.received - self.nitems_read(0)  # unlock() resets the scheduler's.
        self.store.segments.note_tags(self.get_tags_in_window(0, 0, len(samples)), shift)
        self.store.add(samples)
        return len(samples)
