# SPDX-License-Identifier: GPL-3.0-or-later
"""The scene of gpudsp_radar --simulate."""

import math
from fractions import Fraction

from gnuradio import gpudsp

from .command import Options, fill_in
from .flowgraph import Block, Flowgraph
from .radar_design import SPEED_OF_LIGHT

WINDOW_LOSS = 2.1  # About what the default windows cost in SNR.
FRAMES = 3
# Fractions of the greatest range and speed, and the SNR in dB.
TARGETS = (0.16, 0.19, 36), (0.33, -0.55, 28), (0.47, 0.0, 32), (0.66, 0.7, 24), (0.78, -0.25, 21)


def fill_in_scene(options: Options) -> None:
    """Completes a radar that the user has described in part, or not at all."""
    if options.reference:
        raise ValueError("--simulate sends a chirp, so it takes no --reference")
    fill_in(options, samp_rate=10e6, center_freq=5.8e9, samples=512, pulses=128)
    if options.slope is None:
        fill_in(options, bandwidth=0.8 * options.samp_rate, period=4 * options.samples)
        fill_in(options, chirp_samples=max(1, options.samples // 8))
    if options.center_freq <= 0:
        raise ValueError("--center-freq must be above 0")


class Scene:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.name = "the simulated " + ("pulse radar" if options.slope is None else "FMCW radar")
        self.samp_rate: float = options.samp_rate
        self.center_freq: float = options.center_freq
        self.start_time = Fraction(0)

    def attach(self, graph: Flowgraph) -> Block:
        options, rate = self._options, self.samp_rate
        period = int(options.period or options.samples)
        farthest = SPEED_OF_LIGHT * options.samples / rate / 2
        waveform, length, bandwidth = "pulse", options.chirp_samples, options.bandwidth
        if options.slope is not None:
            waveform, length = "fmcw", options.samples
            bandwidth = options.slope * length / rate
            farthest = min(farthest / 4, SPEED_OF_LIGHT * rate / options.slope / 2)
        fastest = SPEED_OF_LIGHT / self.center_freq * rate / period / 4
        targets = options.target or [(r * farthest, v * fastest, snr) for r, v, snr in TARGETS]
        gain = length * options.pulses / WINDOW_LOSS

        def amplitude(metres: float, snr_db: float) -> float:
            missed = 0.0  # The share of a sweep's Hann window that ends before the echo comes.
            if options.slope is not None:
                late = min(2 * metres / SPEED_OF_LIGHT * rate / length, 2 / 3)
                missed = late - math.sin(2 * math.pi * late) / (2 * math.pi)
            return math.sqrt(10 ** (min(snr_db, 300) / 10) / gain) / (1 - missed)

        frame = period * options.pulses
        # Our own targets start again before they can leave the map.
        frames_in_view = math.ceil(0.25 * farthest / fastest * rate / frame)
        unless_timed = 0 if options.gui else options.start + FRAMES * frame
        scene = gpudsp.radar_scene(
            waveform,
            length,
            bandwidth,
            rate,
            self.center_freq,
            [(r, v, amplitude(r, snr)) for r, v, snr in targets],
            period,
            length=math.ceil(options.duration * rate) if options.duration else unless_timed,
            repeat=0 if options.target else frames_in_view * options.pulses,
            device=options.device,
        )
        scene.set_expected_rate(rate)
        return graph.paced(scene, rate) if options.gui else scene
