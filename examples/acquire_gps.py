#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lists the GPS satellites in the first 4 ms of a SigMF recording that is tuned to L1."""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
from gnuradio import blocks, gpudsp, gr
from numpy.typing import NDArray

L1, CHIP_RATE, CHIPS = 1575.42e6, 1.023e6, 1023
SECONDS, MAX_DOPPLER = 0.004, 10e3
BATCHES = 160  # A batch is a quarter of a cycle at MAX_DOPPLER.
THRESHOLD = 30  # Over the map's mean. An absent satellite reaches about 20.
PARTS = {"cf32_le": "<f4", "ci16_le": "<i2", "ci8": "i1"}
# In chips, for PRN 1 to 32.
G2_DELAYS = [5, 6, 7, 8, 17, 18, 139, 140, 141, 251, 252, 254, 255, 256, 257, 258]
G2_DELAYS += [469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516, 859, 860, 861, 862]


def shift_register(*taps: int) -> NDArray[np.int64]:
    """Its output as ±1, after a start with all ones."""
    bits = [1] * 10
    while len(bits) < CHIPS:
        bits.append(sum(bits[-tap] for tap in taps) % 2)
    return 1 - 2 * np.array(bits)


def read(path: Path) -> tuple[NDArray[np.complex64], float]:
    header = json.loads(path.with_suffix(".sigmf-meta").read_text())["global"]
    rate, kind = header.get("core:sample_rate", 0), header["core:datatype"]
    if rate < CHIP_RATE or kind not in PARTS or header.get("core:num_channels", 1) != 1:
        sys.exit(f"{path} must hold one channel of {', '.join(PARTS)}, at 1.023 MS/s or more")
    count = int(SECONDS * rate / BATCHES) * BATCHES
    parts = np.fromfile(path.with_suffix(".sigmf-data"), PARTS[kind], 2 * count)
    if len(parts) < 2 * count:
        sys.exit(f"{path} is shorter than 4 ms")
    samples = parts.astype(np.float32).view(np.complex64)
    return samples - samples.mean(), rate


def search(
    samples: NDArray[np.complex64], rate: float, code: NDArray[np.int64]
) -> NDArray[np.float64]:
    """The power at each Doppler shift and delay."""
    count, delays = len(samples), round(rate * CHIPS / CHIP_RATE)
    # A first frame, which is left out, gives the code the past that the delays reach into.
    replica = code[(np.arange(-count, count) * CHIP_RATE // rate).astype(int) % CHIPS]
    maps = gpudsp.cross_ambiguity(count // BATCHES, BATCHES, 0, delays - 1, rate, L1, "none")
    top, rows = gr.top_block(), blocks.vector_sink_f(delays)
    top.connect(blocks.vector_source_c(replica.tolist()), (maps, 0))
    top.connect(blocks.vector_source_c(np.pad(samples, (count, 0)).tolist()), (maps, 1))
    top.connect(maps, rows)
    top.run()
    if maps.error():
        sys.exit(maps.error())
    return np.reshape(rows.data()[BATCHES * delays :], (BATCHES, delays))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    try:
        samples, rate = read(parser.parse_args().recording)
    except OSError as problem:
        sys.exit(str(problem))
    hertz = (np.arange(BATCHES) - BATCHES // 2) * rate / len(samples)
    g1, g2 = shift_register(3, 10), shift_register(2, 3, 6, 8, 9, 10)
    for prn, g2_delay in enumerate(G2_DELAYS, 1):
        power = search(samples, rate, g1 * np.roll(g2, g2_delay))
        power[np.abs(hertz) > MAX_DOPPLER] = np.nan
        row, delay = divmod(np.nanargmax(power), power.shape[1])
        if power[row, delay] > THRESHOLD * (mean := np.nanmean(power)):
            level = 10 * np.log10(power[row, delay] / mean)
            print(f"PRN {prn:2}  {hertz[row]:+6.0f} Hz  delay {delay:5}  {level:.1f} dB")


if __name__ == "__main__":
    main()
