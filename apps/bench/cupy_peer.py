# SPDX-License-Identifier: GPL-3.0-or-later
"""Times CuPy on gpudsp_bench's jobs. Prints a figure's name, a tab, and samples per second."""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import cupy
from cupy.lib.stride_tricks import as_strided
from cupyx.scipy import signal
from cupyx.signal import ca_cfar, channelize_poly, pulse_compression, pulse_doppler

SAMPLES = 1 << 24
DELAYS = 1024


def seconds(action: Callable[[], object]) -> float:
    times = []
    for _ in range(6):
        start = time.perf_counter()
        action()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def detect_targets(frames: cupy.ndarray, pulse: cupy.ndarray) -> None:
    for frame in frames:
        bins = pulse_doppler(pulse_compression(frame, pulse, window="hamming"), window="hann")
        ca_cfar((abs(bins) ** 2).astype(cupy.float32, copy=False), (3, 4), (8, 16), 1e-6)


def correlations(r: cupy.ndarray, s: cupy.ndarray, batch: int, delays: int) -> cupy.ndarray:
    """A row for each batch of s. r has `delays` earlier samples too."""
    size, rows = batch + delays, s.reshape(-1, batch)
    spans = as_strided(r, (len(rows), size), (batch * r.itemsize, r.itemsize))
    product = cupy.fft.fft(rows, size) * cupy.fft.fft(spans).conj()
    return cupy.fft.ifft(product)[:, -delays:]


def ambiguity(r: cupy.ndarray, s: cupy.ndarray, window: cupy.ndarray) -> cupy.ndarray:
    bins = cupy.fft.fft(correlations(r, s, 4096, DELAYS) * window[:, None], axis=0)
    return cupy.fft.fftshift(abs(bins) ** 2, 0)


def cancelled(r: cupy.ndarray, s: cupy.ndarray) -> cupy.ndarray:
    own, cross = (correlations(r, x, 4096, DELAYS).sum(0, complex) for x in (r[DELAYS:], s))
    ages = cupy.arange(DELAYS) - cupy.arange(DELAYS)[:, None]
    gram = cupy.where(ages > 0, own[abs(ages)].conj(), own[abs(ages)])
    for sign, end in (1, DELAYS), (-1, len(r)):
        edge = cupy.triu(r[end - abs(ages).clip(1)], 1).astype(complex)
        gram += sign * edge.conj().T @ edge
    taps = cupy.linalg.solve(gram, cross).astype(cupy.complex64)
    return s - signal.oaconvolve(r[1:], taps, "valid")


def main(device: str) -> None:
    cupy.cuda.Device(int(device.removeprefix("cuda:"))).use()
    real = cupy.random.standard_normal(2 * SAMPLES, cupy.float32)
    for kind, x in ("complex", real.view(cupy.complex64)), ("real", real):
        for length in 16, 128, 512, 2048:
            taps = cupy.random.standard_normal(length, cupy.float32)
            ways = signal.oaconvolve, signal.fftconvolve, cupy.convolve
            fastest = min(seconds(partial(convolve, x, taps)) for convolve in ways)
            print(f"fir {kind} {length} taps\t{len(x) / fastest}")

    x = real.view(cupy.complex64)
    taps = cupy.random.standard_normal(2048, cupy.float32)
    elapsed = seconds(partial(signal.upfirdn, taps, x, 1, 56))
    print(f"fir complex 2048 taps, 1/56\t{len(x) / elapsed}")

    for channels in 64, 1024, 4480:
        taps = cupy.random.standard_normal(16 * channels, cupy.float32)
        elapsed = seconds(partial(channelize_poly, x, taps, channels))
        print(f"bank channelizer of {channels}\t{len(x) / elapsed}")

    frame = cupy.random.standard_exponential((512, 4096), cupy.float32)
    elapsed = seconds(partial(ca_cfar, frame, (8, 8), (16, 16), 1e-6))
    print(f"cfar box ca\t{frame.size / elapsed}")

    echoes = x[: 6 * frame.size].reshape(6, *frame.shape)
    elapsed = seconds(partial(detect_targets, echoes, x[:256]))
    print(f"radar, six frames on the GPU\t{echoes.size / elapsed}")

    r = cupy.random.standard_normal(2 * (DELAYS + len(x)), cupy.float32).view(cupy.complex64)
    window = cupy.hanning(len(x) // 4096).astype(cupy.float32)
    print(f"passive map, 1024 delays\t{len(x) / seconds(partial(ambiguity, r, x, window))}")
    elapsed = seconds(lambda: ambiguity(r, cancelled(r, x), window))
    print(f"passive map and canceller, 1024 delays\t{len(x) / elapsed}")


if __name__ == "__main__":
    main(sys.argv[1])
