# SPDX-License-Identifier: GPL-3.0-or-later
"""Names the carriers that come on, as the table lists them only at their end."""

import time
from collections import deque

from ..display.maps import Fields, is_same_signal
from .command import counted, say

GATHER_SECONDS = 0.5  # Carriers that come on within this time share a line.
MAX_NAMED = 4


class Carriers:
    """One thread may add() while another calls report()."""

    def __init__(self) -> None:
        self.on: list[Fields] = []
        self._new: deque[tuple[float, Fields]] = deque()  # With the time at which each came.

    def add(self, signal: Fields) -> None:
        if signal["kind"] != "carrier":
            return
        known = next((each for each in self.on if is_same_signal(each, signal)), None)
        self.on = [each for each in self.on if each is not known]
        if signal.get("is_on"):
            self.on.append(signal)
            if not known:
                self._new.append((time.monotonic(), signal))

    def report(self) -> None:
        if self._new and time.monotonic() - self._new[0][0] >= GATHER_SECONDS:
            self.flush()

    def flush(self) -> None:
        new = [self._new.popleft()[1] for _ in range(len(self._new))]
        strongest = sorted(new, key=lambda signal: -signal["power_db"])[:MAX_NAMED]
        places = ", ".join(f"{signal['frequency'] / 1e6:.4f}" for signal in strongest)
        if len(new) == 1:
            width, snr_db = new[0]["bandwidth"] / 1e3, new[0]["snr_db"]
            say(f"a carrier is on at {places} MHz, {width:.1f} kHz wide, SNR {snr_db:.1f} dB")
        elif new:
            which = ", the strongest" if len(new) > MAX_NAMED else ""
            say(f"{counted(len(new), 'carrier')} are on{which} at {places} MHz")
