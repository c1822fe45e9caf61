# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the flags of a passive radar into the chain from two channels to maps."""

import math

import numpy as np
from gnuradio import blocks, gpudsp

from .._common import SPEED_OF_LIGHT, Block, Samples
from .command import Options, fill_in, given, say, warn, warn_once
from .flowgraph import Flowgraph, Source
from .player import Player
from .radar_design import check_recording

EARLY_DELAYS = 16  # Cancelling before the direct path lets the filter make fractional delays.
MAX_CLUTTER_DELAY = 2047 - EARLY_DELAYS
MAX_CELLS, MAX_FRAME = 2**26, 2**28
MIN_ROWS = 64
NOTCH_GAINS = [[6 / 5], [3], [6 / 5]]  # Exact for the Hann window, and near for the others.
POOR_SUPPRESSION_DB = 15


def check_passive(options: Options) -> None:
    """Fills in the defaults, and puts the reference first in `channel`."""
    fill_in(options, cpi=0.5, max_range=60e3, max_doppler=200, reference_channel=0, channel=(1,))
    if len(options.channel) != 1:
        raise ValueError("--passive takes one --channel, which is the surveillance antenna's")
    if options.channel == (options.reference_channel,):
        raise ValueError(f"--reference-channel and --channel are both {options.reference_channel}")
    options.channel = options.reference_channel, *options.channel
    if options.simulate:
        if max(options.channel) > 1:
            raise ValueError("--simulate has the channels 0 and 1")
        fill_in(options, samp_rate=2.048e6, center_freq=220e6)


