# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays a recording into a flowgraph, with the tags that a radio would give."""

import time
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr

from .._common import ENDLESS, WORK_DONE, Samples, time_pmt
from ..extract.history import Segments
from .captures import changes_in
from .command import Options, fill_in, require
from .flowgraph import Flowgraph, Port, Source
from .recording import Recording

WAIT_SECONDS = 0.005


class Player(Source):
    """`options` override the recording's rate and frequency. It is also an extractor's store."""

    def __init__(self, name: str, recording: Recording, options: Options) -> None:
        fill_in(options, samp_rate=recording.samp_rate)
        require(options, "samp_rate")
        self.name, self.recording, self._is_paced = name, recording, options.gui
        self.samp_rate, self.channels = options.samp_rate, recording.channels
        wanted = options.duration * self.samp_rate if options.duration else ENDLESS
        self.length = round(min(recording.length, wanted))
        self.changes = changes_in(recording.captures, self.samp_rate, options.center_freq)
        self.center_freq = self.changes[0].center_freq
        self.segments = Segments(self.samp_rate, self.center_freq)
        for change in self.changes[: self.changes_before(self.length)]:
            self.segments.note_time(change.sample, change.time)
            self.segments.note_center(change.sample, change.center_freq)
        self.size = recording.pipe.size if recording.pipe else 4 * ENDLESS
        self.tags_rate = False  # For blocks that learn it only from the stream.
        self.must_wait: Callable[[], bool] = lambda: False  # For a slow reader of the results.

    @property
    def received(self) -> int:
        pipe = self.recording.pipe
        return min(pipe.received, self.length) if pipe else self.length

    def fetch(self, first: int, count: int) -> Samples:
        return self.recording.read(first, count)

    def start_time(self) -> Fraction:
        return self.changes[0].time

    def changes_before(self, sample: int) -> int:
        return bisect_left(self.changes, sample, key=lambda change: change.sample)

    def attach(self, graph: Flowgraph) -> list[Port]:
        source = _RecordingSource(self)
        ports = [(source, n) for n in range(self.channels)]
        return [graph.paced(port, self.samp_rate) for port in ports] if self._is_paced else ports


class _RecordingSource(gr.sync_block):
    def __init__(self, player: Player) -> None:
        super().__init__("gpudsp_recording", in_sig=None, out_sig=[np.complex64] * player.channels)
        self._player, self._error = player, ""

    def error(self) -> str:
        return self._error

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        player, pipe, first = self._player, self._player.recording.pipe, self.nitems_written(0)
        if first >= player.length:
            return WORK_DONE
        if player.must_wait():
            time.sleep(WAIT_SECONDS)
            return 0
        try:
            if pipe and first == pipe.received and not pipe.receive():
                return WORK_DONE
            count: int = min(len(output_items[0]), player.received - first)
            samples = player.fetch(first, count) if count else ()
            for output, channel in zip(output_items, np.atleast_2d(np.transpose(samples))):
                output[:count] = channel
        except RuntimeError as fault:  # One that escaped would hang the flowgraph.
            self._error = str(fault)
            return WORK_DONE
        begin, end = map(player.changes_before, (first, first + count))
        for change in player.changes[begin:end]:
            centre = pmt.from_double(change.center_freq)
            tags = {"rx_time": time_pmt(change.time), "rx_freq": centre}
            if player.tags_rate:
                tags["rx_rate"] = pmt.from_double(player.samp_rate)
            for key, value in tags.items():
                for port in range(len(output_items)):
                    self.add_item_tag(port, change.sample, pmt.intern(key), value)
        return count
