# SPDX-License-Identifier: GPL-3.0-or-later
"""The latest samples of a pipe, which can be read again like those of a file."""

import time
from collections.abc import Callable

from ..extract.history import ENDLESS, MAX_HISTORY, Ring
from ..extract.history import Samples as Samples

READ_AHEAD, READ_AHEAD_SECONDS = 2**21, 1
SHORT_HISTORY, LONG_HISTORY = 2 * READ_AHEAD, MAX_HISTORY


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