class PassiveDesign:
    antennas = 1

    def __init__(self, options: Options, source: Source) -> None:
        self._options, self._source, self._was_poor = options, source, False
        rate, cell = source.samp_rate, SPEED_OF_LIGHT / source.samp_rate
        if options.max_doppler > rate / 4:
            raise ValueError(f"--max-doppler must be at most a quarter of the rate, {rate / 4:g}")
        if options.max_doppler * options.cpi < 2:
            raise ValueError("--max-doppler times --cpi must be 2 or more, to clear the clutter")
        window_rows = 2 * (options.train[0] + options.guard[0]) + 1
        # In a batch of a quarter of its cycle, an echo loses 0.9 dB.
        rows = max(4 * options.max_doppler * options.cpi, window_rows, MIN_ROWS)
        frame, delays = options.cpi * rate, options.max_range / cell
        if not (least := max(MIN_ROWS, 4 * delays)) <= frame <= MAX_FRAME:
            raise ValueError(
                f"--cpi is {options.cpi:g}; at this rate and --max-range it must be "
                f"from {least / rate:.3g} to {MAX_FRAME / rate:.3g}"
            )
        if rows > frame or rows * (delays + 16) > MAX_CELLS:
            raise ValueError(
                "the map is too large; lower --cpi, --max-doppler, --max-range or --train"
            )
        self.rows = _fast_size(math.ceil(rows), round(frame))
        self._batch = round(frame) // self.rows
        # An echo just out of range peaks in the last column. Odd widths need large buffers.
        self.cols = 16 * math.ceil((delays + 2) / 16)
        self.row_rate = rate / self._batch
        self.frame_samples = self._batch * self.rows

        self._clutter_delay = min(self.cols - 1, MAX_CLUTTER_DELAY)
        if options.clutter_range is not None:
            if options.clutter_range > (limit := min(MAX_CLUTTER_DELAY, frame / 4) * cell):
                raise ValueError(f"--clutter-range must be at most {int(limit)} at this rate")
            self._clutter_delay = math.ceil(options.clutter_range / cell)
        self._wavelength = SPEED_OF_LIGHT / source.center_freq
        self._fastest: float = self._wavelength * options.max_doppler
        if isinstance(source, Player):
            source.tags_rate = True
            check_recording(source, self.frame_samples, "; lower --cpi")

    def exclusions(self) -> list[tuple[float, float, float, float]]:
        """Zero Doppler holds clutter, and a ghost of each mover that the canceller leaves there."""
        still, inf = 1.5 * self._wavelength * self.row_rate / self.rows, math.inf
        speeds = (-inf, -self._fastest), (-still, still), (self._fastest, inf)
        return [(-inf, inf, self._options.max_range, inf), *((*s, -inf, inf) for s in speeds)]

    def attach(self, graph: Flowgraph) -> tuple[Block, Block]:
        """Returns the block that counts lost frames, and the maps' block."""
        source, device = self._source, self._options.device
        canceller = gpudsp.clutter_canceller(
            self.frame_samples, -EARLY_DELAYS, self._clutter_delay, remove_dc=True, device=device
        )
        tuning = source.samp_rate, source.center_freq
        settings = given(self._options, "doppler_window device")
        maps = gpudsp.cross_ambiguity(self._batch, self.rows, 0, self.cols - 1, *tuning, **settings)
        for n, port in enumerate(source.attach(graph)):
            graph.connect(port, (canceller, n), (maps, n))
        for block in canceller, maps:
            block.set_expected_rate(source.samp_rate)
        fastest, cell = self._fastest, SPEED_OF_LIGHT / source.samp_rate
        say(
            f"searching to {self._options.max_range:.0f} m and {fastest:.0f} m/s (--max-doppler); "
            f"cancelling clutter to {self._clutter_delay * cell:.0f} m"
        )
        graph.callbacks.append(lambda: self._warn(canceller))
        return maps, self._flattened(graph, maps)

    def _flattened(self, graph: Flowgraph, maps: Block) -> Block:
        """Restores the noise around zero Doppler, whose lack would lower the threshold nearby."""
        gains = np.ones((self.rows, self.cols), np.float32)
        gains[self.rows // 2 - 1 :][:3, : self._clutter_delay + 1] = NOTCH_GAINS
        product = gpudsp.multiply_ff(self.cols, device=self._options.device)
        product.set_expected_rate(self.row_rate)
        graph.connect(maps, product)
        graph.connect(blocks.vector_source_f(gains.ravel(), True, self.cols), (product, 1))
        return product

    def _warn(self, canceller: Block) -> None:
        if canceller.nitems_written(1) < self.frame_samples:
            return
        correlation, level = np.asarray(canceller.correlation()), canceller.suppression_db()
        if len(correlation) > 100 and np.abs(correlation[100:]).mean() > 0.3:
            cause = "the reference is almost a plain carrier, as FM is in a pause"
            warn_once(f"{cause}, so ranges are wrong")
        if not (level >= POOR_SUPPRESSION_DB or self._was_poor):
            self._was_poor = True
            suspects = "the reference's signal, the gain, the channels' order and --clutter-range"
            warn(f"the clutter's suppression is only {level:.0f} dB; check {suspects}")
        if _seems_swapped(correlation):
            cause = "the channels seem swapped, as echoes come before the reference"
            warn_once(f"{cause}; see --reference-channel and --channel")


def _seems_swapped(correlation: Samples) -> bool:
    """Multipath belongs after delay 0. Smoothing removes the sidelobes of the direct path."""
    power = np.abs(np.convolve(correlation, [0.25, 0.5, 0.25], "same")) ** 2
    reach = min(EARLY_DELAYS, len(power) - EARLY_DELAYS - 1)
    delays = np.arange(5, reach)  # Cables, and the direct path's own width, explain nearer ones.
    before, after = power[EARLY_DELAYS - delays].sum(), power[EARLY_DELAYS + delays].sum()
    return bool(power.max() > 0.05 and before > 4 * after + 1e-4 * power.max())


def _fast_size(least: int, samples: int) -> int:
    """A product of 2, 3 and 5 from `least` up, if possible one that leaves few `samples` over."""
    sizes = [n for n in range(least, min(2 * least, samples) + 1) if pow(30, 32, n) == 0]
    return min(sizes, key=lambda n: max(samples % n, samples / 100), default=least)
