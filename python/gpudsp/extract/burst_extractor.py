# SPDX-License-Identifier: GPL-3.0-or-later
"""The block that sends each detected signal as PDUs."""

import functools
import math
import threading
import time
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr

from .. import kernel
from .._common import WORK_DONE, Samples, fields_of, require, time_pmt
from ..gpudsp_python import _item_counter
from .extractor import Extract, Extractor, Rate, Settings, Signal
from .history import History, HistorySink

WAIT_SECONDS = 0.001
MAX_PDU = 2**20  # Samples.
PORTS = "active", "bursts"  # A signal's messages come in this order.


class burst_extractor(gr.hier_block2):
    """Cuts each signal that the port `bursts` names out of the stream, and sends it on `pdus`.

    It is shifted to zero and decimated, with `pad` seconds on both sides. `rate` is the least
    output rate, "auto" to fit each signal's width, or "full" for the whole band. The port `active`
    takes the same messages for signals that are still on, which may then be of any length.
    """

    def __init__(
        self,
        samp_rate: float,
        center_freq: float = 0,
        pad: float = 0.01,
        rate: Rate = "auto",
        *,
        device: str = "auto",
    ) -> None:
        require(0 < samp_rate < math.inf, "samp_rate", samp_rate, "be finite and above 0")
        require(math.isfinite(center_freq), "center_freq", center_freq, "be finite")
        require(0 <= pad < math.inf, "pad", pad, "be finite and not negative")
        settings = Settings(samp_rate, pad, rate, kernel.fir([1.0], device=device).device())
        settings.check_rate("rate")
        stream, none = gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0)
        super().__init__("gpudsp_burst_extractor", stream, none)
        # Two blocks, as one would end with its stream, before the last messages come.
        self._sink = _Sink(settings, center_freq)
        self.connect(self, self._sink)
        self.connect(self, self._sink.counter)
        for port in PORTS:
            self.message_port_register_hier_in(port)
            self.msg_connect(self, port, self._sink.ports, port)
        self.message_port_register_hier_out("pdus")
        self.msg_connect(self._sink.ports, "pdus", self, "pdus")

    def set_center_freq(self, center_freq: float) -> None:
        """For a stream without tags."""
        require(math.isfinite(center_freq), "center_freq", center_freq, "be finite")
        with self._sink.lock:
            self._sink.center_freq, history = center_freq, self._sink.store
            history.segments.note_center(history.received, center_freq)

    def device(self) -> str:
        return self._sink.settings.device

    def error(self) -> str:
        """Empty, or the fault that stopped the block in its latest run."""
        return self._sink.fault


