# SPDX-License-Identifier: GPL-3.0-or-later
"""Does gpudsp_fir's job with SciPy: scipy_peer.py IN OUT TAPS, on WAV files or raw floats."""

import sys

import numpy as np
from scipy.io import wavfile
from scipy.signal import oaconvolve


def main(source: str, target: str, tap_file: str) -> None:
    taps = np.loadtxt(tap_file, np.float32)
    if source.endswith(".wav"):
        rate, frames = wavfile.read(source)
        result = oaconvolve(frames.astype(np.float32), taps[:, None], "same", axes=0)
        wavfile.write(target, rate, result.round().astype(frames.dtype))
    else:
        oaconvolve(np.fromfile(source, np.float32), taps, "same").tofile(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
