# SPDX-License-Identifier: GPL-3.0-or-later
"""The scene of gpudsp_radar --simulate."""

import math

from gnuradio import gpudsp

from .._common import SPEED_OF_LIGHT
from .command import Options
from .flowgraph import Flowgraph, Port, Source
from .passive_design import PassiveDesign

WINDOW_LOSS = 2.1  # About what the default windows cost in SNR.
HANN_LOSS = 1.5
FRAMES, TRACKED_FRAMES = 3, 20
# Fractions of the greatest range and speed, and the SNR in dB.
TARGETS = (0.16, 0.19, 36), (0.33, -0.55, 28), (0.47, 0.0, 32), (0.66, 0.7, 24), (0.78, -0.25, 21)
# For 60 km of extra path and rates of up to 270 m/s: x, y, vx, vy, and the SNR in dB.
AIRCRAFT = (
    (1e3, 9e3, 190, 10, 32),
    (-9e3, 22e3, 60, -120, 26),
    (16e3, -12e3, 80, -70, 22),
    (24e3, 6e3, -60, 150, 20),
    (-4e3, -13e3, -170, 50, 28),
)
AIRCRAFT_SECONDS = 30


class Scene(Source):
    def __init__(self, options: Options) -> None:
        self._options, self.samp_rate = options, options.samp_rate
        self.center_freq, self.channels = options.center_freq, 2 if options.passive else 1
        kind = "passive" if options.passive else "pulse" if options.slope is None else "FMCW"
        self.name = f"the simulated {kind} radar"

    def attach(self, graph: Flowgraph) -> list[Port]:
        ports = self._passive() if self._options.passive else self._active()
        return [graph.paced(port, self.samp_rate) for port in ports] if self._options.gui else ports

    def _length(self, frame: int) -> int:
        options = self._options
        if options.duration:
            return int(math.ceil(options.duration * self.samp_rate))
        frames = TRACKED_FRAMES if options.track else FRAMES
        return 0 if options.gui else int(options.start + frames * frame)

    def _passive(self) -> list[Port]:
        options, rate = self._options, self.samp_rate
        frame = PassiveDesign(options, self).frame_samples
        gain_db = 10 * math.log10(frame / HANN_LOSS)
        # Our own targets stay on the map, and cross at most two of its columns in a frame.
        size = options.max_range / 60e3
        fastest = SPEED_OF_LIGHT * min(options.max_doppler / self.center_freq, 2 / frame)
        pace = min(size, fastest / 270)
        ours = [(size * x, size * y, pace * u, pace * v, snr) for x, y, u, v, snr in AIRCRAFT]
        # Behind the receiver, the extra path is twice the distance.
        given = [(path / 2, 0, growth / 2, 0, snr) for path, growth, snr in options.target]
        scene = gpudsp.passive_scene(
            rate,
            self.center_freq,
            [(*motion, snr - gain_db) for *motion, snr in given or ours],
            baseline=20e3 * size,
            repeat=0 if given else math.ceil(AIRCRAFT_SECONDS * rate / frame) * frame / rate,
            length=self._length(frame),
        )
        return [(scene, channel) for channel in options.channel]

    def _active(self) -> list[Port]:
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
        scene = gpudsp.radar_scene(
            waveform,
            length,
            bandwidth,
            rate,
            self.center_freq,
            [(r, v, amplitude(r, snr)) for r, v, snr in targets],
            period,
            length=self._length(frame),
            repeat=0 if options.target else frames_in_view * options.pulses,
            device=options.device,
        )
        scene.set_expected_rate(rate)
        return [(scene, 0)]
