# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays a recording into a flowgraph, with the tags that a radio would give."""

import time as clock
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr

from ..display.row_sink import WORK_DONE
from .captures import Capture
from .command import Options, fill_in, require
from .flowgraph import Flowgraph, Port
from .gaps import Gaps
from .recording import META, Recording, Samples, open_recording

WAIT_SECONDS = 0.005
MAX_CLOCK_ERROR = 1  # Seconds. An index that is further from core:datetime has restarted.


@dataclass
class Change:
    """What a radio's tags would say at a sample."""

    sample: int
    time: Fraction
    center_freq: float
    doubt: Fraction  # The uncertainty of `time`, in seconds.
    radio_index: int  # The sample's place in the radio's stream, with the lost ones counted.
    leap_seconds: int  # By which `time` is ahead of UTC.


class Player:
    """`options` override the recording's rate and frequency. `length` may go past its end."""

    def __init__(self, name: str, recording: Recording, options: Options, length: int) -> None:
        fill_in(options, samp_rate=recording.samp_rate)
        require(options, "samp_rate")
        self.name, self.recording, self.length = name, recording, length
        self.samp_rate: float = options.samp_rate
        self.channels = recording.channels
        self._is_paced: bool = options.gui
        self.changes = _changes_in(recording.captures, self.samp_rate, options.center_freq)
        self.center_freq, self.start_time = self.changes[0].center_freq, self.changes[0].time
        self.tags_rate = False  # For blocks that learn it only from the stream.
        self.must_wait: Callable[[], bool] = lambda: False  # For a slow reader of the results.

    @classmethod
    def of_input(cls, options: Options) -> "Player":
        rereads = any(map(vars(options).get, ("extract", "calibrate")))
        recording = open_recording(
            options.input,
            options.format,
            options.channel,
            options.samp_rate,
            options.center_freq,
            rereads,
        )
        name = "standard input" if str(options.input) == "-" else options.input.name
        player = cls(name.removesuffix(META), recording, options, recording.length)
        if options.duration:
            player.length = min(player.length, round(options.duration * player.samp_rate))
        return player

    def change_before(self, sample: int) -> Change:
        return self.changes[bisect_right(self.changes, sample, key=lambda c: c.sample) - 1]

    def attach(self, graph: Flowgraph) -> list[Port]:
        source = _RecordingSource(self)
        ports = [(source, n) for n in range(self.channels)]
        return [graph.paced(port, self.samp_rate) for port in ports] if self._is_paced else ports

    def watch(self, graph: Flowgraph, gaps: Gaps) -> None:
        """Notifies `gaps` of each jump in time among the samples that are played."""
        for change in self.changes:
            if change.sample < self.length:
                gaps.note(change.sample, change.time)


def _changes_in(captures: list[Capture], samp_rate: float, tuning: float | None) -> list[Change]:
    changes: list[Change] = []
    indexed = first = captures[0]  # The latest capture that has a radio_index, and its time.
    center_freq, rate = 0.0, Fraction(samp_rate)
    # A recording that began between two of the radio's tags is dated back from the first.
    dates = (c.time - c.start / rate for c in captures if c.time and c.radio_index is None)
    time = indexed_time = first.time if first.time is not None else next(dates, Fraction(0))
    for before, capture in zip([first, *captures], captures):
        time += (capture.start - before.start) / rate
        doubt = max(capture.time_resolution, before.time_resolution)
        counted = _time_by_index(capture, indexed, indexed_time, rate)
        if first.time is not None and capture.time is not None and counted is not None:
            counted = counted if abs(capture.time - counted) <= MAX_CLOCK_ERROR else None
        if counted is not None:
            time, doubt = counted, Fraction(0)
        elif capture.time is None:
            doubt = Fraction(0)
        elif abs(capture.time - time) >= doubt:  # A rounded time must not pass for lost samples.
            time = capture.time
        if capture.radio_index is not None:
            indexed, indexed_time = capture, time
        center_freq = next(f for f in (tuning, capture.center_freq, center_freq) if f is not None)
        since = max(round((time - indexed_time) * rate), capture.start - indexed.start)
        index, leaps = (indexed.radio_index or 0) + since, capture.leap_seconds
        changes.append(
            Change(capture.start, max(time, Fraction(0)), center_freq, doubt, index, leaps)
        )
    return changes


def _time_by_index(
    capture: Capture, base: Capture, time: Fraction, rate: Fraction
) -> Fraction | None:
    """From `base`, which began at `time`. None if the index is absent or has restarted."""
    if capture.radio_index is None:
        return None
    samples = capture.radio_index - (base.radio_index or 0)
    return time + samples / rate if samples >= capture.start - base.start else None


class _RecordingSource(gr.sync_block):
    def __init__(self, player: Player) -> None:
        super().__init__("gpudsp_recording", in_sig=None, out_sig=[np.complex64] * player.channels)
        self._player = player
        self._error = ""

    def error(self) -> str:
        return self._error

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        first, changes = self.nitems_written(0), self._player.changes
        count: int = min(len(output_items[0]), self._player.length - first)
        if count <= 0:
            return WORK_DONE
        if self._player.must_wait():
            clock.sleep(WAIT_SECONDS)
            return 0
        try:
            if pipe := self._player.recording.pipe:
                if (available := pipe.available(first)) is None:
                    return WORK_DONE
                count = min(count, available)
            samples = self._player.recording.read(first, count) if count else ()
            for output, channel in zip(output_items, np.atleast_2d(np.transpose(samples))):
                output[:count] = channel
        except RuntimeError as fault:  # One that escaped would hang the flowgraph.
            self._error = str(fault)
            return WORK_DONE
        begin, end = (
            bisect_left(changes, n, key=lambda c: c.sample) for n in (first, first + count)
        )
        for change in changes[begin:end]:
            whole, fraction = divmod(change.time, 1)
            time = pmt.make_tuple(pmt.from_uint64(whole), pmt.from_double(float(fraction)))
            tags = {"rx_time": time, "rx_freq": pmt.from_double(change.center_freq)}
            if self._player.tags_rate:
                tags["rx_rate"] = pmt.from_double(self._player.samp_rate)
            for key, value in tags.items():
                for port in range(len(output_items)):
                    self.add_item_tag(port, change.sample, pmt.intern(key), value)
        return count
