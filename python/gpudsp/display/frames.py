# SPDX-License-Identifier: GPL-3.0-or-later
"""Gathers whole frames from a stream of rows."""

from collections import deque

import numpy as np

from .maps import Fields, Map, Powers, axes_of, points_of
from .trails import Trails

MAX_FRAME_CELLS = 2**28


class FrameGrabber:
    """Copies one frame for each that is taken, and lets the others pass untouched."""

    def __init__(self, rows: int, cols: int) -> None:
        self._shape = rows, cols
        self._tag: Fields = {}
        self._row = 0
        self._filling: Powers | None = None
        self._ready: Map | None = None
        self.marks: deque[Fields] = deque(maxlen=256)
        self.trails = Trails()

    def note_tag(self, tag: Fields) -> None:
        """The next row begins a frame."""
        self._tag = {**self._tag, **tag}
        self._row = 0

    def note_marks(self, message: Fields, /) -> None:
        """Takes targets or tracks."""
        if "missed" in message:
            self.trails.note(message)
        else:
            self.marks.append(message)

    def add(self, rows: Powers) -> None:
        height, width = self._shape
        if len(rows) and height * width > MAX_FRAME_CELLS:
            raise ValueError(f"rows times cols is {height * width}, but must be at most 2^28")
        while len(rows):
            if self._row == 0:
                is_wanted = self._ready is None
                self._filling = np.empty(self._shape, np.float32) if is_wanted else None
            if self._filling is None and self._ready is not None:
                self._row = (self._row + len(rows)) % height
                return
            count = min(len(rows), height - self._row)
            if self._filling is not None:
                self._filling[self._row : self._row + count] = rows[:count]
            rows, self._row = rows[count:], (self._row + count) % height
            if self._row == 0 and self._filling is not None:
                self._ready = Map(self._filling, *axes_of(self._tag), self._tag.pop("frame", None))
                self._filling = None

    def take(self) -> Map | None:
        """The frame that was gathered since the last call."""
        ready, self._ready = self._ready, None
        return ready

    def mark(self, shown: Map) -> None:
        """Gives a map its frame's targets or, until those come, the latest; and the trails."""
        shown.trails = self.trails.by_id()
        own = [targets for targets in self.marks if targets.get("frame") == shown.frame]
        if own or (self.marks and not shown.points):
            shown.points = points_of((own or self.marks)[-1], shown.row_axis, shown.col_axis)
