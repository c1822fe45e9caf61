# SPDX-License-Identifier: GPL-3.0-or-later

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .gpudsp_python import _Count, _Counts, _Edge, _Method

class _OnGpu(Protocol):
    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...

class _Tensor(Protocol):
    def __dlpack_device__(self) -> tuple[int, int]: ...

_In: TypeAlias = ArrayLike | _OnGpu | _Tensor
_Out: TypeAlias = NDArray[Any] | _OnGpu | _Tensor

class fir:
    def __init__(
        self,
        taps: ArrayLike,
        decimation: _Count = 1,
        dtype: DTypeLike = ...,
        *,
        interpolation: _Count = 1,
        center_freq: float = 0,
        sampling_freq: float = 1,
        device: str = "auto",
    ) -> None: ...
    def device(self) -> str: ...
    def output_size(self, count: int) -> int: ...
    def push(self, x: _In) -> NDArray[Any]: ...
    def push_into(self, x: _In, out: _Out) -> int: ...
    def flush(self) -> NDArray[Any]: ...

class cfar_2d:
    def __init__(
        self,
        rows: _Count,
        cols: _Count,
        train: _Counts,
        guard: _Counts,
        window: Literal["box", "cross"] = "box",
        method: _Method = "ca",
        pfa: float = 1e-6,
        factor: float = 0,
        rank: _Count = 0,
        looks: _Count = 1,
        edge: _Edge | tuple[_Edge, _Edge] = "shrink",
        *,
        device: str = "auto",
    ) -> None: ...
    def device(self) -> str: ...
    def factor(self) -> float: ...
    def detect(self, frames: _In) -> NDArray[np.float32]: ...
    def detect_into(self, frames: _In, out: _Out) -> None: ...
    def threshold(self, frames: _In) -> NDArray[np.float32]: ...
    def find(self, frames: _In, peaks: bool = False) -> NDArray[np.void]: ...

def empty(
    shape: int | Sequence[int], dtype: DTypeLike = ..., *, device: str = "auto"
) -> NDArray[Any]: ...
