# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads time and tuning from SigMF captures."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from .command import Failure, say

Entries = dict[str, Any]


@dataclass
class Capture:
    """The start of samples with no gap or retune among them."""

    start: int
    center_freq: float | None = None
    time: Fraction | None = None  # Seconds since 1970.
    radio_index: int | None = None  # Of the first sample, lost ones counted.
    time_resolution: Fraction = Fraction(0)
    in_leap_second: bool = False
    leap_seconds: int = 0  # By which `time` is ahead of UTC.


def captures_in(metadata: str, path: Path, length: int) -> list[Capture]:
    """Those that hold any of `length` samples. The first starts at 0, and has a radio_index."""
    document = json.loads(metadata)
    offset = document["global"].get("core:offset", 0)
    captures = [_capture_of(entries, offset, path) for entries in document["captures"]]
    _count_leap_seconds(captures)
    starts = [capture.start for capture in captures]
    if starts != sorted(starts):
        raise Failure(f"{path}: the captures are not in the order of their core:sample_start")
    if starts[-1] >= length > 0:
        say(f"warning: {path} ends before its last capture")
    if starts[0] > 0:
        index = captures[0].radio_index
        earlier = None if index is None else index - starts[0]
        captures.insert(0, Capture(0, captures[0].center_freq, radio_index=earlier))
    ends = [capture.start for capture in captures[1:]] + [length]
    captures = [capture for capture, end in zip(captures, ends) if capture.start < min(end, length)]
    if captures and captures[0].radio_index is None:
        captures[0].radio_index = offset  # SigMF's default is the capture's sample_start.
    return captures


def _count_leap_seconds(captures: list[Capture]) -> None:
    """Times go on through a leap second, which has been read as the second before it."""
    leaps: set[int] = set()
    for capture in captures:
        if capture.time is not None:
            if capture.in_leap_second:
                leaps.add(int(capture.time))
            capture.time += len(leaps)
        capture.leap_seconds = len(leaps)


def _capture_of(entries: Entries, offset: int, path: Path) -> Capture:
    start = entries["core:sample_start"] - offset
    capture = Capture(start, entries.get("core:frequency"), None, entries.get("core:global_index"))
    if text := entries.get("core:datetime"):
        plain = str(text).removesuffix("Z").removesuffix("+00:00")
        capture.in_leap_second = "T23:59:60" in plain
        plain = plain.replace("T23:59:60", "T23:59:59")
        try:
            nanoseconds = int(np.datetime64(plain, "ns").astype(np.int64))
        except ValueError:
            nanoseconds = -1
        if nanoseconds < 0:
            rule = "be like 2030-01-31T12:00:00.5Z"
            raise Failure(f"{path}: core:datetime is {text}, but must {rule}")
        capture.time = Fraction(nanoseconds, 10**9)
        capture.time_resolution = Fraction(1, 10 ** len(plain.partition(".")[2]))
    return capture