class _Sink(HistorySink):
    """Takes no samples while messages wait, so that it does not overwrite those they name."""

    def __init__(self, settings: Settings, center_freq: float) -> None:
        super().__init__(History(settings.samp_rate, center_freq))
        self.settings, self.center_freq, self.fault = settings, center_freq, ""
        self.lock, self._has_stopped = threading.Lock(), threading.Event()
        self._log = gr.logger("gpudsp_burst_extractor")
        self._detail: object = None
        self._is_finishing = False
        self.counter = _item_counter(gr.sizeof_gr_complex)
        self._first_sample = 0  # Of this run.
        self.ports = _Ports(self)
        self._make_extractor()

    def _make_extractor(self) -> None:
        output = functools.partial(_Pdus, ports=self.ports)
        self._extractor = Extractor(self.store, self.settings, output, self._log.warn)

    def start(self) -> bool:
        with self.lock:
            before, self._detail = self._detail, self.detail()
            if before is self._detail:  # Only unlock() reuses one.
                self._first_sample += self.counter.last_run
                # Zeros stand for the samples that it has dropped.
                if (missing := self._first_sample - self.store.received) > 0:
                    self.store.segments.note_gap(self.store.received)
                    self.store.add(np.zeros(missing, np.complex64))
                self.store.segments.note_gap(self._first_sample)
            elif before is not None:
                self._first_sample = 0
                self.store = History(self.settings.samp_rate, self.center_freq)
                self._make_extractor()
            self._extractor.has_all_samples = self._extractor.has_all_signals = False
            self.fault = ""
            self._has_stopped.clear()
        return True

    def stop(self) -> bool:
        with self.lock:
            self._extractor.has_all_samples = True
            self._advance()
        self._has_stopped.set()
        return True

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        if not self._is_finishing and any(self.ports.nmsgs(pmt.intern(port)) for port in PORTS):
            time.sleep(WAIT_SECONDS)
            return 0
        with self.lock:
            count = super().work([input_items[0][: self.store.size // 8]], output_items)
            self._advance()
        return WORK_DONE if self.fault else count

    def take(self, port: str, message: object) -> None:
        self._add(port, message)
        with self.lock:
            self._advance()

    def finish(self) -> None:
        self._is_finishing = True  # The ports' thread waits here, and handles no more messages.
        self._has_stopped.wait()
        with self.lock:
            self._extractor.has_all_signals = True
            self._advance()
            self._is_finishing = False

    def _add(self, port: str, message: object) -> None:
        try:
            self._extractor.backlog.append(Signal(fields_of(message), is_over=port == "bursts"))
        except (KeyError, TypeError, ValueError, OverflowError) as problem:
            cause = f"it lacks {problem}" if isinstance(problem, KeyError) else problem
            self._log.warn(f"ignored a message on the {port} port: {cause}")

    def _advance(self) -> None:
        for port in PORTS if self._is_finishing else ():
            while (message := self.ports.delete_head_nowait(pmt.intern(port))) is not None:
                self._add(port, message)
        try:
            if not self.fault:
                self._extractor.advance()
        except Exception as fault:  # One that escaped would hang the flowgraph.
            self.fault = str(fault) or type(fault).__name__
            self._log.error(f"the block stops: {self.fault}")


class _Ports(gr.basic_block):
    def __init__(self, sink: _Sink) -> None:
        super().__init__("gpudsp_burst_ports", in_sig=None, out_sig=None)
        self._sink = sink
        self.message_port_register_out(pmt.intern("pdus"))
        for port in PORTS:
            self.message_port_register_in(pmt.intern(port))
        for port in *PORTS, "system":
            self.set_msg_handler(pmt.intern(port), getattr(self, f"handle_{port}"))

    def handle_active(self, message: object) -> None:
        self._sink.take("active", message)

    def handle_bursts(self, message: object) -> None:
        self._sink.take("bursts", message)

    def handle_system(self, message: object) -> None:
        """The detector is done. The last PDUs must leave before their readers are told so."""
        self._sink.finish()
        self.system_handler(message)


class _Pdus:
    def __init__(self, extract: Extract, ports: _Ports) -> None:
        self._extract, self._ports = extract, ports
        self._held: list[Samples] = []
        self._sent = 0

    def write(self, samples: Samples) -> None:
        self._held.append(samples)
        while self._extract.count - self._sent > MAX_PDU:
            self._send(is_last=False)

    def close(self) -> None:
        self._send(is_last=True)

    def _send(self, is_last: bool) -> None:
        extract = self._extract
        samples, rest = np.split(np.concatenate(self._held), [MAX_PDU])
        tuning = {"rx_rate": float(extract.samp_rate), "rx_freq": float(extract.center_freq)}
        place = {"offset": self._sent, "is_last": is_last, "burst": extract.signal.fields}
        rx_time = time_pmt(extract.time + self._sent / Fraction(float(extract.samp_rate)))
        metadata = pmt.dict_add(pmt.to_pmt(tuning | place), pmt.intern("rx_time"), rx_time)
        vector = pmt.init_c32vector(len(samples), samples.tolist())
        self._ports.message_port_pub(pmt.intern("pdus"), pmt.cons(metadata, vector))
        self._held, self._sent = [rest], self._sent + len(samples)
