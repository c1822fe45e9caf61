# SPDX-License-Identifier: GPL-3.0-or-later
"""The spectra of the picture and the window of gpudsp_scan and gpudsp_receive."""

import math

from gnuradio import gpudsp

from ..extract.history import ENDLESS
from .command import Options
from .flowgraph import Block, Flowgraph, Source
from .player import Player

MIN_BINS, MAX_BINS = 16, 2048
ROWS = 400  # About the pixels along time.
MAX_AVERAGE = 16  # More would dim short bursts. Further rows are pooled by maximum.


class Spectra:
    """Half-overlapped spectra that resolve `span` samples about as well in time as in frequency."""

    def __init__(self, source: Source, span: float) -> None:
        self._source = source
        bins = min(max(2 ** round(math.log2(max(span, 1)) / 2), MIN_BINS), MAX_BINS)
        hop = bins // 2
        self._average = min(max(round(span / ROWS / hop), 1), MAX_AVERAGE)
        self.shape: tuple[int, int] = max(1, int((span - hop) / (hop * self._average))), bins

    def make_block(self, device: str) -> Block:
        rate, center_freq = self._source.samp_rate, self._source.center_freq
        block = gpudsp.power_spectrum(
            self.shape[1], self._average, "hann", rate, center_freq, overlap=0.5, device=device
        )
        block.set_expected_rate(rate)
        return block


def attach_spectra(
    graph: Flowgraph, source: Source, samples: Block, options: Options
) -> tuple[Block | None, tuple[int, int]]:
    """The block, if anything is shown, and the shape of the window's history or the whole run."""
    length = source.length if isinstance(source, Player) else ENDLESS
    history = options.history * source.samp_rate if options.gui else ENDLESS
    spectra = Spectra(source, min(length, history))
    if not (options.plot or options.gui):
        return None, spectra.shape
    block = spectra.make_block(options.device)
    graph.connect(samples, block)
    return block, spectra.shape
