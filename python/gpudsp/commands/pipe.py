# SPDX-License-Identifier: GPL-3.0-or-later
"""The latest samples of a pipe or a radio, which can be read again like those of a file."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
ENDLESS = 2**61 - 1  # A prime, so that it is no whole number of frames.
READ_AHEAD, READ_AHEAD_SECONDS = 2**21, 1
SHORT_HISTORY, LONG_HISTORY = 2 * READ_AHEAD, 2**27


class Overwritten(RuntimeError):
    """Samples are too old to be read again."""


class Ring:
    """One thread adds samples, and never waits for those that read them."""

    def __init__(self, size: int) -> None:
        self._ring = np.empty(size, np.complex64)
        self._oldest = -size  # Samples before this one are gone.
        self.received = 0

    def add(self, samples: Samples) -> None:
        while len(samples):
            place = self._ring[self.received % len(self._ring) :][: len(samples)]
            self._oldest += len(place)
            place[:], samples = samples[: len(place)], samples[len(place) :]
            self.received += len(place)

    def fetch(self, first: int, count: int) -> Samples:
        """Checks for overwriting after the copy."""
        head = self._ring[first % len(self._ring) :][:count]
        samples: Samples = np.concatenate([head, self._ring[: count - len(head)]])
        if first < self._oldest:
            raise Overwritten(f"the pipe's sample {first} is too old to read again; use a file")
        return samples


class Pipe(Ring):
    """Reads ahead at first, so that a short recording has its length, as it would in a file."""

    def __init__(self, receive: Callable[[], Samples | None], history: int) -> None:
        super().__init__(history)
        self._next_samples, self.length = receive, ENDLESS
        while not self.received and self._receive():
            pass
        deadline = time.monotonic() + READ_AHEAD_SECONDS
        while self.received < READ_AHEAD and time.monotonic() < deadline and self._receive():
            pass

    def available(self, first: int) -> int | None:
        """The samples from `first` on, after a short wait if there are none. None at the end."""
        if first == self.received and not self._receive():
            return None
        return self.received - first

    def _receive(self) -> bool:
        if self.length == ENDLESS and (samples := self._next_samples()) is not None:
            self.add(samples)
            return True
        self.length = self.received
        return False
