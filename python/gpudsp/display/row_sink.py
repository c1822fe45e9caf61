# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that every display is built on."""

import threading

import numpy as np
import pmt
from gnuradio import gr

from .._common import WORK_DONE, Fields, Powers, fields_of
from .frames import FrameGrabber
from .waterfall import Waterfall

Keeper = FrameGrabber | Waterfall  # What a display remembers of the stream.


class RowSink(gr.sync_block):
    """Hands rows of power, and their `frame` tags, to a keeper. `lock` guards that."""

    def __init__(self, cols: int, keeper: Keeper, name: str = "gpudsp_row_sink") -> None:
        super().__init__(name, in_sig=[(np.float32, (cols,))], out_sig=None)
        self.keeper = keeper
        self.lock = threading.Lock()
        self._error = ""

    def error(self) -> str:
        """Empty, or the fault that stopped the block."""
        return self._error

    def note_tag(self, tag: Fields) -> None:
        self.keeper.note_tag(tag)

    def note_marks(self, fields: Fields) -> None:
        with self.lock:
            self.keeper.note_marks(fields)

    def work(self, input_items: list[Powers], output_items: list[Powers]) -> int:
        try:
            self._keep(input_items[0])
        except Exception as fault:  # One that escaped would hang the flowgraph.
            self._error = str(fault) or type(fault).__name__
            gr.logger(self.name()).error(f"{self.alias()} stops: {self._error}")
            return WORK_DONE
        return len(input_items[0])

    def _keep(self, rows: Powers) -> None:
        first, done = self.nitems_read(0), 0
        tags = self.get_tags_in_window(0, 0, len(rows), pmt.intern("frame"))
        with self.lock:
            for tag in sorted(tags, key=lambda tag: tag.offset):
                self.keeper.add(rows[done : tag.offset - first])
                done = tag.offset - first
                self.note_tag(fields_of(tag.value))
            self.keeper.add(rows[done:])
