# SPDX-License-Identifier: GPL-3.0-or-later
"""Complex samples in a file, which is mapped and never loaded whole."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .command import Failure, say

Samples = NDArray[np.complex64]
Parts = NDArray[Any]  # Shaped (samples, 2): I and Q as they are stored.

# As GNU Radio, UHD, rtl_433 and Universal Radio Hacker name their files.
OTHER_NAMES = {"cfile": "cf32", "fc32": "cf32", "complex": "cf32", "fc64": "cf64"}
OTHER_NAMES |= {"cs32": "ci32", "cs16": "ci16", "sc16": "ci16", "cs8": "ci8", "sc8": "ci8"}
OTHER_NAMES |= {
    "complex32s": "ci16",
    "complex32u": "cu16",
    "complex16s": "ci8",
    "complex16u": "cu8",
}


@dataclass
class Capture:
    """Samples with no gap or retune among them."""

    start: int
    parts: Parts
    center_freq: float | None = None
    time: Fraction | None = None  # Seconds since 1970.
    radio_index: int | None = None  # Of the first sample, lost ones counted.
    time_resolution: Fraction = Fraction(0)


@dataclass
class Recording:
    captures: list[Capture]
    samp_rate: float | None = None
    files: tuple[Path, ...] = ()

    def __len__(self) -> int:
        return self.captures[-1].start + len(self.captures[-1].parts)

    def capture_at(self, sample: int) -> Capture:
        return self.captures[bisect_right(self.captures, sample, key=lambda c: c.start) - 1]

    def read(self, start: int, count: int) -> Samples:
        """Samples scaled to ±1. Past the end they begin again."""
        samples = np.empty(count, np.complex64)
        rest = samples.view(np.float32).reshape(-1, 2)
        while len(rest):
            start %= len(self)
            capture = self.capture_at(start)
            stored = capture.parts[start - capture.start :][: len(rest)]
            piece, rest, start = rest[: len(stored)], rest[len(stored) :], start + len(stored)
            piece[:] = stored
            if stored.dtype.kind != "f":
                piece *= 2.0 ** (1 - 8 * stored.itemsize)
            if stored.dtype.kind == "u":
                piece -= 1
        return samples


def part_type(name: str) -> "np.dtype[Any] | None":
    """The type of I and of Q in a complex format such as ci16 or cf32_be."""
    found = re.fullmatch(r"c(f32|f64|[iu](?:8|16|32))(_le|_be)?", OTHER_NAMES.get(name, name))
    if not found:
        return None
    return np.dtype(f"{'>' if found[2] == '_be' else '<'}{found[1][0]}{int(found[1][1:]) // 8}")


def bytes_of(path: Path) -> NDArray[np.uint8]:
    if path.exists() and not path.is_file():
        raise Failure(f"{path} is not a regular file")
    if path.stat().st_size == 0:
        raise Failure(f"{path} is empty")
    return np.memmap(path, np.uint8, "r")


def parts_of(data: NDArray[np.uint8], part: "np.dtype[Any]", channels: int, channel: int) -> Parts:
    if channel >= channels:
        raise ValueError(f"--channel is {channel}; the recording's last is {channels - 1}")
    if spare := len(data) % (2 * part.itemsize * channels):
        say(f"warning: the recording ends within a sample; its last {spare} bytes are left out")
    return data[: len(data) - spare].view(part).reshape(-1, channels, 2)[:, channel]


def read_raw(path: Path, name: str | None, channel: int) -> Recording:
    data, part = bytes_of(path), part_type((name or path.suffix[1:]).lower())
    if part is None:
        cause = f'--format is "{name}"' if name else f"the name {path.name} does not tell its type"
        raise ValueError(f"{cause}; --format takes a complex type: cf32, ci16, ci8, cu8, ...")
    return Recording([Capture(0, parts_of(data, part, 1, channel))], files=(path,))


def read_npy(path: Path, channel: int) -> Recording:
    try:
        array = np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call]
    except ValueError as problem:
        raise Failure(f"{path} is no readable .npy file: {problem}") from problem
    if array.dtype.kind != "c":
        raise Failure(f"{path} holds {array.dtype}; it must hold complex samples")
    parts = parts_of(array.ravel().view(np.uint8), array.real.dtype, 1, channel)
    return Recording([Capture(0, parts)], files=(path,))
