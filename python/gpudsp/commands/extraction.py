# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes each signal's samples as a SigMF recording."""

import functools
import json
import os

import numpy as np

from .._common import Fields, Samples
from ..extract.extractor import MAX_BACKLOG, Extract, Extractor, Settings, Signal
from ..extract.history import History, HistorySink
from ._files import StagedFile
from .command import Failure, Options, counted, warn
from .flowgraph import Flowgraph, Port, Source
from .player import Player

FIRST_DATE = 10**8  # An earlier rx_time counts from the stream's start, not from 1970.
MAX_LIVE_BACKLOG = 4 * MAX_BACKLOG  # A radio cannot wait, so further bursts are dropped.


class Extraction:
    """Adds --extract to a flowgraph, which is then to run within this context."""

    def __init__(self, graph: Flowgraph, source: Source, samples: Port, options: Options) -> None:
        settings = Settings(source.samp_rate, options.pad, options.extract_rate, options.device)
        settings.check_rate("--extract-rate")
        if not isinstance(settings.rate, str):
            rate = source.samp_rate / settings.decimation(0)
            if abs(rate - settings.rate) >= 1:
                warn(f"extracts have {rate:.0f} S/s, the next whole fraction of the rate")
        self._folder, self._source, self._dropped = options.extract, source, 0
        self._folder.mkdir(parents=True, exist_ok=True)
        open_file = functools.partial(_File, source=source, options=options)
        if isinstance(source, Player):
            self._extractor = Extractor(source, settings, open_file, warn)
            source.must_wait = self._extractor.is_behind
        else:
            history = History(source.samp_rate, source.center_freq)
            graph.connect(samples, HistorySink(history))
            self._extractor = Extractor(history, settings, open_file, warn)
        graph.callbacks.append(self._extractor.advance)
        graph.after_end.append(self._end_stream)

    def add(self, signal: Fields) -> None:
        # A carrier's file would stay open without its last message.
        must_keep = isinstance(self._source, Player) or signal.get("kind") == "carrier"
        if must_keep or len(self._extractor.backlog) < MAX_LIVE_BACKLOG:
            self._extractor.backlog.append(Signal(signal, is_over=not signal.get("is_on")))
        else:
            if not self._dropped:
                warn("extraction is too slow for the radio, so bursts are being dropped")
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


class _File:
    def __init__(self, extract: Extract, source: Source, options: Options) -> None:
        self._extract, self._source, self._force = extract, source, options.force
        start = max(extract.signal.start, extract.first)
        stem = options.extract / f"burst_{start:012d}_{extract.signal.frequency:.0f}Hz"
        self._stem = os.fsencode(stem)
        self._data = StagedFile(self._stem + b".sigmf-data", self._force)

    def write(self, samples: Samples) -> None:
        self._data.write(samples.astype("<c8", copy=False).tobytes())

    def close(self) -> None:
        metadata = {
            "global": {"core:sample_rate": self._extract.samp_rate},
            "captures": [self._capture()],
            "annotations": [self._annotation()],
        }
        meta = StagedFile(self._stem + b".sigmf-meta", self._force)
        meta.write_sigmf("cf32_le", json.dumps(metadata))
        self._data.commit()
        meta.commit()

    def _capture(self) -> Fields:
        extract, source, time = self._extract, self._source, self._extract.time
        if isinstance(source, Player):
            change = source.changes[source.changes_before(extract.signal.middle + 1) - 1]
            index = change.radio_index + extract.first - change.sample
            time -= change.leap_seconds
        else:
            index = round((time - source.start_time()) * source.samp_rate)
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
