# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes each burst's samples as a SigMF recording."""

import json
import os
from collections import deque
from pathlib import Path

import numpy as np
from gnuradio import gr

from ..display.maps import Fields
from ._files import write_recording
from .command import Failure, say
from .flowgraph import Source
from .pipe import Overwritten, Ring, Samples
from .player import Player
from .results import seconds_into

HISTORY_SECONDS, MAX_HISTORY = 10, 2**27
FIRST_DATE = 10**8  # An earlier rx_time counts from the stream's start, not from 1970.


class History(gr.sync_block):
    """A radio's latest samples, as a burst is reported only once it is over."""

    def __init__(self, samp_rate: float) -> None:
        super().__init__("gpudsp_history", in_sig=[np.complex64], out_sig=None)
        self.ring = Ring(min(int(HISTORY_SECONDS * samp_rate) + 1, MAX_HISTORY))

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        self.ring.add(input_items[0])
        return len(input_items[0])


def check_folder(folder: Path, force: bool) -> None:
    if folder.exists() and any(folder.iterdir()) and not force:
        raise Failure(f"{folder} is not empty; --force writes there all the same")


class Extractor:
    """`history` is for a source that cannot be read again."""

    def __init__(self, folder: Path, source: Source, history: History | None, force: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._source, self._history = folder, source, history
        self._force, self._has_ended = force, False
        self._waiting: deque[Fields] = deque()

    def add(self, burst: Fields) -> None:
        self._waiting.append(burst)

    def end_stream(self) -> None:
        """A stop can leave the history short of the last burst's end."""
        self._has_ended = True

    def write_waiting(self) -> None:
        for _ in range(len(self._waiting)):
            burst = self._waiting[0]
            start, count = burst["sample_start"], burst["sample_count"]
            if self._history and start + count > self._history.ring.received:
                if not self._has_ended:
                    return
                count = self._history.ring.received - start
            self._waiting.popleft()
            try:
                self._write(burst, start, count)
            except Overwritten:
                say(
                    f"warning: the burst at sample {start} is not in memory, so it is not extracted"
                )

    def _write(self, burst: Fields, start: int, count: int) -> None:
        source, (whole, fraction) = self._source, burst["rx_time"]
        if isinstance(source, Player):
            samples, change = source.recording.read(start, count), source.change_before(start)
            center_freq, index = change.center_freq, change.radio_index + start - change.sample
            whole -= change.leap_seconds
        elif self._history and count > 0:
            samples, center_freq = self._history.ring.fetch(start, count), source.center_freq
            index = round(seconds_into(source, burst) * source.samp_rate)
        else:
            raise Overwritten
        capture: Fields = {"core:frequency": center_freq, "core:global_index": index}
        if whole >= FIRST_DATE:
            capture["core:datetime"] = (
                f"{np.datetime64(whole * 10**9 + round(fraction * 1e9), 'ns')}Z"
            )
        annotation = {
            "core:freq_lower_edge": burst["freq_lower"],
            "core:freq_upper_edge": burst["freq_upper"],
            "core:comment": f"SNR {burst['snr_db']:.1f} dB",
        }
        middle = (burst["freq_lower"] + burst["freq_upper"]) / 2
        stem = self._folder / f"burst_{start:012d}_{middle:.0f}Hz"
        whole_file = {"core:sample_start": 0, "core:sample_count": len(samples)}
        metadata = {
            "global": {"core:sample_rate": source.samp_rate},
            "captures": [{"core:sample_start": 0, **capture}],
            "annotations": [whole_file | annotation],
        }
        data = samples.astype("<c8", copy=False).tobytes()
        write_recording(os.fsencode(stem), data, json.dumps(metadata), self._force)
