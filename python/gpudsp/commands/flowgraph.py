# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a flowgraph until it ends, fails or is stopped, and hands its messages to Python."""

import contextlib
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction

from gnuradio import blocks, gr

from .._common import ENDLESS, Block, Fields, fields_of
from ..extract.history import Segments
from ._inbox import MessageQueue
from .command import Failure, counted, warn

Port = tuple[Block, int]
POLL_SECONDS = 0.05
CAPACITY = 1024  # Messages that may wait in an inbox, beside as many that are being read.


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

    def warn_of(self, count: Callable[[], int], noun: str, form: str) -> None:
        """At each poll, tells by how many the count has risen."""
        told = 0

        def report() -> None:
            nonlocal told
            if (rise := count() - told) > 0:
                warn(form.format(counted(rise, noun)))
                told += rise

        self.callbacks.append(report)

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
            self.is_stopping = True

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

    def run(self, until: Callable[[], object] = lambda: False) -> None:
        with self.running():
            while self.poll() and not until():
                self._has_ended.wait(POLL_SECONDS)

    def _wait(self) -> None:
        self._top.wait()
        self._has_ended.set()


class Source(ABC):
    """A recording, a simulation or a radio."""

    name: str
    samp_rate: float
    center_freq: float
    segments: Segments  # Its gaps and retunes, for the commands that scan a band.
    channels = 1
    length = ENDLESS

    @abstractmethod
    def attach(self, graph: Flowgraph) -> list[Port]:
        """Adds the source to a flowgraph, and returns each channel's complex samples."""

    def start_time(self) -> Fraction:
        """The first sample's rx_time, once it runs."""
        return Fraction(0)

    def seconds_until(self, message: Fields) -> float:
        whole, fraction = message["rx_time"]
        return float(whole - self.start_time() + fraction)


class Inbox(MessageQueue):
    """A block that calls each reader with each message of the port `in`, in a thread of its own.

    The sender waits if the readers fall behind.
    """

    def __init__(self) -> None:
        super().__init__(CAPACITY)
        self.readers: list[Callable[[Fields], None]] = []
        self._problem: Exception | None = None
        self._thread = threading.Thread(target=self._read, daemon=True)
        self._thread.start()

    def _read(self) -> None:
        while messages := self.take():
            for message in messages:
                try:
                    fields = fields_of(message)
                    for reader in self.readers:
                        reader(fields)
                except Exception as problem:  # Reading goes on, or the sender would hang.
                    self._problem = self._problem or problem

    def drain(self) -> None:
        """For after the run. Returns when every message has been read."""
        self.close()
        self._thread.join()

    def check(self) -> None:
        """Raises what a reader has raised."""
        if self._problem:
            raise self._problem
