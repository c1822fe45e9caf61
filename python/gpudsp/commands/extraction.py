# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes each burst's samples as a SigMF recording."""

import json
import os
from collections import deque
from fractions import Fraction
from pathlib import Path

import numpy as np
from gnuradio import gr

from ..display.maps import Fields
from ._outputs import write_recording
from .command import Failure, say
from .flowgraph import Source
from .pipe import Overwritten
from .player import Player
from .recording import Samples
from .results import seconds_into

HISTORY_SECONDS, MAX_HISTORY = 10, 2**27
FIRST_DATE = 10**8  # An earlier rx_time counts from the stream's start, not from 1970.


class History(gr.sync_block):
    """A radio's latest samples, as a burst is reported only once it is over."""

    def __init__(self, samp_rate: float) -> None:
        super().__init__("gpudsp_history", in_sig=[np.complex64], out_sig=None)
        self._ring = np.empty(min(int(HISTORY_SECONDS * samp_rate) + 1, MAX_HISTORY), np.complex64)
        self._overwritten = -len(self._ring)  # Samples before this one are gone.
        self.length = 0

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        place = self.length % len(self._ring)
        samples = input_items[0][: len(self._ring) - place]
        self._overwritten += len(samples)
        self._ring[place : place + len(samples)] = samples
        self.length += len(samples)
        return len(samples)

    def read(self, start: int, count: int) -> Samples | None:
        """Checks for overwriting after the copy, so that the stream never waits."""
        place = start % len(self._ring)
        head = self._ring[place : place + count]
        samples = np.concatenate([head, self._ring[: count - len(head)]])
        return samples if start >= self._overwritten else None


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
            if self._history and start + count > self._history.length:
                if not self._has_ended:
                    return
                count = max(self._history.length - start, 0)
            self._waiting.popleft()
            samples, center_freq = self._signal_at(start, count)
            if samples is None or not count:
                say(
                    f"warning: the burst at sample {start} is not in memory, so it is not extracted"
                )
            else:
                self._write(burst, samples, center_freq)

    def _signal_at(self, start: int, count: int) -> tuple[Samples | None, float]:
        source = self._source
        if isinstance(source, Player):
            change = next(each for each in reversed(source.changes) if each.sample <= start)
            try:
                return source.recording.read(start, count), change.center_freq
            except Overwritten:
                return None, change.center_freq
        return self._history.read(start, count) if self._history else None, source.center_freq

    def _global_index(self, burst: Fields) -> int:
        """The burst's place in the radio's stream, with the lost samples counted."""
        source, start = self._source, burst["sample_start"]
        if not isinstance(source, Player):
            return round(seconds_into(source, burst) * source.samp_rate)
        passed = [p for p in zip(source.recording.captures, source.changes) if p[0].start <= start]
        capture, base = next((p for p in passed[::-1] if p[0].radio_index is not None), passed[0])
        latest = passed[-1][1]
        between = max(
            round((latest.time - base.time) * source.samp_rate), latest.sample - base.sample
        )
        return int((capture.radio_index or 0) + between + start - latest.sample)

    def _write(self, burst: Fields, samples: Samples, center_freq: float) -> None:
        capture: Fields = {
            "core:frequency": center_freq,
            "core:global_index": self._global_index(burst),
        }
        whole, fraction = burst["rx_time"]
        if isinstance(self._source, Player):
            captures = self._source.recording.captures
            whole -= max(c.leap_seconds for c in captures if c.start <= burst["sample_start"])
        if whole >= FIRST_DATE:
            capture["core:datetime"] = _datetime_of(whole + Fraction(fraction))
        annotation = {
            "core:freq_lower_edge": burst["freq_lower"],
            "core:freq_upper_edge": burst["freq_upper"],
            "core:comment": f"SNR {burst['snr_db']:.1f} dB",
        }
        middle = (burst["freq_lower"] + burst["freq_upper"]) / 2
        stem = self._folder / f"burst_{burst['sample_start']:012d}_{middle:.0f}Hz"
        whole_file = {"core:sample_start": 0, "core:sample_count": len(samples)}
        metadata = {
            "global": {"core:sample_rate": self._source.samp_rate},
            "captures": [{"core:sample_start": 0, **capture}],
            "annotations": [whole_file | annotation],
        }
        data = samples.astype("<c8", copy=False).tobytes()
        write_recording(os.fsencode(stem), data, json.dumps(metadata), self._force)


def _datetime_of(seconds: Fraction) -> str:
    return f"{np.datetime64(round(seconds * 10**9), 'ns')}Z"
