# SPDX-License-Identifier: GPL-3.0-or-later
"""Simulates the two channels of a passive radar."""

import math
from collections.abc import Sequence

import numpy as np
from gnuradio import gr

from .._common import SPEED_OF_LIGHT, WORK_DONE, Samples, require

PERIODS = 65521, 65537  # Of two sequences, whose product is the broadcast's symbols.
PULSE_WIDTH, TAPS = 0.7, 6  # Each symbol is a Gaussian pulse, so any delay is exact.
SIDE = 128  # Within SIDE**2 samples, a path changes at a steady rate.
NOISE, REFERENCE, DIRECT, CLUTTER = 1e-4, 0.2, 0.03, 0.005  # Amplitudes.
REFLECTORS = 0.03 + 0.02j, -0.02 + 0.04j, 0.01 - 0.015j, 0.045 - 0.03j  # In baselines.


class passive_scene(gr.sync_block):
    """Output 0 is a noise-like broadcast, and output 1 is its direct path, clutter and echoes.

    The receiver is at the origin, and the transmitter at x = -`baseline`. A target is
    (x, y, vx, vy, dB over the noise), in metres and m/s. The targets start again after `repeat`
    seconds, and the stream ends after `length` samples; 0 means never.
    """

    def __init__(
        self,
        samp_rate: float,
        center_freq: float,
        targets: Sequence[Sequence[float]] = (),
        baseline: float = 20e3,
        repeat: float = 0,
        length: int = 0,
    ) -> None:
        sizes = {"samp_rate": samp_rate, "center_freq": center_freq, "baseline": baseline}
        for name, value in sizes.items():
            require(0 < value < np.inf, name, value, "be positive and finite")
        if not all(len(target) == 5 and np.all(np.abs(target) < 1e12) for target in targets):
            raise ValueError(f"targets is {targets}, but each must be (x, y, vx, vy, dB)")
        super().__init__("gpudsp_passive_scene", in_sig=None, out_sig=[np.complex64] * 2)
        self._rate, self._wavelength = samp_rate, SPEED_OF_LIGHT / center_freq
        self._baseline, self._repeat, self._length = baseline, repeat or np.inf, length or np.inf
        # The direct path is that of an echo from the receiver's own place.
        self._echoes = [(0j, 0j, DIRECT), *((baseline * at, 0j, CLUTTER) for at in REFLECTORS)]
        for x, y, vx, vy, db in targets:
            self._echoes.append((x + 1j * y, vx + 1j * vy, NOISE * 10 ** (min(db, 200) / 20)))
        self._rng = np.random.default_rng(1)
        self._sequences = [
            np.resize(np.exp(2j * np.pi * self._rng.random(n)).astype(np.complex64), 2 * n)
            for n in PERIODS
        ]
        self._sample = 0  # unlock() resets the scheduler's count.
        self.set_min_output_buffer(4 * SIDE**2)

    def _broadcast(self, delay: float, count: int) -> Samples:
        """The next samples, `delay` samples late and of unit power."""
        first = self._sample - math.ceil(delay) - TAPS // 2 + 1
        a, b = (each[first % n :][: count + TAPS] for each, n in zip(self._sequences, PERIODS))
        symbols, samples = (a * b).view(np.float32), np.zeros(2 * count, np.float32)
        pulse = np.exp(-(((first - self._sample + delay + np.arange(TAPS)) / PULSE_WIDTH) ** 2) / 2)
        for tap, weight in enumerate(pulse / math.sqrt(PULSE_WIDTH * math.sqrt(math.pi))):
            samples += np.float32(weight) * symbols[2 * tap :][: 2 * count]
        return samples.view(np.complex64)

    def _extra_path(self, place: complex) -> float:
        return abs(place + self._baseline) + abs(place) - self._baseline

    def _echo(self, place: complex, velocity: complex, amplitude: float, count: int) -> Samples:
        """The next samples of an echo."""
        place += velocity * (self._sample / self._rate % self._repeat)
        path, later = (self._extra_path(place + velocity * n / self._rate) for n in (0, count))
        # An outer product is much faster than an exponential for each sample.
        steps = -2j * np.pi * (later - path) / count / self._wavelength * np.arange(SIDE)
        starts = amplitude * np.exp(SIDE * steps - 2j * np.pi * path / self._wavelength)
        carrier = np.outer(starts.astype(np.complex64), np.exp(steps).astype(np.complex64))
        sent = self._broadcast((path + later) / 2 / SPEED_OF_LIGHT * self._rate, count)
        sent *= carrier.ravel()[:count]
        return sent

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        count = int(min(len(output_items[0]), SIDE**2, self._length - self._sample))
        if count <= 0:
            return WORK_DONE
        reference, surveillance = (output[:count] for output in output_items)
        for output in reference, surveillance:
            self._rng.standard_normal(dtype=np.float32, out=output.view(np.float32))
            output *= NOISE / np.sqrt(2)
        reference += REFERENCE * self._broadcast(0, count)
        for echo in self._echoes:
            surveillance += self._echo(*echo, count)
        self._sample += count
        return count
