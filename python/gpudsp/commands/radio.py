# SPDX-License-Identifier: GPL-3.0-or-later
"""A USRP as the source, and as a radar's transmitter."""

import time
from fractions import Fraction

import numpy as np
from gnuradio import blocks, gpudsp

from .command import Failure, Options, require, say
from .flowgraph import Block, Flowgraph
from .gaps import Gaps, GapWatcher
from .recording import Samples

FULL_SCALE = 32767.0
TRANSMIT_PEAK = 0.7  # Leaves room for the overshoot of the radio's filters.
START_DELAY = 2  # The start is this long after the last whole second, as buffers take time.


class Radio:
    def __init__(self, options: Options) -> None:
        require(options, "samp_rate", "center_freq")
        try:
            from gnuradio import uhd
        except ImportError as problem:
            raise Failure(f"--usrp needs GNU Radio's UHD blocks: {problem}") from problem
        self._uhd, self._options = uhd, options
        self._address = options.usrp
        if "num_recv_frames" not in self._address:
            self._address = f"{self._address},num_recv_frames=512".lstrip(",")
        self._receiver = uhd.usrp_source(self._address, self._stream_of("sc16"))
        self._tune(self._receiver, options.gain, options.antenna)
        self._transmitter: Block = None

        self.name = "the USRP's signal"
        self.samp_rate: float = self._receiver.get_samp_rate()
        self.center_freq: float = self._receiver.get_center_freq(0)
        self.start_time = Fraction(0)
        if abs(self.samp_rate - options.samp_rate) >= 1:
            say(f"warning: the radio's nearest rate, which is used, is {self.samp_rate:.0f} S/s")
        if abs(self.center_freq - options.center_freq) >= 1e3:
            raise Failure(f"the radio tunes no nearer than {self.center_freq / 1e6:.3f} MHz")

    def transmit(self, pulse: Samples, period: int) -> None:
        """Sends the pulse each `period` samples, from the moment that reception starts."""
        self._transmitter = self._uhd.usrp_sink(self._address, self._stream_of("fc32"), "")
        self._tune(self._transmitter, self._options.tx_gain, self._options.tx_antenna)
        if abs((rate := self._transmitter.get_samp_rate()) - self.samp_rate) > 1e-9 * rate:
            raise Failure(f"the radio transmits at {rate} S/s, but receives at {self.samp_rate}")
        scaled = pulse * (TRANSMIT_PEAK / np.abs(pulse).max())
        self._waveform = np.pad(scaled, (0, period - len(pulse)))

    def attach(self, graph: Flowgraph) -> Block:
        # Integers are half the upload, and the GPU converts them.
        converter = gpudsp.interleaved_short_to_complex(
            True, False, FULL_SCALE, device=self._options.device
        )
        converter.set_expected_rate(self.samp_rate)
        graph.connect(self._receiver, converter)
        if self._transmitter:
            graph.connect(blocks.vector_source_c(self._waveform.tolist(), True), self._transmitter)

        def stop_in_time() -> None:
            if time.time() > self.start_time + self._options.duration:
                graph.stop()

        graph.before_start.append(self._schedule)
        if self._options.duration:
            graph.callbacks.append(stop_in_time)
        return converter

    def watch(self, graph: Flowgraph, gaps: Gaps) -> None:
        """Notifies `gaps` of each overflow."""
        graph.connect(self._receiver, GapWatcher(gaps))

    def _stream_of(self, cpu_format: str) -> object:
        return self._uhd.stream_args(cpu_format, "sc16", channels=[self._options.channel])

    def _tune(self, block: Block, gain: float, antenna: str | None) -> None:
        block.set_samp_rate(self._options.samp_rate)
        block.set_center_freq(self._options.center_freq, 0)
        block.set_gain(gain, 0)
        if antenna:
            block.set_antenna(antenna, 0)

    def _schedule(self) -> None:
        """The clock is set last, as a change of rate can disturb it."""
        whole, fraction = divmod(time.time(), 1)
        self._receiver.set_time_now(self._uhd.time_spec(int(whole), fraction), 0)
        self.start_time = Fraction(int(whole) + START_DELAY)
        for block in filter(None, (self._receiver, self._transmitter)):
            block.set_start_time(self._uhd.time_spec(int(self.start_time), 0.0))
