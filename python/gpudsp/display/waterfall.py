# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps the recent past of a stream of spectra, or all of it, in bounded memory."""

from bisect import bisect_right
from collections import deque
from dataclasses import replace

import numpy as np

from .._common import Fields, Powers, is_same_signal
from .maps import Axis, Box, Map, axes_of

MAX_LINES, MAX_CELLS, MAX_BURSTS = 512, 2**23, 2000
HANN_BANDWIDTH = 1.5  # The noise bandwidth of that window, in bins.


class Waterfall:
    """The last `rows` rows, pooled by maximum into a circular buffer. A retune clears it."""

    def __init__(self, rows: int, cols: int) -> None:
        self._max_lines = min(MAX_LINES, max(2, MAX_CELLS // cols))
        self._pool = -(-rows // self._max_lines)
        self._lines = np.zeros((-(-rows // self._pool), cols), np.float32)
        self._row_axis, self._col_axis = axes_of({})
        self._rows_seen = self._lines_taken = 0
        self._samples_per_row, self._first_sample = cols, 0
        self._bursts: deque[Fields] = deque(maxlen=MAX_BURSTS)
        self._carriers: list[Fields] = []  # Those that are on.
        self._sum, self._rows_summed = np.zeros(cols), 0
        self._floor: Fields = {}

    def note_tag(self, tag: Fields) -> None:
        """The next row is the one that the tag describes."""
        axes = axes_of(tag)
        if axes != (self._row_axis, self._col_axis):
            self._row_axis, self._col_axis = axes
            self._retune()
        end_to_end = tag.get("average", 1) * self._lines.shape[1]
        self._samples_per_row = tag.get("row_samples", end_to_end)
        self._first_sample = tag.get("sample_start", 0) - self._rows_seen * self._samples_per_row

    def note_marks(self, signal: Fields) -> None:
        """Takes a burst, a carrier with the key `is_on`, or a floor."""
        if "density" in signal:
            self._floor = signal
        if "freq_lower" not in signal:
            return
        self._carriers = [each for each in self._carriers if not is_same_signal(each, signal)]
        if not signal.get("is_on"):
            self._bursts.append(signal)
        elif not any(is_same_signal(each, signal) for each in self._bursts):  # It was overtaken.
            self._carriers.append(signal)

    def add(self, rows: Powers) -> None:
        ring, cols = self._lines.shape
        self._sum += rows.sum(axis=0)
        self._rows_summed += len(rows)
        while len(rows):
            line, filled = divmod(self._rows_seen, self._pool)
            line %= ring
            whole = 0 if filled else min(len(rows) // self._pool, ring - line)
            count = whole * self._pool or min(len(rows), self._pool - filled)
            greatest = rows[:count].reshape(max(whole, 1), -1, cols).max(axis=1)
            if filled:
                np.fmax(greatest, self._lines[line], out=greatest)
            self._lines[line : line + len(greatest)] = greatest
            rows, self._rows_seen = rows[count:], self._rows_seen + count

    def take(self) -> Map | None:
        """The lines, oldest first, with time 0 at the newest; or None if nothing is new."""
        if not self._rows_summed:
            return None
        self._lines_taken = -(-self._rows_seen // self._pool)
        power = np.roll(self._lines, -self._lines_taken, axis=0)
        step = self._row_axis.step * self._pool
        past = replace(self._row_axis, start=(0.5 - len(power)) * step, step=step)
        mean = (self._sum / self._rows_summed).astype(np.float32)
        self._sum[:], self._rows_summed = 0, 0
        traces = {"peak": np.fmax.reduce(power), "mean": mean}
        return Map(power, past, self._col_axis, traces=traces)

    def mark(self, shown: Map) -> None:
        """Gives the map that was taken last the signals that lie on it, and the floor."""
        now, oldest = self._lines_taken * self._pool, shown.row_axis.at(-0.5)
        boxes = (self._box_of(burst, now) for burst in self._bursts)
        shown.boxes = [box for box in boxes if box[1] + box[3] > oldest]
        for x, y, width, _ in (self._box_of(carrier, now) for carrier in self._carriers):
            shown.boxes.append((x, y, width, -y))
        if self._floor:
            shown.traces["floor"] = _floor_on(shown.col_axis, shown.power.shape[1], self._floor)

    def _box_of(self, burst: Fields, zero_row: int) -> Box:
        row = (burst["sample_start"] - self._first_sample) / self._samples_per_row
        width = burst["freq_upper"] - burst["freq_lower"]
        return burst["freq_lower"], (row - zero_row) * self._row_axis.step, width, burst["duration"]

    def _retune(self) -> None:
        self._lines[:] = 0
        self._sum[:], self._rows_summed = 0, 0
        self._bursts.clear()
        self._carriers.clear()


class Overview(Waterfall):
    """A waterfall that pools more coarsely as it fills, so that it keeps every row."""

    def __init__(self, cols: int) -> None:
        super().__init__(1, cols)
        self._lines = np.zeros((2 * self._max_lines, cols), np.float32)
        self._tunings: list[tuple[int, Axis]] = []  # From which sample each holds.

    def note_tag(self, tag: Fields) -> None:
        super().note_tag(tag)
        if not self._tunings or self._tunings[-1][1] != self._col_axis:
            self._tunings.append((tag["sample_start"], axes_of(tag)[1]))

    def add(self, rows: Powers) -> None:
        half = len(self._lines) // 2
        while self._rows_seen + len(rows) > len(self._lines) * self._pool:
            self._lines[:half] = np.fmax(self._lines[::2], self._lines[1::2])
            self._lines[half:] = 0
            self._pool *= 2
        super().add(rows)

    def take(self) -> Map | None:
        if not self._rows_seen:
            return None
        step = self._row_axis.step * self._pool
        time, frequency = replace(self._row_axis, start=step / 2, step=step), self._col_axis
        if len(self._tunings) > 1:
            start = -(self._lines.shape[1] // 2) * frequency.step
            frequency = replace(frequency, name="offset from the centre frequency", start=start)
        return Map(self._lines[: -(-self._rows_seen // self._pool)], time, frequency)

    def mark(self, shown: Map) -> None:
        for burst in self._bursts:
            after = bisect_right(self._tunings, burst["sample_start"], key=lambda each: each[0])
            x, y, width, height = self._box_of(burst, 0)
            x += shown.col_axis.start - self._tunings[after - 1][1].start
            shown.boxes.append((x, y, width, height))

    def _retune(self) -> None:
        """The lines stay, and the axis becomes an offset."""


def _floor_on(axis: Axis, cols: int, floor: Fields) -> Powers:
    """What noise of that density reads in each column of a spectrum with a Hann window, or NaN."""
    own, density = axes_of(floor)[1], floor["density"]
    cells = np.rint((axis.start + axis.step * np.arange(cols) - own.start) / own.step).astype(int)
    known = np.r_[np.nan, density, np.nan].take(cells + 1, mode="clip")
    return np.asarray(known * HANN_BANDWIDTH * axis.step, np.float32)
