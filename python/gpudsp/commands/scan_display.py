# SPDX-License-Identifier: GPL-3.0-or-later
"""The spectra of gpudsp_scan's picture and window, which need far fewer bins than its detector."""

import math

from gnuradio import gpudsp

from .flowgraph import Block, Source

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
