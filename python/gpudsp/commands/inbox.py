# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands a flowgraph's messages to Python."""

import threading
from collections.abc import Callable

from ..display.maps import Fields
from ..display.row_sink import fields_of
from ._inbox import MessageQueue

CAPACITY = 1024  # Messages that may wait, beside as many that are being read.


class Inbox(MessageQueue):
    """A block that calls each reader with each message of the port `in`, in a thread of its own.

    The sender waits if the readers fall behind.
    """

    def __init__(self) -> None:
        super().__init__(CAPACITY)
        self.readers: list[Callable[[Fields], None]] = []
        self._problem: Exception | None = None
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self) -> None:
        while messages := self.take():
            for message in messages:
                try:
                    fields = fields_of(message)
                    for reader in self.readers:
                        reader(fields)
                except Exception as problem:  # Reading goes on, or the sender would hang.
                    self._problem = self._problem or problem

    def drain(self) -> None:
        """For after the run. Returns when every message has been read."""
        self.close()
        self._thread.join()

    def check(self) -> None:
        """Raises what a reader has raised."""
        if self._problem:
            raise self._problem
