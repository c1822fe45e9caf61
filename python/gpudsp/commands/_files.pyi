# SPDX-License-Identifier: GPL-3.0-or-later

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class IqFile:
    length: int | None  # None for a pipe.
    samp_rate: float  # 0 if the file does not tell it.
    paths: list[bytes]
    sigmf_metadata: str  # JSON, whose numbers have been checked. Any format has captures.

    def __init__(
        self,
        path: bytes,
        format: str | None,
        channel: int,
        samp_rate: float | None,
        center_freq: float | None,
        say: Callable[[bytes], None],
    ) -> None: ...
    def receive(self, seconds: float) -> NDArray[np.complex64] | None: ...
    def read(self, first: int, count: int) -> NDArray[np.complex64]: ...

def sigmf_type(flag: str, /) -> str: ...
def raw_type(path: bytes, flag: str | None, /) -> tuple[str, bool] | None: ...
def read_matrix(
    path: bytes, columns: str, warn: Callable[[bytes], None], /
) -> NDArray[np.float32 | np.complex64]: ...
