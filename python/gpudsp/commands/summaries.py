# SPDX-License-Identifier: GPL-3.0-or-later
"""Accumulators that summarise a whole run in one map, in bounded memory."""

from bisect import bisect_right
from dataclasses import replace

import numpy as np

from ..display.frames import FrameGrabber
from ..display.maps import Axis, Box, Fields, Map, Powers, axes_of, points_of
from ..display.trails import Trails
from ..display.waterfall import Waterfall


class PeakHold(FrameGrabber):
    """Each cell's greatest power in any frame, and each cell that was a target or every trail."""

    def __init__(self, rows: int, cols: int) -> None:
        super().__init__(rows, cols)
        self._held: Map | None = None
        self._was_target = np.zeros((rows, cols), bool)
        self.trails = Trails(keeps_ended=True)

    def note_marks(self, found: Fields) -> None:
        if "id" in found:
            self.trails.note(found)
        else:
            self._was_target[found["row"], found["col"]] = True

    def add(self, rows: Powers) -> None:
        while len(rows):
            rest_of_frame = self._shape[0] - self._row
            super().add(rows[:rest_of_frame])
            rows = rows[rest_of_frame:]
            if frame := super().take():
                self._held = self._held or frame
                np.fmax(self._held.power, frame.power, out=self._held.power)

    def take(self) -> Map | None:
        return self._held

    def mark(self, shown: Map) -> None:
        cells = dict(zip(("row", "col"), np.nonzero(self._was_target)))
        shown.points = points_of(cells, shown.row_axis, shown.col_axis)
        shown.trails = self.trails.by_id()


class Overview(Waterfall):
    """A waterfall that pools more coarsely as it fills, so that it keeps every row."""

    def __init__(self, cols: int) -> None:
        super().__init__(1, cols)
        self._lines = np.zeros((2 * self.max_lines(cols), cols), np.float32)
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
        return Map(self._lines[: self._lines_begun()], time, frequency)

    def mark(self, shown: Map) -> None:
        shown.boxes = [self._retuned_box(burst, shown.col_axis) for burst in self._bursts]

    def _retuned_box(self, burst: Fields, axis: Axis) -> Box:
        tuning = bisect_right(self._tunings, burst["sample_start"], key=lambda each: each[0]) - 1
        x, y, width, height = self._box_of(burst, 0)
        return x - self._tunings[tuning][1].start + axis.start, y, width, height

    def _retune(self) -> None:
        """The lines stay, and the axis becomes an offset."""
