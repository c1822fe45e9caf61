# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns any library's array into contiguous memory that the C++ classes may use."""

import ctypes
import math
import reprlib
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..gpudsp_python import _wait_for

Array: TypeAlias = Any  # Also one with __cuda_array_interface__ or __dlpack__.
DType: TypeAlias = np.dtype[Any]

DLPACK_HOSTS = 1, 3  # Pageable and pinned memory.
DLPACK_GPUS = 2, 13  # CUDA's device memory and managed memory.
DLPACK_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}  # NumPy's, for each type code.
DEFAULT_STREAM = 1  # CUDA's legacy one, in both DLPack and the CUDA array interface.


class GpuArray(NamedTuple):
    owner: object
    address: int
    shape: tuple[int, ...]


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),  # In elements; null if contiguous.
        ("byte_offset", ctypes.c_uint64),
    ]


_Getter = ctypes.PYFUNCTYPE(ctypes.POINTER(DLTensor), ctypes.py_object, ctypes.c_char_p)
_open_capsule = _Getter(("PyCapsule_GetPointer", ctypes.pythonapi))


def refuse(name: str, value: object, rule: str) -> NoReturn:
    raise ValueError(f"{name} is {reprlib.repr(value)}, but must {rule}") from None


def readable(name: str, array: Array, dtype: DType, device: str) -> NDArray[Any] | GpuArray:
    """An array on the host is converted to `dtype` if need be."""
    array = unwrapped(name, array)
    if _is_on_gpu(array):
        return _on_gpu(name, array, dtype, device, to_write=False)
    given = to_numpy(array)
    if given.dtype.kind not in "biufc":
        refuse(name, array, "be an array of numbers")
    if given.dtype.kind == "c" and dtype.kind != "c":
        refuse(f"the dtype of {name}", str(given.dtype), "be real, not complex, for this operation")
    is_ready = given.dtype == dtype and given.flags.carray
    return given if is_ready else np.require(given, dtype, ("C", "A"))


def writable(name: str, array: Array, dtype: DType, device: str) -> NDArray[Any] | GpuArray:
    """It is written in place, so it must have `dtype` already."""
    array = unwrapped(name, array)
    if _is_on_gpu(array):
        return _on_gpu(name, array, dtype, device, to_write=True)
    if not isinstance(array, np.ndarray):
        refuse(name, array, "be a NumPy array, a DLPack tensor or an array on the GPU")
    if array.dtype != dtype:
        refuse(f"the dtype of {name}", str(array.dtype), f"be {dtype}")
    if not array.flags.carray:
        raise ValueError(f"{name} is read-only or strided, but must be writable and contiguous")
    return array


def unwrapped(name: str, array: Array) -> Array:
    """Borrows a DLPack tensor, refuses a masked array, and passes anything else."""
    if isinstance(array, np.ma.MaskedArray):
        raise ValueError(
            f"{name} is a masked array, but must be a plain one, such as its filled() gives"
        )
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack__") or _is_on_gpu(array):
        return array
    return _from_dlpack(name, array)


def to_numpy(values: Array) -> NDArray[Any]:
    """What NumPy cannot convert becomes an array of objects, for the caller to refuse."""
    try:
        return np.asarray(values)
    except Exception:
        return np.array(None)


def _is_on_gpu(array: Array) -> bool:
    try:
        return hasattr(array, "__cuda_array_interface__")
    except Exception:  # Some libraries raise their own errors for an array that has none.
        return False


def _on_gpu(name: str, array: Array, dtype: DType, device: str, to_write: bool) -> GpuArray:
    """Also waits for the work that the array's library has queued on it."""
    if not device.startswith("cuda"):
        raise ValueError(f"{name} is on a GPU, but must be on the host when device is {device}")
    interface = array.__cuda_array_interface__
    address, is_read_only = interface["data"]
    shape, strides = tuple(interface["shape"]), interface.get("strides")
    if (given := np.dtype(interface["typestr"])) != dtype:
        refuse(f"the dtype of {name}", str(given), f"be {dtype}")
    if strides is not None and 0 not in shape:
        for axis, length in enumerate(shape):
            if length > 1 and strides[axis] != dtype.itemsize * math.prod(shape[axis + 1 :]):
                refuse(f"the stride of {name}", strides, "be contiguous on a GPU")
    if to_write and is_read_only:
        raise ValueError(f"{name} is read-only, but must be writable")
    _wait_for(device, interface.get("stream") or 0)
    return GpuArray(array, int(address), shape)


def _from_dlpack(name: str, array: Array) -> Array:
    """The same memory, as a NumPy array or as an object with __cuda_array_interface__."""
    place = tuple(array.__dlpack_device__())
    is_on_gpu = place[0] in DLPACK_GPUS
    if not is_on_gpu and place[0] not in DLPACK_HOSTS:
        refuse(f"the DLPack device of {name}", place, "be the host or a CUDA GPU")
    try:
        # The library makes the given stream wait for the work on the tensor.
        capsule = array.__dlpack__(stream=DEFAULT_STREAM) if is_on_gpu else array.__dlpack__()
    except Exception as refusal:
        raise ValueError(f"{name} cannot be shared through DLPack: {refusal}") from None

    # The capsule is never marked as consumed, so it releases the tensor when it dies.
    tensor = _open_capsule(capsule, b"dltensor").contents
    code, bits, lanes = tensor.code, tensor.bits, tensor.lanes
    if code not in DLPACK_KINDS or bits % 8 or lanes != 1:
        refuse(f"the DLPack type of {name}", (code, bits, lanes), "be one that NumPy has")
    steps = tensor.strides[: tensor.ndim] if tensor.strides else []
    interface = {
        "data": (tensor.data + tensor.byte_offset, False),
        "typestr": f"{DLPACK_KINDS[code]}{bits // 8}",
        "shape": tuple(tensor.shape[: tensor.ndim]),
        "strides": tuple(step * bits // 8 for step in steps) or None,
        "stream": DEFAULT_STREAM,
    }
    if is_on_gpu:
        return SimpleNamespace(owner=capsule, __cuda_array_interface__=interface)
    return np.asarray(SimpleNamespace(owner=capsule, __array_interface__=interface))
