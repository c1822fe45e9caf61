# SPDX-License-Identifier: GPL-3.0-or-later
"""The latest samples of a pipe, which can be read again like those of a file."""

import time

import numpy as np
from numpy.typing import NDArray

from ._files import IqFile

ENDLESS = 2**61 - 1  # A prime, so that it is no whole number of frames.
READ_AHEAD, READ_AHEAD_SECONDS = 2**21, 1
SHORT_HISTORY, LONG_HISTORY = 2 * READ_AHEAD, 2**27
WAIT_SECONDS = 0.1  # Longer waits would delay a stop.


class Overwritten(RuntimeError):
    """Samples are too old to be read again."""


class Pipe:
    """Reads ahead at first, so that a short recording has its length, as it would in a file."""

    def __init__(self, file: IqFile, history: int) -> None:
        self._file, self._ring = file, np.empty(history, np.complex64)
        self._received = 0
        self._oldest = -history  # Samples before this one are gone.
        self.length = ENDLESS
        while not self._received and self._receive():
            pass
        deadline = time.monotonic() + READ_AHEAD_SECONDS
        while self._received < READ_AHEAD and time.monotonic() < deadline and self._receive():
            pass

    def available(self, first: int) -> int | None:
        """The samples from `first` on, after a short wait if there are none. None at the end."""
        if first == self._received and not self._receive():
            return None
        return self._received - first

    def fetch(self, first: int, count: int) -> NDArray[np.complex64]:
        """Checks for overwriting after the copy, so that any thread may call it."""
        head = self._ring[first % len(self._ring) :][:count]
        samples: NDArray[np.complex64] = np.concatenate([head, self._ring[: count - len(head)]])
        if first < self._oldest:
            raise Overwritten(f"the pipe's sample {first} is too old to read again; use a file")
        return samples

    def _receive(self) -> bool:
        samples = self._file.receive(WAIT_SECONDS) if self.length == ENDLESS else None
        if samples is None:
            self.length = self._received
            return False
        self._oldest += len(samples)
        place = self._received % len(self._ring)
        head, tail = np.split(samples, [len(self._ring) - place])
        self._ring[place : place + len(head)] = head
        self._ring[: len(tail)] = tail
        self._received += len(samples)
        return True
