# SPDX-License-Identifier: GPL-3.0-or-later
"""The blocks' operations on arrays."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ..gpudsp_python import _allocate, _cfar_2d, _fir_ccc, _fir_ccf, _fir_fcc, _fir_fff
from .arrays import DType, GpuArray, readable, refuse, to_numpy, unwrapped, writable

if TYPE_CHECKING:
    from ..gpudsp_python import _Count, _Counts, _Edge, _In, _Method, _Out

__all__ = ["cfar_2d", "empty", "fir"]

_REAL, _COMPLEX = np.dtype(np.float32), np.dtype(np.complex64)
_FIRS = {"cc": _fir_ccc, "cf": _fir_ccf, "fc": _fir_fcc, "ff": _fir_fff}  # By samples and taps.
_FOUND = np.dtype([("frame", "i8"), ("row", "i4"), ("col", "i4"), ("power", "f4"), ("noise", "f4")])


class fir:
    """A FIR filter on arrays of dtype float32 or complex64.

    All pushes and the flush, joined, are scipy.signal.upfirdn(taps, x, interpolation, decimation).
    Each row of a 2-D x is a stream of its own. A center_freq is first shifted to zero, as in
    freq_xlating_fir_filter.
    """

    def __init__(
        self,
        taps: ArrayLike,
        decimation: _Count = 1,
        dtype: DTypeLike = np.complex64,
        *,
        interpolation: _Count = 1,
        center_freq: float = 0.0,
        sampling_freq: float = 1.0,
        device: str = "auto",
    ) -> None:
        taps, dtype = unwrapped("taps", taps), _to_dtype(dtype)
        if dtype.kind not in "fc":
            refuse("dtype", str(dtype), "be float32 or complex64")
        tap_kind = "c" if to_numpy(taps).dtype.kind == "c" else "f"
        self._in: DType = _COMPLEX if dtype.kind == "c" else _REAL
        self._out: DType = _COMPLEX if tap_kind == "c" else self._in
        make = _FIRS[dtype.kind + tap_kind]
        self._filter = make(taps, decimation, interpolation, center_freq, sampling_freq, device)
        self._device = self._filter.device()
        self._lock = threading.Lock()  # The filter's calls release the GIL.
        self._rows: tuple[int, ...] = ()  # The latest push's shape, less its last axis.

    def device(self) -> str:
        return self._device

    def output_size(self, count: int) -> int:
        """How many outputs a push of count samples would give now."""
        if not (isinstance(count, int | np.integer) and 0 <= count < 2**63):
            refuse("count", count, "be an integer, not be negative, and fit in 63 bits")
        with self._lock:
            return self._filter.output_size(count)

    def push(self, x: _In) -> NDArray[Any]:
        """Filters x, carrying the state from call to call."""
        with self._lock:
            source, rows, count = self._read(x)
            out = np.empty((*rows, count), self._out)
            self._push(source, out)
            return out

    def push_into(self, x: _In, out: _Out) -> int:
        """As push, into out; returns the number of outputs per row.

        Either array may be on the GPU.
        """
        with self._lock:
            source, rows, count = self._read(x)
            target = writable("out", out, self._out, self._device)
            if not rows and math.prod(target.shape) < count:
                refuse("the size of out", math.prod(target.shape), f"be at least {count}")
            if rows and (target.shape[:-1] != rows or target.shape[-1] < count):
                refuse("the shape of out", target.shape, f"be ({rows[0]}, at least {count})")
            return self._push(source, target)

    def flush(self) -> NDArray[Any]:
        """The tail of the convolution; then a new stream begins."""
        with self._lock:
            tail, rows, self._rows = self._filter.flush(), self._rows, ()
        return tail.reshape(*rows, -1 if tail.size else 0)

    def _read(self, x: _In) -> tuple[NDArray[Any] | GpuArray, tuple[int, ...], int]:
        """The samples, their rows if 2-D, and the number of outputs that each will give."""
        source = readable("x", x, self._in, self._device)
        shape = source.shape
        if len(shape) not in (1, 2):
            refuse("the shape of x", shape, "have one or two dimensions")
        return source, shape[:-1], self._filter.output_size(shape[-1])

    def _push(self, source: NDArray[Any] | GpuArray, target: NDArray[Any] | GpuArray) -> int:
        rows, length = source.shape[:-1], source.shape[-1]
        stride = target.shape[-1] if rows else math.prod(target.shape)
        count = self._filter.push(source, math.prod(rows), length, target, stride)
        self._rows = rows
        return count


class cfar_2d:
    """The cfar_2d block on arrays of shape (rows, cols) or (n, rows, cols)."""

    def __init__(
        self,
        rows: _Count,
        cols: _Count,
        train: _Counts,
        guard: _Counts,
        window: Literal["box", "cross"] = "box",
        method: _Method = "ca",
        pfa: float = 1e-6,
        factor: float = 0.0,
        rank: _Count = 0,
        looks: _Count = 1,
        edge: _Edge | tuple[_Edge, _Edge] = "shrink",
        *,
        device: str = "auto",
    ) -> None:
        self._detector = _cfar_2d(
            rows, cols, train, guard, window, method, pfa, factor, rank, looks, edge, device=device
        )
        self._shape, self._device = (int(rows), int(cols)), self._detector.device()
        self._lock = threading.Lock()  # The detector's calls release the GIL.

    def device(self) -> str:
        return self._device

    def factor(self) -> float:
        """The factor of a full window."""
        return self._detector.factor()

    def detect(self, frames: _In) -> NDArray[np.float32]:
        """The value at each detection, and 0 elsewhere."""
        return self._new_map(self._detector.detect, frames)

    def detect_into(self, frames: _In, out: _Out) -> None:
        """As detect, into out. Either array may be on the GPU."""
        source, count = self._read(frames)
        target = writable("out", out, _REAL, self._device)
        if target.shape != source.shape:
            refuse("the shape of out", target.shape, f"be that of frames, {source.shape}")
        with self._lock:
            self._detector.detect(source, count, target)

    def threshold(self, frames: _In) -> NDArray[np.float32]:
        """Each cell's threshold; NaN where it has no training cell."""
        return self._new_map(self._detector.threshold, frames)

    def find(self, frames: _In, peaks: bool = False) -> NDArray[np.void]:
        """A structured array of frame, row, col, power and noise, the strongest first.

        With peaks, only cells that are the greatest of their 3 x 3.
        """
        source, count = self._read(frames)
        with self._lock:
            return self._detector.find(source, count, bool(peaks)).astype(_FOUND)

    def _read(self, frames: _In) -> tuple[NDArray[Any] | GpuArray, int]:
        """The frames, and their number."""
        source = readable("frames", frames, _REAL, self._device)
        if self._shape not in (source.shape, source.shape[1:]):
            rule = "be ({0}, {1}) or (n, {0}, {1})".format(*self._shape)
            refuse("the shape of frames", source.shape, rule)
        return source, math.prod(source.shape[:-2])

    def _new_map(self, fill: Callable[..., None], frames: _In) -> NDArray[np.float32]:
        source, count = self._read(frames)
        out = np.empty(source.shape, _REAL)
        with self._lock:
            fill(source, count, out)
        return out


def empty(
    shape: int | Sequence[int], dtype: DTypeLike = np.float32, *, device: str = "auto"
) -> NDArray[Any]:
    """An uninitialised NumPy array, pinned if the device is a GPU."""
    cell = np.zeros((), _to_dtype(dtype))
    try:
        model = np.broadcast_to(cell, shape)  # Checks the shape, without allocating.
    except (TypeError, ValueError, OverflowError):
        refuse("shape", shape, "be a count or a tuple of counts")
    if model.dtype.hasobject:
        refuse("dtype", dtype, "hold no Python objects")
    return np.ndarray(model.shape, model.dtype, _allocate(model.nbytes, device))


def _to_dtype(dtype: DTypeLike) -> DType:
    try:
        return np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError):
        refuse("dtype", dtype, "be a NumPy type")
