# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that shows maps of power in a Qt window."""

import contextlib
import math
from collections.abc import Callable
from typing import Any

import pmt

from .._common import Fields, fields_of
from .frames import MAX_FRAME_CELLS, FrameGrabber
from .maps import Map, axes_of
from .row_sink import RowSink
from .waterfall import Waterfall

PORTS = "active", "floor", "targets", "tracks"


def _require(name: str, value: Any, holds: Callable[[Any], bool], rule: str) -> None:  # noqa: ANN401
    with contextlib.suppress(TypeError, ValueError):
        if holds(value):
            return
    raise ValueError(f"{name} is {value!r}, but must {rule}")


def _is_count(count: float) -> bool:
    return 1 <= count <= MAX_FRAME_CELLS and count == int(count)


def _is_scale(ends: tuple[float, float] | None) -> bool:
    return ends is None or (len(ends) == 2 and -math.inf < ends[0] < ends[1] < math.inf)


class map_sink(RowSink):
    """Shows rows of linear power in dB, with the axes of their `frame` tags.

    A map is `rows` items of `cols` floats. Rows whose axis is time, as `power_spectrum`'s,
    scroll as a waterfall of the last `rows`. The port `targets` takes targets or bursts to mark,
    and `tracks` a tracker's messages, which are drawn as trails.
    A waterfall has a spectrum above it, and takes a scanner's `active` and `floor` too.
    `db_range` is the colour scale's (lowest, highest), or None to follow the data.
    """

    def __init__(
        self,
        rows: int,
        cols: int,
        title: str = "",
        db_range: tuple[float, float] | None = None,
        update_time: float = 0.1,
    ) -> None:
        for name, count in ("rows", rows), ("cols", cols):
            _require(name, count, _is_count, "be a whole number from 1 to 2^28")
        _require("update_time", update_time, lambda s: 0.001 <= s <= 3600, "be from 0.001 to 3600")
        self._shape = int(rows), int(cols)
        super().__init__(int(cols), FrameGrabber(*self._shape), "gpudsp_map_sink")
        self._title, self._update_time = title, update_time
        self._shown: Map | None = None
        self._view: Any = None
        self.set_db_range(db_range)
        for port in PORTS:
            self.message_port_register_in(pmt.intern(port))
            self.set_msg_handler(pmt.intern(port), getattr(self, f"handle_{port}"))

    def qwidget(self) -> Any:  # noqa: ANN401
        """The QWidget. Call this in the GUI thread, once there is a QApplication."""
        if self._view is None:
            try:
                from .map_view import MapView
            except ImportError as problem:
                raise ImportError(f"map_sink needs PyQt5 and pyqtgraph: {problem}") from problem
            self._view = MapView(self, self._update_time)
        return self._view

    def title(self) -> str:
        return self._title

    def set_title(self, title: str) -> None:
        self._title = title

    def db_range(self) -> tuple[float, float] | None:
        return self._db_range

    def set_db_range(self, db_range: tuple[float, float] | None) -> None:
        _require("db_range", db_range, _is_scale, "be None or (lowest, highest)")
        self._db_range = db_range

    def latest(self) -> Map | None:
        """The newest map with its marks. Each call lets the block gather another."""
        # The block's thread ends with its stream, which can be before the last marks come.
        for port in PORTS:
            for _ in range(self.nmsgs(pmt.intern(port))):
                if (message := self.delete_head_nowait(pmt.intern(port))) is not None:
                    getattr(self, f"handle_{port}")(message)
        with self.lock:
            self._shown = self.keeper.take() or self._shown
            if self._shown:
                self.keeper.mark(self._shown)
        return self._shown

    def note_tag(self, tag: Fields) -> None:
        if axes_of(tag)[0].name == "time" and isinstance(self.keeper, FrameGrabber):
            early, self.keeper = self.keeper, Waterfall(*self._shape)
            self.keeper.note_tag(tag)
            for marks in early.marks:  # A detector on another branch can be ahead of the rows.
                self.keeper.note_marks(marks)
        self.keeper.note_tag(tag)

    def handle_targets(self, message: object) -> None:
        self.note_marks(fields_of(message))

    def handle_active(self, message: object) -> None:
        self.note_marks(fields_of(message) | {"is_on": True})

    handle_floor = handle_tracks = handle_targets
