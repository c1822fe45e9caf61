# SPDX-License-Identifier: GPL-3.0-or-later
"""Complex samples in a file or a pipe, which is never loaded whole."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap

from .._common import ENDLESS, Fields, Samples
from ..extract.history import MAX_HISTORY, Ring
from ._files import SampleFile
from .captures import Capture, captures_in
from .command import Failure, counted, say, warn

META = ".sigmf-meta"
CHUNK = 16384  # Frames that are read at a time, with all their channels.
WAIT_SECONDS = 0.1  # Longer waits for a pipe would delay a stop.
READ_AHEAD, READ_AHEAD_SECONDS = 2**21, 1
SHORT_HISTORY, LONG_HISTORY = 2 * READ_AHEAD, MAX_HISTORY


class Pipe(Ring):
    """A pipe's latest samples, which can be read again like those of a file."""

    def __init__(self, file: SampleFile, history: int) -> None:
        """Reads ahead, so that a short recording has its length, as it would in a file."""
        super().__init__(history)
        self._file, self.length = file, ENDLESS
        while not self.received and self.receive():
            pass
        deadline = time.monotonic() + READ_AHEAD_SECONDS
        while self.received < READ_AHEAD and time.monotonic() < deadline and self.receive():
            pass

    def receive(self) -> bool:
        """Waits briefly for more samples. False at the end."""
        if self.length == ENDLESS and self._file.is_ready(WAIT_SECONDS):
            self.add(samples := self._file.read(CHUNK).view(np.complex64)[:, 0])
            self.length = ENDLESS if len(samples) else self.received
        return self.length == ENDLESS


@dataclass
class Recording:
    length: int
    fetch: Callable[[int, int], Samples]  # From a sample, 1 to a count within the length.
    channels: int = 1  # If there are several, the samples have a column for each.
    files: Sequence[Path] = ()
    captures: list[Capture] = field(default_factory=lambda: [Capture(0)])
    samp_rate: float | None = None
    pipe: Pipe | None = None

    def read(self, first: int, count: int) -> Samples:
        """One or more samples, scaled to ±1."""
        chunks, end = [self.fetch(first, count)], first + count
        while (first := first + len(chunks[-1])) < end:
            chunks.append(self.fetch(first, end - first))
        return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)


def open_recording(path: Path, flags: Fields) -> Recording:
    """`flags` are the options that apply to it, if any."""
    if str(path) != "-" and not path.exists() and Path(f"{path}{META}").exists():
        path = Path(f"{path}{META}")
    recording = (_open_array if path.suffix.lower() == ".npy" else _open_file)(path, flags)
    if not recording.length:
        raise Failure(f"{path} holds no whole sample")
    return recording


def _open_array(path: Path, flags: Fields) -> Recording:
    """One channel is read from an array of any shape. Several lie along the shorter axis."""
    if (array := map_array(path)).dtype.kind != "c":
        raise Failure(f"{path} holds {array.dtype}; it must hold complex samples")
    wanted = flags.get("channel")
    is_table = wanted is not None and len(wanted) != 1 and array.ndim == 2
    table = array if is_table else array.reshape(-1, 1)
    table = table.T if 0 < len(table) < table.shape[1] else table
    columns = _columns(path, table.shape[1], wanted)

    def fetch(first: int, count: int) -> Samples:
        return table[first : first + count, columns].astype(np.complex64)

    return Recording(len(table), fetch, np.size(columns), [path])


def _open_file(path: Path, flags: Fields) -> Recording:
    raw_format, rate, centre = map(flags.get, ("format", "samp_rate", "center_freq"))
    file = SampleFile(os.fsencode(path), raw_format, rate, centre, say)
    if not file.complex_channels():
        rule = "be complex, or I and Q in a sound file's two channels"
        raise Failure(f"{path}: its samples are real, but must {rule}")
    columns = _columns(path, file.complex_channels(), flags.get("channel"))
    lock, position = threading.Lock(), -1

    def fetch(first: int, count: int) -> Samples:
        nonlocal position
        with lock:  # Any thread may read from any place.
            if first != position:  # Seeking in a compressed file is slow.
                file.seek(first)
            samples: Samples = file.read(min(count, CHUNK)).view(np.complex64)[:, columns]
            position = first + len(samples)
        if not len(samples):
            raise RuntimeError(f"{path}: it ends before its last sample")
        return samples

    if (length := file.length()) is None:
        rereads = flags.get("extract") or flags.get("calibrate")
        pipe = Pipe(file, LONG_HISTORY if rereads else SHORT_HISTORY)
        recording = Recording(pipe.length, pipe.fetch, pipe=pipe)
    else:
        recording = Recording(length, fetch, np.size(columns))
        for place in 0, length:  # A file's defects show at its ends, so warn about them now.
            file.seek(place)
            file.read(CHUNK)
    recording.captures = captures_in(file.metadata(), path, recording.length)
    recording.samp_rate = file.samp_rate() or None
    recording.files = [Path("/dev/stdin" if p == b"-" else os.fsdecode(p)) for p in file.paths()]
    return recording


def _columns(path: Path, present: int, wanted: Sequence[int] | None) -> int | list[int]:
    """The index that picks those channels from a table. Empty is all, and None the first."""
    if wanted is None:
        if present > 1:
            say(f"using channel 0 of the {present} in {path}")
        return 0
    columns = list(wanted or range(present))
    if (last := max(columns, default=0)) >= present:
        raise ValueError(f"{path} has {counted(present, 'channel')}, so there is no channel {last}")
    return columns if len(columns) > 1 else last


def map_array(path: Path) -> "np.memmap[Any, Any]":
    """For a .npy file whose axes are not channels but frames, rows and columns."""
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file")
    try:
        array: np.memmap[Any, Any] = open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError) as problem:
        raise Failure(f"{path}: it is not one whole array from numpy.save: {problem}") from None
    if rest := path.stat().st_size - array.offset - array.nbytes:
        warn(f"{path}: {rest} bytes follow its first array, and are left out")
    return array
