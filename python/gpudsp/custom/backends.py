# SPDX-License-Identifier: GPL-3.0-or-later
"""The array library of each device, and how it sees a block's buffers."""

import contextlib
import importlib
import traceback
from collections.abc import Iterator
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from gnuradio import gr

from ..gpudsp_python import _select_device

Array: TypeAlias = Any  # NumPy's or CuPy's.
DType: TypeAlias = np.dtype[Any]


class NumpyBackend:
    xp: ModuleType = np

    def __init__(self, device: str) -> None:
        self.device = device

    def view(self, address: int, dtype: DType, items: int) -> Array:
        return gr.gateway.pointer_to_ndarray(address, dtype, items)

    def ordered_on(self, _stream: int) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()


class CupyBackend:
    def __init__(self, device: str) -> None:
        self.device = device
        self.xp = importlib.import_module("cupy")
        self._index = int(device.partition(":")[2])
        self.xp.cuda.Device(self._index).use()  # For the arrays that the constructor makes.
        # A blocking stream keeps its order with the default one, on which constructors, setters,
        # message handlers and PyTorch compute.
        self._stream = self.xp.cuda.Stream(non_blocking=False)
        self._event = self.xp.cuda.Event(disable_timing=True)

    def view(self, address: int, dtype: DType, items: int) -> Array:
        cuda = self.xp.cuda
        memory = cuda.UnownedMemory(address, items * dtype.itemsize, None, self._index)
        return self.xp.ndarray((items, *dtype.shape), dtype.base, cuda.MemoryPointer(memory, 0))

    @contextlib.contextmanager
    def ordered_on(self, stream: int) -> Iterator[None]:
        """Puts CuPy's work between what was enqueued on `stream` before and what comes after."""
        self._order(stream, self._stream.ptr)
        try:
            with self._stream:
                yield
        finally:
            self._order(self._stream.ptr, stream)

    def _order(self, first: int, second: int) -> None:
        self.xp.cuda.runtime.eventRecord(self._event.ptr, first)
        self.xp.cuda.runtime.streamWaitEvent(second, self._event.ptr)


def select_backend(device: str) -> NumpyBackend | CupyBackend:
    """For a user's `device` argument."""
    if not isinstance(device, str):
        raise TypeError(f"device is {device!r}, but must be a string")
    if device == "auto" and _is_grc_inspecting():
        return NumpyBackend("cpu")

    wanted = _select_device(device) if device == "auto" else device
    if wanted.partition(":")[0] != "cuda":
        return NumpyBackend(_select_device(wanted))
    try:
        importlib.import_module("cupy")
    except ImportError as problem:
        reason = (
            "a Python block needs CuPy on a GPU: the package cupy-cuda12x or cupy-cuda13x, "
            f"whichever matches CUDA ({problem})"
        )
        if device != "auto":
            raise RuntimeError(f'device is "{device}", but {reason}') from None
        gr.logger("gpudsp").warn(f"using cpu: {reason}")
        return NumpyBackend("cpu")
    return CupyBackend(_select_device(wanted))


def _is_grc_inspecting() -> bool:
    """The editor makes an instance just to list its ports, which is no reason to start CUDA."""
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return "gnuradio.grc.core.utils.epy_block_io" in callers
