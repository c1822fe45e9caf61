# SPDX-License-Identifier: GPL-3.0-or-later
"""Complex samples in a file, which is never loaded whole."""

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

Samples = NDArray[np.complex64]
META = ".sigmf-meta"


@dataclass
class Recording:
    length: int
    fetch: Callable[[int, int], Samples]  # From a sample, a count that lies within the length.
    captures: list[Capture] = field(default_factory=lambda: [Capture(0)])
    samp_rate: float | None = None
    files: tuple[Path, ...] = ()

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


def open_recording(path: Path, raw_format: str | None = None, channel: int = 0) -> Recording:
    if not path.exists() and Path(f"{path}{META}").exists():
        path = Path(f"{path}{META}")
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file")
    if path.suffix.lower() == ".npy":
        recording = _open_array(path, channel)
    else:
        recording = _open_samples(path, raw_format, channel)
    if not recording.length:
        raise Failure(f"{path} holds no whole sample")
    return recording


def _warn(text: bytes) -> None:
    say(f"warning: {os.fsdecode(text)}")


def _open_samples(path: Path, raw_format: str | None, channel: int) -> Recording:
    file = IqFile(os.fsencode(path), raw_format, channel, _warn)
    captures = captures_in(file.sigmf_metadata or "{}", path, file.length)
    paths = tuple(Path(os.fsdecode(each)) for each in file.paths)
    return Recording(file.length, file.read, captures, file.samp_rate or None, paths)


def _open_array(path: Path, channel: int) -> Recording:
    """Its axes are not channels but frames, pulses and samples, so NumPy reads it."""
    if channel:
        raise ValueError(f"--channel is {channel}, but must be 0 for a .npy file")
    try:
        array = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except ValueError as problem:
        raise Failure(f"{path} is not a readable .npy file: {problem}") from problem
    if array.dtype.kind != "c":
        raise Failure(f"{path} holds {array.dtype}; it must hold complex samples")
    return Recording.of_array(array.ravel(), path)
