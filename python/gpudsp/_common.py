# SPDX-License-Identifier: GPL-3.0-or-later
"""What the blocks and the commands that are written in Python share."""

from fractions import Fraction
from typing import Any

import numpy as np
import pmt
from numpy.typing import NDArray

Block = Any
Fields = dict[str, Any]  # A frame tag or a detector's message.
Powers = NDArray[np.float32]
Samples = NDArray[np.complex64]
ENDLESS = 2**61 - 1  # A prime, so that it is no whole number of frames.
SPEED_OF_LIGHT = 299_792_458.0
WORK_DONE = -1


def require(holds: bool, name: str, value: object, rule: str) -> None:
    if not holds:
        raise ValueError(f"{name} is {value}, but must {rule}")


def fields_of(value: object) -> Fields:
    """A PMT dict's entries. Any other PMT has none."""
    fields = pmt.to_python(value)
    return fields if isinstance(fields, dict) else {}


def time_pmt(time: Fraction) -> object:
    """In the form of an rx_time tag."""
    return pmt.make_tuple(pmt.from_uint64(int(time)), pmt.from_double(float(time % 1)))


def is_same_signal(one: Fields, other: Fields) -> bool:
    """For a detector's messages, which name a carrier several times."""
    return bool(
        one["sample_start"] == other["sample_start"]
        and one["freq_lower"] < other["freq_upper"]
        and other["freq_lower"] < one["freq_upper"]
    )
