# SPDX-License-Identifier: GPL-3.0-or-later
"""Complex samples in a file or a pipe, which is never loaded whole."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._files import IqFile
from .captures import Capture, captures_in
from .command import Failure, say
from .pipe import LONG_HISTORY, SHORT_HISTORY, Pipe

Samples = NDArray[np.complex64]
META = ".sigmf-meta"


@dataclass
class Recording:
    length: int
    fetch: Callable[[int, int], Samples]  # From a sample, a count that lies within the length.
    captures: list[Capture] = field(default_factory=lambda: [Capture(0)])
    samp_rate: float | None = None
    files: tuple[Path, ...] = ()
    pipe: Pipe | None = None

    @classmethod
    def of_array(cls, array: NDArray[Any], *files: Path) -> "Recording":
        def fetch(first: int, count: int) -> Samples:
            return array[first : first + count].astype(np.complex64)

        return cls(len(array), fetch, files=files)

    def read(self, start: int, count: int) -> Samples:
        """Samples scaled to ±1. Past the end they begin again."""
        start %= self.length
        chunks = [self.fetch(start, min(count, self.length - start))]
        while count := count - len(chunks[-1]):
            chunks.append(self.fetch(0, min(count, self.length)))
        return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)


def open_recording(
    path: Path,
    raw_format: str | None = None,
    channel: int = 0,
    samp_rate: float | None = None,
    center_freq: float | None = None,
    rereads: bool = False,
) -> Recording:
    """The rate and the centre override the file's. A pipe keeps a long history if `rereads`."""
    if str(path) != "-" and not path.exists() and Path(f"{path}{META}").exists():
        path = Path(f"{path}{META}")
    if path.suffix.lower() == ".npy":
        recording = _open_array(path, channel)
    else:
        file = IqFile(os.fsencode(path), raw_format, channel, samp_rate, center_freq, _say)
        if file.length is None:
            pipe = Pipe(file, LONG_HISTORY if rereads else SHORT_HISTORY)
            recording = Recording(pipe.length, pipe.fetch, pipe=pipe)
        else:
            recording = Recording(file.length, file.read)
        recording.captures = captures_in(file.sigmf_metadata, path, recording.length)
        recording.samp_rate = file.samp_rate or None
        names = ("/dev/stdin" if each == b"-" else os.fsdecode(each) for each in file.paths)
        recording.files = tuple(map(Path, names))
    if not recording.length:
        raise Failure(f"{path} holds no whole sample")
    return recording


def _say(text: bytes) -> None:
    say(os.fsdecode(text))


def _open_array(path: Path, channel: int) -> Recording:
    """Its axes are not channels but frames, pulses and samples, so NumPy reads it."""
    if channel:
        raise ValueError(f"--channel is {channel}, but must be 0 for a .npy file")
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file")
    try:
        array = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except ValueError as problem:
        raise Failure(f"{path} is not a readable .npy file: {problem}") from problem
    if array.dtype.kind != "c":
        raise Failure(f"{path} holds {array.dtype}; it must hold complex samples")
    return Recording.of_array(array.ravel(), path)
