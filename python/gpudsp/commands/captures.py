# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads time and tuning from SigMF captures."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from .._common import Fields
from .command import Failure, warn

MAX_CLOCK_ERROR = 1  # Seconds. An index that is further from core:datetime has restarted.


@dataclass
class Capture:
    """The start of samples with no gap or retune among them."""

    start: int
    center_freq: float | None = None
    radio_index: int | None = None  # Of the first sample, lost ones counted.
    time: Fraction | None = None  # Seconds since 1970.
    time_resolution: Fraction = Fraction(0)
    leap_seconds: int = 0  # By which `time` is ahead of UTC.


@dataclass
class Change:
    """What a radio's tags would say at a sample."""

    sample: int
    time: Fraction
    center_freq: float
    doubt: Fraction  # The uncertainty of `time`, in seconds.
    radio_index: int  # The sample's place in the radio's stream, with the lost ones counted.
    leap_seconds: int  # By which `time` is ahead of UTC.


def captures_in(metadata: str, path: Path, length: int) -> list[Capture]:
    """Those that hold any of `length` samples. The first starts at 0, and has a radio_index."""
    document = json.loads(metadata)
    offset = document["global"].get("core:offset", 0)
    leaps: set[int] = set()
    captures = [_capture_of(entries, offset, path, leaps) for entries in document["captures"]]
    starts = [capture.start for capture in captures]
    if starts != sorted(starts):
        raise Failure(f"{path}: the captures are not in the order of their core:sample_start")
    if starts[-1] >= length > 0:
        warn(f"{path} ends before its last capture")
    if starts[0] > 0:
        index = captures[0].radio_index
        earlier = None if index is None else index - starts[0]
        captures.insert(0, Capture(0, captures[0].center_freq, earlier))
    ends = [capture.start for capture in captures[1:]] + [length]
    captures = [capture for capture, end in zip(captures, ends) if capture.start < min(end, length)]
    if captures and captures[0].radio_index is None:
        captures[0].radio_index = offset  # SigMF's default is the capture's sample_start.
    return captures


def _capture_of(entries: Fields, offset: int, path: Path, leaps: set[int]) -> Capture:
    """Times go on through a leap second. `leaps` gathers the seconds before those so far."""
    start = entries["core:sample_start"] - offset
    capture = Capture(start, entries.get("core:frequency"), entries.get("core:global_index"))
    if text := entries.get("core:datetime"):
        plain = str(text).removesuffix("Z").removesuffix("+00:00")
        try:
            date = np.datetime64(plain.replace("T23:59:60", "T23:59:59"), "ns")
            nanoseconds = int(date.astype(np.int64))
        except ValueError:
            nanoseconds = -1
        if nanoseconds < 0:
            rule = "be like 2030-01-31T12:00:00.5Z"
            raise Failure(f"{path}: core:datetime is {text}, but must {rule}")
        if "T23:59:60" in plain:
            leaps.add(nanoseconds // 10**9)
        capture.time = Fraction(nanoseconds, 10**9) + len(leaps)
        capture.time_resolution = Fraction(1, 10 ** len(plain.partition(".")[2]))
    capture.leap_seconds = len(leaps)
    return capture


def changes_in(captures: list[Capture], samp_rate: float, tuning: float | None) -> list[Change]:
    changes: list[Change] = []
    indexed = first = captures[0]  # The latest capture that has a radio_index, and its time.
    center_freq, rate = 0.0, Fraction(samp_rate)
    # A recording that began between two of the radio's tags is dated back from the first.
    dates = (c.time - c.start / rate for c in captures if c.time and c.radio_index is None)
    time = indexed_time = first.time if first.time is not None else next(dates, Fraction(0))
    for before, capture in zip([first, *captures], captures):
        time += (capture.start - before.start) / rate
        doubt = max(capture.time_resolution, before.time_resolution)
        counted = None  # The time by the index, unless that is absent or has restarted.
        if capture.radio_index is not None:
            samples = capture.radio_index - (indexed.radio_index or 0)
            if samples >= capture.start - indexed.start:
                counted = indexed_time + samples / rate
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
        stamp = max(time, Fraction(0))
        changes.append(Change(capture.start, stamp, center_freq, doubt, index, leaps))
    return changes
