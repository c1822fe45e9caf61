#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds three echoes of a chirp in a NumPy array, without a flowgraph."""

import numpy as np
from gnuradio import gpudsp

SAMP_RATE = 56e6
METRES_A_SAMPLE = 299_792_458 / (2 * SAMP_RATE)
SAMPLES = 16_384
ECHOES = {1500: 1.0, 4200: 0.5, 9000: 0.4}  # Delay in samples: amplitude. The noise's is 1.


def main() -> None:
    chirp = gpudsp.chirp(512, 0.75 * SAMP_RATE, SAMP_RATE)
    received = np.random.default_rng(1).normal(scale=0.5**0.5, size=2 * SAMPLES).view(complex)
    for delay, amplitude in ECHOES.items():
        received[delay : delay + len(chirp)] += amplitude * chirp

    matched = gpudsp.kernel.fir(chirp[::-1].conj() * np.hamming(len(chirp)))
    # The filter peaks at an echo's last sample.
    power = np.abs(matched.push(received)[len(chirp) - 1 :]) ** 2

    detector = gpudsp.kernel.cfar_2d(1, len(power), train=(0, 64), guard=(0, 4), pfa=1e-8)
    for hit in detector.find(power[np.newaxis], peaks=True):
        snr_db = 10 * np.log10(hit["power"] / hit["noise"])
        print(f"{hit['col'] * METRES_A_SAMPLE:8.1f} m {snr_db:5.1f} dB")


if __name__ == "__main__":
    main()
