# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks of a Python block's arguments."""

import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gnuradio import gr

from .backends import DType

Signature: TypeAlias = Sequence[Any] | None
MAX_COUNT = 2**24
MAX_ITEM_BYTES = 2**30


def to_count(name: str, value: float) -> int:
    """A float that is whole, as `samp_rate / 1000` gives, will do."""
    if not (isinstance(value, numbers.Real) and 1 <= value <= MAX_COUNT and value % 1 == 0):
        raise ValueError(f"{name} is {value!r}, but must be a whole number from 1 to {MAX_COUNT}")
    return int(value)


def to_port(name: str, port: int, types: Sequence[DType]) -> int:
    if port not in range(len(types)):
        raise ValueError(f"{name} is {port!r}, but must be one of {list(range(len(types)))}")
    return port


def to_types(name: str, signature: Signature) -> list[DType]:
    """Each port's item type."""
    if isinstance(signature, gr.gateway.py_io_signature):
        counts = signature.gr_io_signature()
        if counts.min_streams() != counts.max_streams():
            raise ValueError(f"{name} has optional ports, but must have a fixed number")
        signature = signature.port_types(counts.max_streams())
    if not isinstance(signature, list | tuple | None):
        raise ValueError(f"{name} is {signature!r}, but must be a list with a type for each port")
    return [_to_type(f"{name}[{port}]", entry) for port, entry in enumerate(signature or ())]


def _to_type(name: str, entry: Any) -> DType:  # noqa: ANN401
    try:
        dtype: DType = np.dtype(entry)
    except (TypeError, ValueError):
        pass
    else:
        is_numeric = entry is not None and dtype.base.kind in "biufc"
        if is_numeric and 0 < dtype.itemsize <= MAX_ITEM_BYTES:
            return dtype
    raise ValueError(
        f"{name} is {entry!r}, but must be a numeric type such as numpy.float32, "
        "or a vector such as (numpy.float32, 64) of up to 1 GiB"
    )
