# SPDX-License-Identifier: GPL-3.0-or-later
"""A USRP as the source, and as a radar's transmitter."""

from collections.abc import Sized
from fractions import Fraction

import numpy as np
from gnuradio import blocks, gpudsp, gr

from .._common import Block, Samples
from ..extract.history import Segments
from ..radio.usrp import FULL_SCALE
from .command import Failure, Options, given, require, warn
from .flowgraph import Flowgraph, Port, Source

TRANSMIT_PEAK = 0.7  # Leaves room for the overshoot of the radio's filters.
BATCH_SECONDS = 0.02


class Radio(Source):
    name = "the USRP's signal"

    def __init__(self, options: Options) -> None:
        require(options, "samp_rate", "center_freq")
        self._options = options
        self._framers: list[Block] = []
        self._channels = (0,) if options.channel is None else options.channel or (0, 1)
        self.channels = len(self._channels)
        self._open()
        self.samp_rate = self._usrp.receiver.get_samp_rate()
        self.center_freq = self._usrp.receiver.get_center_freq(0)
        if abs(self.samp_rate - options.samp_rate) >= 1:
            warn(f"the radio's nearest rate, which is used, is {self.samp_rate:.0f} S/s")
        _check_gain("--gain", options.gain, self._usrp.receiver)

    def start_time(self) -> Fraction:
        return Fraction(self._usrp.start_time())

    def transmit(self, pulse: Samples, period: int) -> None:
        """Sends the pulse each `period` samples, from the moment that reception starts."""
        scaled = pulse * (TRANSMIT_PEAK / np.abs(pulse).max())
        waveform = np.pad(scaled, (0, period - len(pulse)))
        self._open(waveform=waveform, **given(self._options, "tx_gain tx_antenna"))
        _check_gain("--tx-gain", self._options.tx_gain, self._usrp.transmitter)

    def attach(self, graph: Flowgraph) -> list[Port]:
        outputs, device = [], self._options.device
        for n in range(self.channels):
            self._integers = self._usrp, n
            if seconds := self._options.duration:
                head = blocks.head(4, round(min(seconds * self.samp_rate, 2**63)))
                graph.connect(self._integers, head)
                self._integers = head, 0
            converter = gpudsp.interleaved_short_to_complex(True, False, FULL_SCALE, device=device)
            converter.set_expected_rate(self.samp_rate)
            graph.connect(self._integers, converter)
            outputs.append((converter, 0))
        return outputs

    def time_pulses(self, graph: Flowgraph, framer: Block) -> None:
        graph.send(self._usrp, "start_time", framer, "start_time")
        self._framers.append(framer)  # It stays subscribed after its flowgraph has ended.

    def watch(self, graph: Flowgraph) -> None:
        """Notes each overflow in `segments`."""
        self.segments = Segments(self.samp_rate, self.center_freq)
        graph.connect(self._integers, _GapWatcher(self.segments, self.samp_rate))

    def _open(self, **transmitter: object) -> None:
        settings = given(self._options, "samp_rate center_freq gain antenna") | transmitter
        try:
            self._usrp: Block = gpudsp.usrp(
                self._options.usrp, channels=self._channels, output="sc16", **settings
            )
        except ImportError as problem:
            raise Failure(f"--usrp needs GNU Radio's UHD blocks: {problem}") from problem


class _GapWatcher(gr.sync_block):
    """Reads only a radio's tags, and in large batches, so that Python keeps up."""

    def __init__(self, segments: Segments, samp_rate: float) -> None:
        super().__init__("gpudsp_gap_watcher", in_sig=[(np.int16, (2,))], out_sig=None)
        self._segments = segments
        self.set_output_multiple(max(1, int(BATCH_SECONDS * samp_rate)))

    def work(self, input_items: list[Sized], output_items: list[Sized]) -> int:
        self._segments.note_tags(self.get_tags_in_window(0, 0, len(input_items[0])))
        return len(input_items[0])


def _check_gain(flag: str, wanted: float, block: Block) -> None:
    if abs((gain := block.get_gain(0)) - wanted) > 1:
        warn(f"the radio's nearest {flag}, which is used, is {gain:g} dB")
