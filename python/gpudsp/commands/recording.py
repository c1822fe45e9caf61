# SPDX-License-Identifier: GPL-3.0-or-later
"""Complex samples in a file or a pipe, which is never loaded whole."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

from ._files import SampleFile
from .captures import Capture, captures_in
from .command import Failure, counted, say
from .pipe import LONG_HISTORY, SHORT_HISTORY, Pipe
from .pipe import Samples as Samples

META = ".sigmf-meta"
CHUNK = 16384  # Frames that are read at a time, with all their channels.
WAIT_SECONDS = 0.1  # Longer waits for a pipe would delay a stop.


@dataclass
class Recording:
    length: int
    fetch: Callable[[int, int], Samples]  # From a sample, 1 to a count within the length.
    captures: list[Capture] = field(default_factory=lambda: [Capture(0)])
    samp_rate: float | None = None
    files: tuple[Path, ...] = ()
    pipe: Pipe | None = None
    channels: int = 1  # If there are several, the samples have a column for each.

    @classmethod
    def of_array(cls, array: NDArray[Any]) -> "Recording":
        def fetch(first: int, count: int) -> Samples:
            return array[first : first + count].astype(np.complex64)

        return cls(len(array), fetch)

    def read(self, start: int, count: int) -> Samples:
        """Samples scaled to ±1. Past the end they begin again."""
        chunks: list[Samples] = []
        while count or not chunks:
            start %= self.length
            chunks.append(self.fetch(start, min(count, self.length - start)))
            start, count = start + len(chunks[-1]), count - len(chunks[-1])
        return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)


def open_recording(
    path: Path,
    raw_format: str | None = None,
    channels: Sequence[int] | None = None,
    samp_rate: float | None = None,
    center_freq: float | None = None,
    rereads: bool = False,
) -> Recording:
    """The rate and the centre override the file's. A pipe keeps a long history if `rereads`.

    An empty `channels` means all of them, and None the first.
    """
    if str(path) != "-" and not path.exists() and Path(f"{path}{META}").exists():
        path = Path(f"{path}{META}")
    if path.suffix.lower() == ".npy":
        if (array := map_array(path)).dtype.kind != "c":
            raise Failure(f"{path} holds {array.dtype}; it must hold complex samples")
        # One channel is read from an array of any shape. Several lie along the shorter axis.
        is_table = channels is not None and len(channels) != 1 and array.ndim == 2
        table = array if is_table else array.reshape(-1, 1)
        table = table.T if 0 < len(table) < table.shape[1] else table
        columns = _columns(path, table.shape[1], channels)
        recording = Recording(
            len(table),
            lambda first, count: table[first : first + count, columns].astype(np.complex64),
            files=(path,),
        )
    else:
        file = SampleFile(os.fsencode(path), raw_format, samp_rate, center_freq, say)
        if not file.complex_channels():
            rule = "be complex, or I and Q in a sound file's two channels"
            raise Failure(f"{path}: its samples are real, but must {rule}")
        columns = _columns(path, file.complex_channels(), channels)
        samples = _Reader(file, path, columns)
        if (length := file.length()) is None:
            pipe = Pipe(samples.receive, LONG_HISTORY if rereads else SHORT_HISTORY)
            recording = Recording(pipe.length, pipe.fetch, pipe=pipe)
        else:
            recording = Recording(length, samples.fetch)
            for place in 0, length:  # A file's defects show at its ends, so warn about them now.
                file.seek(place)
                file.read(CHUNK)
        recording.captures = captures_in(file.metadata(), path, recording.length)
        recording.samp_rate = file.samp_rate() or None
        names = ("/dev/stdin" if each == b"-" else os.fsdecode(each) for each in file.paths())
        recording.files = tuple(map(Path, names))
    if not recording.length:
        raise Failure(f"{path} holds no whole sample")
    recording.channels = np.size(columns)
    return recording


def _columns(path: Path, present: int, wanted: Sequence[int] | None) -> int | list[int]:
    """The index that picks those channels from a table of samples."""
    if wanted is None:
        if present > 1:
            say(f"using channel 0 of the {present} in {path}")
        return 0
    columns = list(wanted or range(present))
    if (last := max(columns, default=0)) >= present:
        raise ValueError(f"{path} has {counted(present, 'channel')}, so there is no channel {last}")
    return columns if len(columns) > 1 else last


class _Reader:
    """Complex channels of a pipe, or of a file, which any thread may read from any place."""

    def __init__(self, file: SampleFile, path: Path, columns: int | list[int]) -> None:
        self._file, self._path, self._columns = file, path, columns
        self._lock, self._next = threading.Lock(), -1

    def receive(self) -> Samples | None:
        """A pipe's next samples: none if none come soon, and None at its end."""
        if not self._file.is_ready(WAIT_SECONDS):
            return np.empty(0, np.complex64)
        return samples if len(samples := self._read(CHUNK)) else None

    def fetch(self, first: int, count: int) -> Samples:
        with self._lock:
            if first != self._next:  # Seeking in a compressed file is slow.
                self._file.seek(first)
            samples = self._read(min(count, CHUNK))
            self._next = first + len(samples)
        if not len(samples):
            raise RuntimeError(f"{self._path}: it ends before its last sample")
        return samples

    def _read(self, maximum: int) -> Samples:
        return self._file.read(maximum).view(np.complex64)[:, self._columns]


def map_array(path: Path) -> "np.memmap[Any, Any]":
    """For a .npy file whose axes are not channels but frames, rows and columns."""
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file")
    try:
        array: np.memmap[Any, Any] = open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError) as problem:
        raise Failure(f"{path}: it is not one whole array from numpy.save: {problem}") from None
    if rest := path.stat().st_size - array.offset - array.nbytes:
        say(f"warning: {path}: {rest} bytes follow its first array, and are left out")
    return array
