# SPDX-License-Identifier: GPL-3.0-or-later
"""gr-uhd's source and sink, set up for a fast stream and for a radar."""

import time
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

import numpy as np
from gnuradio import blocks, gr
from numpy.typing import ArrayLike

from .._common import Block, require
from ..gpudsp_python import interleaved_short_to_complex, transmit_guard
from .controller import LENGTH_KEY, Controller, Waveform

ITEM_SIZES = {"fc32": 8, "sc16": 4}
FULL_SCALE = 32767.0
USB_FRAMES = 512  # UHD's 16 hold 0.6 ms at 56 MS/s.


class usrp(gr.hier_block2):
    """Receives with a USRP, and transmits `waveform` in a loop if there is one.

    Both start at one time, which the `start_time` port sends for pulse_framer's. What is received
    while the transmitter is late is dropped. The `command` port takes gr-uhd's commands, and a
    retune is tagged and sent on `freq`. `receiver` and `transmitter` are gr-uhd's blocks.

    `use_input` adds an input per channel for a simulator. If it is true, no radio is opened and
    the inputs pass at `samp_rate`. If it is false, the simulator is stopped.
    """

    def __init__(
        self,
        address: str,
        samp_rate: float,
        center_freq: float,
        gain: float = 30,
        antenna: str = "",
        *,
        channels: Sequence[int] = (0,),
        output: Literal["fc32", "sc16"] = "fc32",
        wire_format: str = "sc16",
        waveform: ArrayLike | None = None,
        tx_gain: float = 0,
        tx_antenna: str = "",
        use_input: bool | None = None,
        device: str = "auto",
    ) -> None:
        samples = None if waveform is None else np.asarray(waveform, np.complex64)
        require(output in ITEM_SIZES, "output", repr(output), "be fc32 or sc16")
        require(0 < samp_rate < np.inf, "samp_rate", samp_rate, "be positive and finite")
        require(bool(channels), "channels", channels, "list one or more")
        fits = samples is None or (samples.ndim == 1 and 0 < abs(samples).max(initial=0) < 1.001)
        if not fits:
            rule = "be a list of samples whose peak is above 0 and at most 1"
            raise ValueError(f"waveform must {rule}")
        size, inputs = ITEM_SIZES[output], len(channels) * (use_input is not None)
        streams = (gr.io_signature(count, count, size) for count in (inputs, len(channels)))
        super().__init__("gpudsp_usrp", *streams)
        self.message_port_register_hier_in("command")
        self.message_port_register_hier_out("start_time")
        self.message_port_register_hier_out("freq")
        self.receiver: Block = None
        self.transmitter: Block = None
        self._controller: Controller | None = None
        self._converters: list[Block] = []
        self._ports = len(channels)
        for port in range(inputs):
            if use_input:
                self.connect((self, port), blocks.throttle(size, samp_rate), (self, port))
            else:
                self.connect((self, port), blocks.head(size, 0), blocks.null_sink(size))
        if use_input:
            return

        from gnuradio import uhd

        for key in "num_recv_frames", "num_send_frames":
            address += "" if key in address else f",{key}={USB_FRAMES}"
        address, channels = address.lstrip(","), list(channels)
        # Integers are half the upload, and the GPU converts them.
        stream = uhd.stream_args("sc16", wire_format, channels=channels)
        self.receiver = uhd.usrp_source(address, stream, False)
        self._set_up(self.receiver, samp_rate, center_freq, gain, antenna)
        # After a read that timed out, the scheduler would sleep through the start.
        self.receiver.set_blkd_input_timer_value(1)
        samp_rate = self.receiver.get_samp_rate()
        last, self._waveform = self.receiver, None
        if samples is not None:
            # At 56 MS/s, USB 3 cannot carry 16 bits both ways.
            stream = uhd.stream_args("fc32", "sc8", channels=channels)
            self.transmitter = uhd.usrp_sink(address, stream, LENGTH_KEY)
            self._set_up(self.transmitter, samp_rate, center_freq, tx_gain, tx_antenna)
            self._waveform = Waveform(samples, samp_rate, len(channels))
            last = self._connect_transmitter(samp_rate)
        # The clock is set last, as a change of rate disturbs it.
        whole, fraction = divmod(time.time(), 1)
        self.receiver.set_time_now(uhd.time_spec(int(whole), fraction), uhd.ALL_MBOARDS)

        for port in range(len(channels)):
            path = [(last, port)]
            if output == "fc32":
                converter = interleaved_short_to_complex(True, False, FULL_SCALE, device=device)
                converter.set_expected_rate(samp_rate)
                self._converters.append(converter)
                path.append((converter, 0))
            self.connect(*path, (self, port))
        self._controller = Controller(self.receiver, self._waveform)
        self.msg_connect(self, "command", self._controller, "command")
        self.msg_connect(self.receiver, "async_msgs", self._controller, "receiver")
        for name in "start_time", "freq":
            self.msg_connect(self._controller, name, self, name)

    def _set_up(self, block: Block, rate: float, hertz: float, gain: float, antenna: str) -> None:
        block.set_samp_rate(rate)
        for port in range(self._ports):
            block.set_center_freq(hertz, port)
            if not abs((tuned := block.get_center_freq(port)) - hertz) < 1e3:
                raise RuntimeError(f"the radio tunes no nearer than {tuned / 1e6:.3f} MHz")
            block.set_gain(gain, port)
            if antenna:
                block.set_antenna(antenna, port)
        # This only opens the stream. If the flowgraph did that, a refusal would hang it.
        block.start()

    def _connect_transmitter(self, samp_rate: float) -> Block:
        """Returns the block that gives what was received while the transmitter kept up."""
        if abs((rate := self.transmitter.get_samp_rate()) - samp_rate) > 1e-9 * rate:
            raise RuntimeError(f"the radio transmits at {rate} S/s, but receives at {samp_rate}")
        # Short calls let the waveform's queue be refilled as it drains.
        self.transmitter.set_max_noutput_items(max(1, round(rate / 100)))
        size, ports = ITEM_SIZES["sc16"], self._ports
        guard = transmit_guard(size * ports, samp_rate)
        self.connect(self._waveform, self.transmitter)
        self.msg_connect(self.transmitter, "async_msgs", guard, "async_msgs")
        if ports == 1:
            self.connect(self.receiver, guard)
            return guard
        # One guard drops the same samples from every channel.
        join, split = blocks.streams_to_vector(size, ports), blocks.vector_to_streams(size, ports)
        self.connect(self.receiver, join, guard, split)
        for port in range(1, ports):  # A B210 must send on as many channels as it receives on.
            self.connect((self.receiver, port), (join, port))
            self.connect((self._waveform, port), (self.transmitter, port))
            self.transmitter.set_gain(0, port)
        return split

    def set_center_freq(self, center_freq: float) -> None:
        for block in filter(None, (self.transmitter, self.receiver)):
            for port in range(self._ports):
                block.set_center_freq(center_freq, port)

    def set_gain(self, gain: float) -> None:
        for port in range(self._ports if self.receiver else 0):
            self.receiver.set_gain(gain, port)

    def set_tx_gain(self, tx_gain: float) -> None:
        if self.transmitter:
            self.transmitter.set_gain(tx_gain, 0)

    def start_time(self) -> Fraction:
        """The rx_time of the latest run's first sample."""
        return self._controller.start_time if self._controller else Fraction(0)

    def error(self) -> str:
        """Empty, or the fault that ended the stream."""
        faults: list[str] = [block.error() for block in self._converters]
        return max([self._controller.error if self._controller else "", *faults], key=len)
