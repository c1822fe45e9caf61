# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a detector's results go: the table, the log, the picture and the window."""

import errno
import html
import importlib
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from gnuradio import gpudsp

from ..display.maps import Fields
from ..display.row_sink import Keeper, RowSink
from ._files import describe_samples
from .command import Failure, Options, discard_stdout, say
from .flowgraph import Block, Flowgraph, Source
from .inbox import Inbox


@dataclass
class Findings:
    """A command's outputs, and how to present them."""

    detector: Block
    port: str
    device: str
    columns: dict[str, str]  # Headings, and their values' formats.
    lines_of: Callable[[Fields], Iterable[tuple[float | str, ...]]]
    status: Callable[[], str]
    maps: Block  # Needed only for --plot and --gui.
    live_shape: tuple[int, int]
    summary: Callable[[], Keeper]
    title: str
    picture_title: Callable[[], str]
    floor_sender: Block = None  # One with a port `floor`, for the window.


def seconds_into(source: Source, message: Fields) -> float:
    whole, fraction = message["rx_time"]
    return float(whole - source.start_time + fraction)


class Results:
    """Created first, so that a run does not start if its results cannot be saved."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self.inbox = Inbox()
        if options.append and not options.log:
            raise ValueError("--append needs --log")
        if options.log:
            _check_output(options.log, options.force or options.append)
        if options.plot:
            _check_output(options.plot, options.force)
            self._picture = _module(".picture", "--plot needs Matplotlib")
            if options.plot.suffix.lower() not in self._picture.ENDINGS:
                raise ValueError(f"--plot is {options.plot}; it must end in .png, .svg or .pdf")
        if options.gui:
            self._window = _module(".window", "--gui needs PyQt5 and pyqtgraph")
            self._window.require_screen()

    def spare(self, inputs: Iterable[Path]) -> None:
        """Not even --force replaces the recording."""
        log = self._options.log
        if log and log.exists() and not self._options.append and any(map(log.samefile, inputs)):
            raise ValueError(f"--log {log} is the input; --append annotates it")

    def gather(self, graph: Flowgraph, source: Source, findings: Findings) -> None:
        """Runs the flowgraph."""
        options, cols = self._options, findings.live_shape[1]
        graph.send(findings.detector, findings.port, self.inbox, "in")
        graph.callbacks.append(self.inbox.check)
        graph.after_end.insert(0, self.inbox.drain)
        if options.plot:
            summary = RowSink(cols, findings.summary())
            graph.connect(findings.maps, summary)
            self.inbox.readers.append(summary.keeper.note_marks)
        if options.log:
            mode = "append" if options.append else "overwrite" if options.force else "new"
            is_new = mode != "append" or not options.log.exists()
            log = gpudsp.detection_log(options.log, mode, samp_rate=source.samp_rate)
            if is_new and options.format and options.log.suffix.lower() == ".sigmf-meta":
                describe_samples(os.fsencode(options.log), options.format, source.center_freq)
            graph.send(findings.detector, findings.port, log, "in")
        self.inbox.readers.append(_Table(graph, findings, options).add)

        if options.gui:
            display = gpudsp.map_sink(*findings.live_shape, html.escape(_printable(findings.title)))
            graph.connect(findings.maps, display)
            if findings.floor_sender:
                graph.send(findings.floor_sender, "floor", display, "floor")
            self.inbox.readers.append(display.note_marks)
            self._window.show(graph, display, findings.status)
        else:
            graph.run()

        say(f"{findings.status()}, on {findings.device}")
        if options.plot:
            self._draw(summary.keeper, findings.picture_title())
        if options.log and log.dropped():
            raise Failure(f"{options.log} lacks {log.dropped()} records, as the disk was too slow")

    def _draw(self, summary: Keeper, title: str) -> None:
        if not (shown := summary.take()):
            raise Failure(f"{self._options.plot} is not drawn, as the run gave no map")
        summary.mark(shown)
        self._picture.save(shown, _printable(title), self._options.plot, self._options.force)
        say(f"the picture is {self._options.plot}")


class _Table:
    MIN_WIDTH = 9

    def __init__(self, graph: Flowgraph, findings: Findings, options: Options) -> None:
        self._graph, self._lines_of, self._is_quiet = graph, findings.lines_of, options.quiet
        self._is_only_result = not any(
            map(vars(options).get, ("log", "plot", "gui", "extract", "out"))
        )
        self._is_terminal = sys.stdout.isatty()
        widths = {heading: max(len(heading), self.MIN_WIDTH) for heading in findings.columns}
        self._form = "  ".join(f"{{:>{widths[h]}{form}}}" for h, form in findings.columns.items())
        self._print(["  ".join(heading.rjust(width) for heading, width in widths.items())])

    def add(self, message: Fields) -> None:
        self._print(self._form.format(*line) for line in self._lines_of(message))

    def _print(self, lines: Iterable[str]) -> None:
        if self._is_quiet:
            return
        try:
            sys.stdout.write("".join(f"{line}\n" for line in lines))
        except OSError as problem:
            discard_stdout()
            if self._is_only_result:
                self._graph.stop()
            if problem.errno != errno.EPIPE and not (
                self._is_terminal and problem.errno == errno.EIO
            ):
                raise Failure(f"cannot write to standard output: {problem.strerror}") from problem


def _printable(title: str) -> str:
    """It holds a file's name, which need not be UTF-8."""
    return os.fsencode(title).decode(errors="replace")


def _check_output(path: Path, may_exist: bool) -> None:
    if path.exists() and not may_exist:
        raise Failure(f"{path} exists; --force overwrites it")
    if not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise Failure(f"cannot write {path}: {path.parent} is not a writable folder")


def _module(name: str, need: str) -> ModuleType:
    try:
        return importlib.import_module(name, __package__)
    except ImportError as problem:
        raise Failure(f"{need}: {problem}") from problem
