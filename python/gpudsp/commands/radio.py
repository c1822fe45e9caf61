# SPDX-License-Identifier: GPL-3.0-or-later
"""A USRP as the source, and as a radar's transmitter."""

from fractions import Fraction

import numpy as np
from gnuradio import blocks, gpudsp

from ..radio.usrp import FULL_SCALE
from .command import Failure, Options, require, say
from .flowgraph import Block, Flowgraph, Port
from .gaps import Gaps, GapWatcher
from .recording import Samples

TRANSMIT_PEAK = 0.7  # Leaves room for the overshoot of the radio's filters.


class Radio:
    def __init__(self, options: Options) -> None:
        require(options, "samp_rate", "center_freq")
        self._options = options
        self._framers: list[Block] = []
        self._channels = (0,) if options.channel is None else options.channel or (0, 1)
        self.channels = len(self._channels)
        self._usrp = self._open(None)
        self.name = "the USRP's signal"
        self.samp_rate: float = self._usrp.receiver.get_samp_rate()
        self.center_freq: float = self._usrp.receiver.get_center_freq(0)
        if abs(self.samp_rate - options.samp_rate) >= 1:
            say(f"warning: the radio's nearest rate, which is used, is {self.samp_rate:.0f} S/s")
        _check_gain("--gain", options.gain, self._usrp.receiver)

    @property
    def start_time(self) -> Fraction:
        return Fraction(self._usrp.start_time())

    def transmit(self, pulse: Samples, period: int) -> None:
        """Sends the pulse each `period` samples, from the moment that reception starts."""
        scaled = pulse * (TRANSMIT_PEAK / np.abs(pulse).max())
        self._usrp = self._open(np.pad(scaled, (0, period - len(pulse))))
        _check_gain("--tx-gain", self._options.tx_gain, self._usrp.transmitter)

    def attach(self, graph: Flowgraph) -> list[Port]:
        self._integers = [(self._usrp, n) for n in range(self.channels)]
        outputs = []
        for n, port in enumerate(self._integers):
            if seconds := self._options.duration:
                self._integers[n] = blocks.head(4, min(round(seconds * self.samp_rate), 2**63)), 0
                graph.connect(port, self._integers[n])
            converter = gpudsp.interleaved_short_to_complex(
                True, False, FULL_SCALE, device=self._options.device
            )
            converter.set_expected_rate(self.samp_rate)
            graph.connect(self._integers[n], converter)
            outputs.append((converter, 0))
        return outputs

    def time_pulses(self, graph: Flowgraph, framer: Block) -> None:
        graph.send(self._usrp, "start_time", framer, "start_time")
        self._framers.append(framer)  # It stays subscribed after its flowgraph has ended.

    def watch(self, graph: Flowgraph, gaps: Gaps) -> None:
        """Notifies `gaps` of each overflow."""
        graph.connect(self._integers[0], GapWatcher(gaps))

    def _open(self, waveform: Samples | None) -> Block:
        options = self._options
        transmitter = {}
        if waveform is not None:
            transmitter = {"tx_gain": options.tx_gain, "tx_antenna": options.tx_antenna or ""}
        try:
            return gpudsp.usrp(
                options.usrp,
                options.samp_rate,
                options.center_freq,
                options.gain,
                options.antenna or "",
                channels=self._channels,
                output="sc16",
                waveform=waveform,
                **transmitter,
            )
        except ImportError as problem:
            raise Failure(f"--usrp needs GNU Radio's UHD blocks: {problem}") from problem


def _check_gain(flag: str, wanted: float, block: Block) -> None:
    if abs((gain := block.get_gain(0)) - wanted) > 1:
        say(f"warning: the radio's nearest {flag}, which is used, is {gain:g} dB")
