#!/usr/bin/env python3
"""Finds the targets in a radar echo: matched filter, power, CFAR.

Without arguments the echo is simulated, and the targets found are shown beside the true ones.
"""

import argparse
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gnuradio import blocks, gpudsp, gr
from matplotlib.figure import Figure
from numpy.typing import NDArray

Samples = NDArray[np.complex64]
Powers = NDArray[np.float32]

SAMPLE_RATE = 56e6
METRES_A_SAMPLE = 299_792_458 / (2 * SAMPLE_RATE)
# The delay in samples, and the signal-to-noise ratio in dB after the matched filter.
TARGETS = {1500: 34, 4200: 19, 4290: 27, 9000: 22, 13_500: 18}


@dataclass
class Result:
    """Each array is indexed by the sample at which an echo starts."""

    power: Powers
    threshold: Powers
    detections: NDArray[np.intp]


def simulate() -> tuple[Samples, Samples]:
    """A noisy echo of a chirp that fills the band, and the taps that match it."""
    length = 512
    time_axis = np.arange(length) - (length - 1) / 2
    chirp = np.exp(1j * np.pi * time_axis**2 / length)
    noise = np.random.default_rng(1).normal(scale=0.5**0.5, size=(2, 16_384))
    echo = noise[0] + 1j * noise[1]
    for delay, snr_db in TARGETS.items():
        echo[delay : delay + length] += chirp * (10 ** (snr_db / 10) / length) ** 0.5
    return echo.astype(np.complex64), (chirp[::-1].conj() / length**0.5).astype(np.complex64)


def read_samples(path: Path) -> Samples:
    if path.suffix == ".sigmf-meta":
        path = path.with_suffix(".sigmf-data")
    size = path.stat().st_size
    if size == 0 or size % 8 != 0:
        raise ValueError(f"{path} has {size} bytes, but must hold complex float32 samples")
    samples: Samples = np.fromfile(path, np.complex64)
    return samples


class Receiver:
    """The flowgraph, from any source to any sinks for the power, verdict and threshold."""

    def __init__(self, taps: Samples, options: argparse.Namespace) -> None:
        self.filter = gpudsp.fir_filter_ccc(1, taps, device=options.device)
        self.cfar = gpudsp.cfar_1d(
            options.train, options.guard, pfa=options.pfa, device=options.device
        )
        self.power = blocks.complex_to_mag_squared()
        self.power.set_min_output_buffer(0, 1 << 16)
        self.top = gr.top_block()
        self.top.connect(self.filter, self.power, self.cfar)

    def run(self) -> float:
        """Returns the seconds that it took."""
        start = time.perf_counter()
        self.top.run()
        if fault := self.filter.error() or self.cfar.error():
            raise RuntimeError(fault)
        return time.perf_counter() - start


def detect(echo_file: Path, taps: Samples, options: argparse.Namespace) -> Result:
    receiver = Receiver(taps, options)
    receiver.top.connect(blocks.file_source(8, str(echo_file)), receiver.filter)
    sinks = [blocks.vector_sink_f() for _ in range(3)]
    for port, sink in zip((receiver.power, (receiver.cfar, 0), (receiver.cfar, 1)), sinks):
        receiver.top.connect(port, sink)
    receiver.run()
    print(f"device: {receiver.filter.device()}")

    # The filter peaks at an echo's last sample, and the detector lags by its window.
    peak, reach = len(taps) - 1, options.train + options.guard
    power, verdict, threshold = (np.array(sink.data(), np.float32) for sink in sinks)
    if len(power) <= peak + 2 * reach:
        raise ValueError("the recording must be longer than the taps and the window together")
    verdict[: peak + 2 * reach] = 0  # There the window holds the filter's start-up.
    return Result(
        power[peak:-reach], threshold[peak + reach :], verdict[peak + reach :].nonzero()[0]
    )


def measure_rate(echo: Samples, taps: Samples, options: argparse.Namespace) -> float:
    """Samples a second through the flowgraph, with the echo repeated."""
    count = 200_000_000
    receiver = Receiver(taps, options)
    source = blocks.vector_source_c(echo[: 1 << 20].tolist(), True)
    source.set_min_output_buffer(0, 1 << 18)
    receiver.top.connect(source, blocks.head(8, count), receiver.filter)
    receiver.top.connect(receiver.cfar, blocks.null_sink(4))
    return count / receiver.run()


def print_targets(result: Result) -> None:
    print(f"{'true range':>12} {'SNR':>6}   {'found at':>10} {'SNR':>8}")
    for delay in sorted({*TARGETS, *result.detections.tolist()}):
        place = f"{delay * METRES_A_SAMPLE:.1f} m"
        true = f"{place:>12} {TARGETS[delay]:>3} dB" if delay in TARGETS else f"{'none':>12}"
        snr = f"{10 * np.log10(result.power[delay]):5.1f} dB"
        found = f"{place:>10} {snr}" if delay in result.detections else f"{'missed':>10}"
        print(f"{true:<19}   {found}")


def print_detections(result: Result) -> None:
    strongest = int(result.power.argmax())
    magnitude = result.power[strongest] ** 0.5
    print(f"strongest echo: starts at sample {strongest}, magnitude {magnitude:.1f}")
    print(f"{len(result.detections)} detections, the strongest starting at samples:")
    print(*result.detections[np.argsort(-result.power[result.detections])][:10])


def draw(result: Result, simulated: bool, path: Path) -> None:
    axis = np.arange(len(result.power)) * (METRES_A_SAMPLE / 1000 if simulated else 1)
    power, threshold = (
        10 * np.log10(np.maximum(y, 1e-30)) for y in (result.power, result.threshold)
    )
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    plot = figure.subplots()
    plot.plot(axis, power, linewidth=0.5, label="matched filter")
    plot.plot(axis, threshold, linewidth=0.7, label="CFAR threshold")
    hits = result.detections
    plot.plot(axis[hits], power[hits], "o", fillstyle="none", color="crimson", label="detection")
    plot.set(xlabel="range (km)" if simulated else "sample", ylabel="power (dB)")
    plot.set(xlim=(axis[0], axis[-1]), ylim=(np.median(power) - 10, power.max() + 8))
    plot.legend(loc="upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, nargs="?", help="complex float32 samples")
    parser.add_argument("taps", type=Path, nargs="?", help="the matched filter, complex float32")
    parser.add_argument("--train", type=int, default=16, help="training cells a side (16)")
    parser.add_argument("--guard", type=int, default=2, help="guard cells a side (2)")
    parser.add_argument("--pfa", type=float, default=1e-6, help="false alarms a sample (1e-6)")
    parser.add_argument("--device", default="auto", help="cpu, cuda or cuda:N")
    parser.add_argument("--picture", type=Path, default=Path("demo.png"), help="(demo.png)")
    options = parser.parse_args()
    if options.recording and not options.taps:
        parser.error("a recording needs its taps")
    return options


def main(options: argparse.Namespace) -> None:
    simulated = options.recording is None
    if simulated:
        echo, taps = simulate()
    else:
        echo, taps = read_samples(options.recording), read_samples(options.taps)
    with tempfile.NamedTemporaryFile() as file:
        echo.tofile(file.name)
        result = detect(Path(file.name), taps, options)
    (print_targets if simulated else print_detections)(result)
    print(f"rate: {measure_rate(echo, taps, options) / 1e6:.0f} MS/s")
    draw(result, simulated, options.picture)
    print(f"picture: {options.picture}")


if __name__ == "__main__":
    try:
        main(parse_options())
    except (OSError, ValueError, RuntimeError) as problem:
        sys.exit(f"{Path(__file__).name}: {problem}")
