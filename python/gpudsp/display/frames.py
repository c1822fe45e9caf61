# SPDX-License-Identifier: GPL-3.0-or-later
"""Gathers whole frames from a stream of rows, with their targets and the tracks' trails."""

from collections import deque

import numpy as np

from .._common import Fields, Powers, require
from .maps import Map, Point, axes_of

MAX_FRAME_CELLS = 2**28
MAX_POINTS = 256  # Per trail. Older points are thinned out.


class FrameGrabber:
    """Copies one frame for each that is taken, and lets the others pass untouched."""

    def __init__(self, rows: int, cols: int) -> None:
        self._shape = rows, cols
        self._tag: Fields = {}
        self._row = 0
        self._filling: Powers | None = None
        self._trails: dict[int, list[Point]] = {}
        self.ready: Map | None = None
        self.marks: deque[Fields] = deque(maxlen=256)

    def note_tag(self, tag: Fields) -> None:
        """The next row begins a frame."""
        self._tag, self._row = self._tag | tag, 0

    def note_marks(self, found: Fields) -> None:
        """Takes targets or tracks."""
        if "missed" in found:
            self._trails = self._extended_trails(found)
        else:
            self.marks.append(found)

    def add(self, rows: Powers) -> None:
        height, width = self._shape
        fits = not len(rows) or height * width <= MAX_FRAME_CELLS
        require(fits, "rows times cols", height * width, "be at most 2^28")
        while len(rows):
            if self.ready:
                self._row = (self._row + len(rows)) % height
                return
            if self._row == 0:
                self._filling = np.empty(self._shape, np.float32)
            count = min(len(rows), height - self._row)
            if self._filling is not None:
                self._filling[self._row : self._row + count] = rows[:count]
            rows, self._row = rows[count:], (self._row + count) % height
            if self._row == 0 and self._filling is not None:
                self._keep(Map(self._filling, *axes_of(self._tag), self._tag.pop("frame", None)))
                self._filling = None

    def take(self) -> Map | None:
        """The frame that was gathered since the last call."""
        ready, self.ready = self.ready, None
        return ready

    def mark(self, shown: Map) -> None:
        """Gives a map its frame's targets or, until those come, the latest; and the trails."""
        shown.trails = self._trails
        own = [targets for targets in self.marks if targets.get("frame") == shown.frame]
        if own or (self.marks and not shown.points):
            targets = (own or self.marks)[-1]
            shown.circle(targets.get("row", ()), targets.get("col", ()))

    def _keep(self, frame: Map) -> None:
        self.ready = frame

    def _extended_trails(self, tracks: Fields) -> dict[int, list[Point]]:
        """Those of the listed tracks. They are new lists, as a window may be drawing the old."""
        trails = {}
        for number, x, y in zip(*(tracks[key].tolist() for key in ("id", "range", "velocity"))):
            trail = self._trails.get(number, [])
            trails[number] = (trail[::2] if len(trail) == MAX_POINTS else trail) + [(x, y)]
        return trails


class PeakHold(FrameGrabber):
    """Each cell's greatest power in any frame, and each cell that was a target or every trail."""

    def __init__(self, rows: int, cols: int) -> None:
        super().__init__(rows, cols)
        self._held: Map | None = None
        self._was_target = np.zeros((rows, cols), bool)

    def note_marks(self, found: Fields) -> None:
        if "missed" in found:
            self._trails |= self._extended_trails(found)
        else:
            self._was_target[found["row"], found["col"]] = True

    def take(self) -> Map | None:
        return self._held

    def mark(self, shown: Map) -> None:
        shown.trails = self._trails
        shown.circle(*np.nonzero(self._was_target))

    def _keep(self, frame: Map) -> None:
        self._held = self._held or frame
        np.fmax(self._held.power, frame.power, out=self._held.power)
