# SPDX-License-Identifier: GPL-3.0-or-later
"""What gpudsp_scan and gpudsp_receive share: one channel's samples, their gaps and spectra."""

import math
from collections.abc import Callable

from gnuradio import gpudsp

from .._common import ENDLESS
from ..display.waterfall import Overview
from .command import Options, counted
from .flowgraph import Port, Source
from .job import Job, Text
from .radio import Radio

MIN_BINS, MAX_BINS = 16, 2048
ROWS = 400  # About the pixels along time.
MAX_AVERAGE = 16  # More would dim short bursts. Further rows are pooled by maximum.


class BandJob(Job):
    """A job on one channel, which is shown as a waterfall."""

    def receive(self, simulate: Callable[[Options], Source]) -> tuple[Source, Port]:
        """Opens and attaches the input."""
        source = self.open(simulate)
        (self._samples,) = source.attach(self.graph)
        if isinstance(source, Radio):
            source.watch(self.graph)
        return source, self._samples

    def gaps(self) -> str:
        gaps, lost = self.source.segments.gaps, self.source.segments.lost_samples
        return counted(gaps, "gap") + (f" ({counted(lost, 'sample')} lost)" if gaps else "")

    def show_spectra(self, title: str, picture_title: Text) -> None:
        """The spectra resolve the window's history, or the run, as well in time as in frequency."""
        options, source = self.options, self.source
        if not (options.plot or options.gui):
            return
        span = min(source.length, options.history * source.samp_rate if options.gui else ENDLESS)
        bins = min(max(2 ** round(math.log2(max(span, 1)) / 2), MIN_BINS), MAX_BINS)
        hop = bins // 2
        average = min(max(round(span / ROWS / hop), 1), MAX_AVERAGE)
        tuning, device = (source.samp_rate, source.center_freq), options.device
        spectra = gpudsp.power_spectrum(bins, average, "hann", *tuning, device=device, overlap=0.5)
        spectra.set_expected_rate(source.samp_rate)
        self.graph.connect(self._samples, spectra)
        if options.plot:
            self.plot(spectra, bins, Overview(bins), picture_title)
        if options.gui:
            self.show(spectra, (max(1, int((span - hop) / (hop * average))), bins), title)
