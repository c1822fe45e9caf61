# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a flowgraph until it ends, fails or is stopped."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Protocol

from gnuradio import blocks, gr

from .command import Failure

Block = Any
Port = tuple[Block, int]
POLL_SECONDS = 0.05


class Flowgraph:
    def __init__(self) -> None:
        self.callbacks: list[Callable[[], None]] = []  # Done at each poll, and once after the end.
        self.after_end: list[Callable[[], None]] = []  # Once every block has stopped.
        self._top = gr.top_block()
        self._blocks: list[Block] = []  # A flowgraph does not keep its Python blocks alive.
        self._has_ended = threading.Event()
        self.is_stopping = False

    def connect(self, *chain: Block) -> None:
        """A link is a block, or a block and a port."""
        self._blocks += (link[0] if isinstance(link, tuple) else link for link in chain)
        self._top.connect(*chain)

    def send(self, sender: Block, way_out: str, receiver: Block, way_in: str) -> None:
        self._blocks += sender, receiver
        self._top.msg_connect(sender, way_out, receiver, way_in)

    def paced(self, source: Port, samp_rate: float) -> Port:
        """The source's complex samples, no faster than a radio would give them."""
        throttle = blocks.throttle(gr.sizeof_gr_complex, samp_rate)
        throttle.set_max_noutput_items(max(1, int(samp_rate / 50)))
        self.connect(source, throttle)
        return throttle, 0

    def stop(self, *_: object) -> None:
        self.is_stopping = True

    def poll(self) -> bool:
        """Runs the callbacks, raises a block's fault, and tells whether the run goes on."""
        for block in self._blocks:
            if fault := hasattr(block, "error") and block.error():
                raise Failure(f"{block.name()}: {fault}")
        for callback in self.callbacks:
            callback()
        return not (self.is_stopping or self._has_ended.is_set())

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Meanwhile, Ctrl-C, SIGTERM and SIGHUP ask for a stop. A second Ctrl-C kills."""
        previous = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
        if (hangup := signal.getsignal(signal.SIGHUP)) != signal.SIG_IGN:  # As under nohup.
            previous[signal.SIGHUP] = hangup

        def interrupt(number: int, _: object) -> None:
            if number != signal.SIGHUP:  # A closed terminal sends that twice.
                signal.signal(number, signal.SIG_DFL)
            self.stop()

        for number in previous:
            signal.signal(number, interrupt)
        self._top.start()
        threading.Thread(target=self._wait, daemon=True).start()
        try:
            yield
        finally:
            self._top.stop()
            self._has_ended.wait()
            for step in self.after_end:
                step()
            self._top.disconnect_all()  # A radio can then join another flowgraph.
            for number, handler in previous.items():
                signal.signal(number, handler)
        self.poll()

    def run(self) -> None:
        with self.running():
            while self.poll():
                self._has_ended.wait(POLL_SECONDS)

    def _wait(self) -> None:
        self._top.wait()
        self._has_ended.set()


class Source(Protocol):
    """A recording, a simulation or a radio."""

    name: str
    samp_rate: float
    center_freq: float
    channels: int

    @property
    def start_time(self) -> Fraction:
        """The first sample's rx_time, once it runs."""

    def attach(self, graph: Flowgraph) -> list[Port]:
        """Adds the source to a flowgraph, and returns each channel's complex samples."""
