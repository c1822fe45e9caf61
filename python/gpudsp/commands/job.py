# SPDX-License-Identifier: GPL-3.0-or-later
"""A detector's run: from the input to the table, the log, the picture and the window."""

import errno
import html
import importlib
import os
import sys
from collections.abc import Callable, Iterable
from itertools import starmap
from pathlib import Path
from types import ModuleType

from gnuradio import gpudsp

from .._common import Block, Fields
from ..display.row_sink import Keeper, RowSink
from ._files import StagedFile, describe_samples
from .command import Failure, Options, discard_stdout, say
from .flowgraph import Flowgraph, Inbox, Source
from .player import Player
from .radio import Radio
from .recording import META, open_recording

Lines = Iterable[tuple[float | str, ...]]
Text = Callable[[], str]
MIN_WIDTH = 9  # Of the table's columns.


class Job:
    """Created first, so that a run does not start if its results cannot be saved."""

    def __init__(self, options: Options) -> None:
        self.options, self.graph, self.inbox = options, Flowgraph(), Inbox()
        self.graph.callbacks.append(self.inbox.check)
        self.graph.after_end.append(self.inbox.drain)
        if options.append and not options.log:
            raise ValueError("--append needs --log")
        if options.log:
            _check_output(options.log, options.force or options.append)
        if options.plot:
            _check_output(options.plot, options.force)
            self._picture = _module("..display.picture", "--plot needs Matplotlib")
            if options.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
                raise ValueError(f"--plot is {options.plot}; it must end in .png, .svg or .pdf")
        if options.gui:
            self._window = _module(".window", "--gui needs PyQt5 and pyqtgraph")
            self._window.require_screen()

    def spare(self, inputs: Iterable[Path]) -> None:
        """Not even --force replaces the recording."""
        log = self.options.log
        if log and log.exists() and not self.options.append and any(map(log.samefile, inputs)):
            raise ValueError(f"--log {log} is the input; --append annotates it")

    def open(self, simulate: Callable[[Options], Source]) -> Source:
        """The input that the flags name."""
        options = self.options
        if options.simulate:
            self.source = simulate(options)
        elif options.usrp is not None:
            self.source = Radio(options)
        else:
            name = "standard input" if str(options.input) == "-" else options.input.name
            recording = open_recording(options.input, vars(options))
            self.spare(recording.files)
            self.source = Player(name.removesuffix(META), recording, options)
        return self.source

    def plot(self, maps: Block, cols: int, summary: Keeper, title: Text) -> None:
        """For --plot. The title is taken after the run."""
        self.graph.connect(maps, RowSink(cols, summary))
        self.inbox.readers.append(summary.note_marks)
        self._summary, self._title = summary, title

    def show(self, maps: Block, shape: tuple[int, int], title: str) -> None:
        """For --gui."""
        self.display = gpudsp.map_sink(*shape, html.escape(_printable(title)))
        self.graph.connect(maps, self.display)
        self.inbox.readers.append(self.display.note_marks)

    def listen(self, detector: Block, port: str) -> None:
        """Takes the results from this port. It creates the log, so all checks come before it."""
        options, source = self.options, self.source
        self.graph.send(detector, port, self.inbox, "in")
        if options.log:
            mode = "append" if options.append else "overwrite" if options.force else "new"
            is_new = mode != "append" or not options.log.exists()
            self._log = gpudsp.detection_log(options.log, mode, samp_rate=source.samp_rate)
            if is_new and options.format and options.log.suffix.lower() == META:
                describe_samples(os.fsencode(options.log), options.format, source.center_freq)
            self.graph.send(detector, port, self._log, "in")

    def tabulate(self, columns: dict[str, str], lines_of: Callable[[Fields], Lines]) -> None:
        """`columns` has the headings, and their values' formats."""
        widths = {heading: max(len(heading), MIN_WIDTH) for heading in columns}
        form = "  ".join(f"{{:>{widths[heading]}{spec}}}" for heading, spec in columns.items())
        if self.options.quiet:
            return
        self._is_terminal = sys.stdout.isatty()
        self._print(["  ".join(heading.rjust(width) for heading, width in widths.items())])
        self.inbox.readers.append(lambda found: self._print(starmap(form.format, lines_of(found))))

    def run(self, status: Text, device: str) -> None:
        options = self.options
        if options.gui:
            self._window.show(self.graph, self.display, status)
        else:
            self.graph.run()
        say(f"{status()}, on {device}")
        if options.plot:
            self._draw(options.plot)
        if options.log and (lost := self._log.dropped()):
            raise Failure(f"{options.log} lacks {lost} records, as the disk was too slow")

    def _draw(self, path: Path) -> None:
        if not (shown := self._summary.take()):
            raise Failure(f"{path} is not drawn, as the run gave no map")
        self._summary.mark(shown)
        content = self._picture.draw(shown, _printable(self._title()), path.suffix[1:])
        file = StagedFile(os.fsencode(path), self.options.force)
        file.write(content)
        file.commit()
        say(f"the picture is {path}")

    def _print(self, lines: Iterable[str]) -> None:
        try:
            sys.stdout.write("".join(f"{line}\n" for line in lines))
        except OSError as problem:
            discard_stdout()
            if not any(map(vars(self.options).get, ("log", "plot", "gui", "extract", "out"))):
                self.graph.is_stopping = True  # The table was the only result.
            has_hung_up = self._is_terminal and problem.errno == errno.EIO
            if problem.errno != errno.EPIPE and not has_hung_up:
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
