# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes each signal's samples as a SigMF recording."""

import json
import os
from argparse import ArgumentTypeError
from pathlib import Path

import numpy as np

from ..display.maps import Fields
from ..extract.extractor import MAX_BACKLOG, Extract, Extractor, Rate, Settings, Signal, Store
from ..extract.history import ENDLESS, History, Samples, Segments
from ._files import NewRecording
from .command import Failure, Options, counted, say
from .flowgraph import Block, Flowgraph, Source
from .player import Player
from .values import number, positive_hertz

FIRST_DATE = 10**8  # An earlier rx_time counts from the stream's start, not from 1970.
MAX_LIVE_BACKLOG = 4 * MAX_BACKLOG  # A radio cannot wait, so further bursts are dropped.


def pad_seconds(text: str) -> float:
    if (seconds := number(text)) < 0:
        raise ArgumentTypeError(f'"{text}" must be 0 or more')
    return seconds


def extract_rate(text: str) -> Rate:
    if text in ("auto", "full"):
        return "auto" if text == "auto" else "full"
    try:
        return positive_hertz(text)
    except ArgumentTypeError:
        raise ArgumentTypeError(f'"{text}" must be auto, full or a rate such as 250k') from None


def check_folder(folder: Path, force: bool) -> None:
    if folder.exists() and any(folder.iterdir()) and not force:
        raise Failure(f"{folder} is not empty; --force writes there all the same")


class Extraction:
    """Adds --extract to a flowgraph, which is then to run within this context."""

    def __init__(self, graph: Flowgraph, source: Source, samples: Block, options: Options) -> None:
        settings = Settings(source.samp_rate, options.pad, options.extract_rate, options.device)
        settings.check_rate("--extract-rate")
        if not isinstance(settings.rate, str):
            rate = source.samp_rate / settings.decimation(0)
            if abs(rate - settings.rate) >= 1:
                say(f"warning: extracts have {rate:.0f} S/s, the next whole fraction of the rate")
        store: Store
        if isinstance(source, Player):
            store, segments = _Played(source), Segments(source.samp_rate, source.center_freq)
            for change in source.changes:
                segments.note_time(change.sample, change.time)
                segments.note_center(change.sample, change.center_freq)
        else:
            history = History(source.samp_rate, source.center_freq)
            graph.connect(samples, history)
            store, segments = history.ring, history.segments
        self._folder, self._source, self._dropped = options.extract, source, 0
        self._folder.mkdir(parents=True, exist_ok=True)
        self._extractor = Extractor(
            store,
            segments,
            settings,
            lambda extract: _File(extract, source, options),
            lambda text: say(f"warning: {text}"),
        )
        if isinstance(source, Player):
            source.must_wait = self._extractor.is_behind
        graph.callbacks.append(self._extractor.advance)
        graph.after_end.append(self._end_stream)

    def add(self, signal: Fields) -> None:
        # A carrier's file would stay open without its last message.
        must_keep = isinstance(self._source, Player) or signal.get("kind") == "carrier"
        if must_keep or self._extractor.backlog() < MAX_LIVE_BACKLOG:
            self._extractor.add(Signal(signal, is_over=not signal.get("is_on")))
        else:
            if not self._dropped:
                say("warning: extraction is too slow for the radio, so bursts are being dropped")
            self._dropped += 1

    def _end_stream(self) -> None:
        self._extractor.has_all_samples = self._extractor.has_all_signals = True

    def __enter__(self) -> None:
        pass

    def __exit__(self, problem: object, *_: object) -> None:
        self._extractor.discard()
        if self._dropped and not problem:
            lost = counted(self._dropped, "burst")
            raise Failure(f"{self._folder} lacks {lost}, as extraction was too slow")


class _Played:
    """The part of a file or a pipe that is played."""

    def __init__(self, player: Player) -> None:
        self._length, self._pipe = player.length, player.recording.pipe
        self._recording = player.recording
        self.size = self._pipe.size if self._pipe else 4 * ENDLESS

    @property
    def received(self) -> int:
        return min(self._pipe.received, self._length) if self._pipe else self._length

    def fetch(self, first: int, count: int) -> Samples:
        return self._recording.read(first, count)


class _File:
    def __init__(self, extract: Extract, source: Source, options: Options) -> None:
        self._extract, self._source = extract, source
        start = max(extract.signal.start, extract.first)
        stem = options.extract / f"burst_{start:012d}_{extract.signal.frequency:.0f}Hz"
        self._file = NewRecording(os.fsencode(stem), options.force)

    def write(self, samples: Samples) -> None:
        self._file.write(samples.astype("<c8", copy=False).tobytes())

    def close(self) -> None:
        metadata = {
            "global": {"core:sample_rate": self._extract.samp_rate},
            "captures": [self._capture()],
            "annotations": [self._annotation()],
        }
        self._file.commit(json.dumps(metadata))

    def _capture(self) -> Fields:
        extract, source, time = self._extract, self._source, self._extract.time
        if isinstance(source, Player):
            change = source.change_before(extract.signal.middle)
            index = change.radio_index + extract.first - change.sample
            time -= change.leap_seconds
        else:
            index = round((time - source.start_time) * source.samp_rate)
        capture: Fields = {"core:sample_start": 0, "core:frequency": extract.center_freq}
        if extract.decimation == 1 and index >= 0:  # An index counts samples at the file's rate.
            capture["core:global_index"] = index
        if time >= FIRST_DATE:
            capture["core:datetime"] = f"{np.datetime64(round(time * 10**9), 'ns')}Z"
        return capture

    def _annotation(self) -> Fields:
        extract, signal = self._extract, self._extract.signal
        start, count = extract.signal_span()
        reach = extract.samp_rate / 2 if extract.decimation > 1 else np.inf
        return {
            "core:sample_start": start,
            "core:sample_count": count,
            "core:freq_lower_edge": max(signal.lower, extract.center_freq - reach),
            "core:freq_upper_edge": min(signal.upper, extract.center_freq + reach),
            "core:comment": f"SNR {signal.fields['snr_db']:.1f} dB",
        }
