# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads frames of powers from .npy, raw and text files."""

import io
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._files import header_kind, raw_type, read_matrix, refuse_foreign
from .command import Failure, say, warn
from .recording import map_array

Shape = tuple[int, int]
MAX_CELLS, BATCH_CELLS = 2**28, 2**22
# Text with digits and separators, perhaps after a byte order mark.
TABLE = re.compile(rb"(\xef\xbb\xbf)?(?=.*[,;\s])(?=(\D*\d){6})[ -~\t\r\n]{16,}\Z")


@dataclass
class PowerMaps:
    shape: Shape
    count: int | None  # Of frames, unless they come from a pipe.
    batches: Iterator[NDArray[Any]]  # Of whole frames, as they are stored.


def open_maps(path: Path, shape: Shape | None, raw_format: str | None, columns: str) -> PowerMaps:
    suffix = path.suffix.lower()
    is_array, is_text = suffix in (".npy", ".npz"), suffix in (".csv", ".tsv", ".txt")
    if raw_format and (is_array or is_text):
        raise ValueError(f"--format must be left out for a {suffix} file")
    if not (is_array or is_text or suffix == ".json"):  # The text reader knows its lists.
        refuse_foreign(os.fsencode(path), b"")
    numbers = None if is_array else raw_type(os.fsencode(path), raw_format)
    if is_text or not (is_array or numbers or shape or str(path) == "-"):
        cells = read_matrix(os.fsencode(path), columns, say)
        return _maps_of(cells, path, shape)
    if columns:
        raise ValueError("--columns must be left out, as the input is not text")
    if is_array:
        return _open_array(path, shape)
    code, is_pair = numbers or ("<f4", False)
    dtype = np.dtype([("i", code), ("q", code)] if is_pair else code)
    # Small integers can look like text, but floats hardly ever do.
    return _open_raw(path, shape, dtype, may_be_text="f" in code and not raw_format)


def power_of(cells: NDArray[Any]) -> NDArray[np.float32]:
    """A complex cell's is its squared magnitude. Unsigned I and Q count from their middle."""
    if not is_complex(cells):
        return np.ascontiguousarray(cells, np.float32)
    parts = (cells["i"], cells["q"]) if cells.dtype.names else (cells.real, cells.imag)
    middle = 2.0 ** (4 * cells.itemsize - 1) if parts[0].dtype.kind == "u" else 0
    i, q = (np.ascontiguousarray(part - middle if middle else part, np.float32) for part in parts)
    return i * i + q * q


def is_complex(cells: NDArray[Any]) -> bool:
    return cells.dtype.kind in "cV"


def _maps_of(array: NDArray[Any], path: Path, asked: Shape | None) -> PowerMaps:
    """The user's shape may repeat the array's, or cut a single row or column into frames."""
    count, rows, cols = (1, 1, *array.shape)[-3:]
    shape = asked or (rows, cols)
    cells = math.prod(shape)
    if shape != (rows, cols) and (count > 1 or min(rows, cols) > 1 or array.size % cells):
        raise ValueError(f"--shape must fit {path}, which is {rows}x{cols}")
    if cells > MAX_CELLS:
        raise Failure(f"{path}: it goes past the limit of 2^28 cells per frame")
    frames, step = array.reshape(-1, *shape), max(BATCH_CELLS // cells, 1)
    batches = (frames[first : first + step] for first in range(0, len(frames), step))
    return PowerMaps(shape, len(frames), batches)


def _open_array(path: Path, shape: Shape | None) -> PowerMaps:
    array = map_array(path)
    if array.dtype.kind not in "fciu":
        raise Failure(f"{path}: it holds {array.dtype}, but must hold numbers")
    if not (1 <= array.ndim <= 3 and array.size):
        raise Failure(f"{path}: its shape is {array.shape}, but must be 1 to 3 lengths above 0")
    maps = _maps_of(array, path, shape)
    if array.flags.c_contiguous:  # Mapped pages would stay in the process's memory.
        file = path.open("rb")
        file.seek(array.offset)
        maps.batches = _stream(file, path, array.dtype, maps.shape, array.nbytes)
    return maps


def _open_raw(
    path: Path, shape: Shape | None, dtype: np.dtype[Any], may_be_text: bool
) -> PowerMaps:
    file = open(0 if str(path) == "-" else path, "rb")  # noqa: SIM115
    start = file.peek()[:256]
    refuse_foreign(os.fsencode(path), start)
    if kind := header_kind(start) or (may_be_text and TABLE.match(start) and "text"):
        advice = "give raw samples and their --format, or a file named .csv or .npy"
        raise Failure(f"{path}: it looks like {kind}, not raw samples; {advice}")
    size = os.fstat(file.fileno()).st_size - file.tell() if file.seekable() else 0
    if shape is None:
        row = bytearray()
        while max(size, len(row)) // dtype.itemsize <= MAX_CELLS and (more := file.read1(2**24)):
            row += more
        if not 0 < (length := max(size, len(row)) // dtype.itemsize) <= MAX_CELLS:
            raise Failure(f"{path}: it must hold 1 to 2^28 samples, unless you give --shape")
        warn(f"{path}: without --shape it is read as one row, 1x{length}")
        _warn_of_rest(path, len(row) % dtype.itemsize, "sample")
        return _maps_of(np.frombuffer(row, dtype, length), path, None)
    frame = math.prod(shape) * dtype.itemsize
    if 0 < size < frame:
        raise Failure(f"{path}: it has {size} bytes, but one frame needs {frame}")
    batches = _stream(file, path, dtype, shape, size or 2**63)
    return PowerMaps(shape, size // frame or None, batches)


def _stream(
    file: io.BufferedReader, path: Path, dtype: np.dtype[Any], shape: Shape, size: int
) -> Iterator[NDArray[Any]]:
    """Up to `size` bytes. A pipe's frames come as they arrive. Each batch overwrites the last."""
    frames = np.empty((max(BATCH_CELLS // math.prod(shape), 1), *shape), dtype)
    space, held = frames.reshape(-1).view(np.uint8).data, 0
    with file:
        while more := file.read1(min(size, len(space) - held)):
            space[held : held + len(more)] = more
            size -= len(more)
            count, held = divmod(held + len(more), frames[0].nbytes)
            if count:
                yield frames[:count]
                space[:held] = space[frames[:count].nbytes :][:held]
    _warn_of_rest(path, held, "frame")


def _warn_of_rest(path: Path, count: int, unit: str) -> None:
    if count:
        warn(f"{path}: the last {count} bytes make no whole {unit}, and are left out")
