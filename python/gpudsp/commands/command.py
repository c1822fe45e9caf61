# SPDX-License-Identifier: GPL-3.0-or-later
"""What the commands share: their common flags, standard output and the exit status."""

import argparse
import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from gnuradio import gpudsp, gr

from .settings import read_settings
from .values import Reader, channels, count, hertz, number, positive, positive_hertz

Options = argparse.Namespace
Default = str | list[Any] | None


class Failure(Exception):
    """The job cannot be done. A usage error is a ValueError, as the blocks raise it."""


def say(message: str | bytes) -> None:
    line = f"{Path(sys.argv[0]).name}: {os.fsdecode(message)}\n"
    with contextlib.suppress(OSError):  # The results are saved though the terminal has gone.
        os.write(2, line.encode(errors="backslashreplace"))


def warn(message: str) -> None:
    say(f"warning: {message}")


warn_once = functools.cache(warn)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")


class Program(argparse.ArgumentParser):
    def __init__(self, name: str, usage: str, summary: str) -> None:
        # An abbreviation would stop working as soon as a new flag shared it.
        super().__init__(name, f"{name} {usage}", summary, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"-[\d.]")  # Such as -1e3 and -5,5.
        self.add_argument("--version", action="version", version=f"gr-gpudsp {gpudsp.__version__}")
        self.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")

    def section(self, title: str) -> None:
        """Begins the part of the help that the next flags go under."""
        self._section = self.add_argument_group(title)

    def switch(self, name: str, meaning: str) -> None:
        self._section.add_argument(name, action="store_true", help=meaning)

    def flag(
        self, names: str, value: str, read: Reader[Any], meaning: str, default: Default = None
    ) -> None:
        """One whose default is a list may be repeated."""
        action = "append" if isinstance(default, list) else "store"
        meaning += f" (default {default})" if default else ""
        self._section.add_argument(
            *names.split(), action=action, metavar=value, type=read, default=default, help=meaning
        )

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)

    def run(self, job: Callable[[Options], None]) -> int:
        """Does the job and returns the exit status."""
        try:
            options = self._read_options()
            _reserve_stdout()
            job(options)
        except BrokenPipeError:
            discard_stdout()
        except ValueError as mistake:
            say(f"{mistake}; see --help")
            return 2
        except OSError as problem:
            say(f"{problem.filename}: {problem.strerror}" if problem.filename else str(problem))
            discard_stdout()
            return 1
        except (Failure, RuntimeError) as problem:
            say(str(problem))
            return 1
        except (KeyboardInterrupt, MemoryError) as problem:
            say("out of memory" if isinstance(problem, MemoryError) else "interrupted")
            return 1
        return 0

    def _read_options(self) -> Options:
        return self.parse_args()


class Command(Program):
    """A program that runs a flowgraph on a recording, a simulation or a radio."""

    def __init__(self, name: str, summary: str, has_antennas: bool = False) -> None:
        super().__init__(name, "IN | --simulate | --usrp ARGS [options]", summary)
        flag, switch = self.flag, self.switch
        self.add_argument("--settings", type=Path, metavar="FILE", help="YAML; flags override it")

        self.section("results")
        flag("--log", "FILE", Path, "also write them to a .csv, .jsonl or .sigmf-meta file")
        switch("--append", "add to the log if it exists")
        flag("--plot", "FILE", Path, "draw the whole run, as .png, .svg or .pdf")
        switch("--gui", "show a live window")
        switch("--quiet", "print no table")
        switch("--force", "overwrite existing files")

        self.section("input")
        formats = "SigMF, WAV, File Meta Sink, .npy, raw samples, or - for a pipe"
        self._section.add_argument("input", nargs="?", type=Path, metavar="IN", help=formats)
        switch("--simulate", "use a simulated signal")
        flag("--usrp", "ARGS", str, 'receive with this radio, such as "type=b200"')
        flag("--duration", "SECONDS", positive, "stop after this much signal")
        flag("--samp-rate --rate", "HZ", positive_hertz, "such as 2.5M")
        flag("--center-freq --freq", "HZ", hertz, "such as 5.8G")
        channel = "of the recording or radio (default 0)"
        if has_antennas:
            flag("--channel", "N", channels, f"{channel}; a list, or all, for angles")
        else:
            flag("--channel", "N", lambda text: (count(text),), channel)
        flag("--format", "TYPE", str, "of raw samples, if not given by the extension")
        flag("--gain", "DB", number, "the radio's receive gain", "30")
        flag("--antenna", "NAME", str, "the radio's receive port, such as RX2")

    def _read_options(self) -> Options:
        options = self.parse_args()
        if options.settings:
            found = read_settings(options.settings, self._actions)
            options = self.parse_args(namespace=Options(**found))
        if (options.input is not None) + options.simulate + (options.usrp is not None) != 1:
            raise ValueError("give one of a recording, --simulate and --usrp ARGS")
        return options


def given(options: Options, names: str) -> dict[str, Any]:
    """Those of the named options that have a value, as keywords for a block."""
    return {name: value for name in names.split() if (value := getattr(options, name)) is not None}


def require(options: Options, *names: str) -> None:
    if missing := [f"--{n.replace('_', '-')}" for n in names if getattr(options, n) is None]:
        raise ValueError(f"this input needs {', '.join(missing)}")


def fill_in(options: Options, **defaults: object) -> None:
    """Sets those options that the user has not."""
    vars(options).update({k: v for k, v in defaults.items() if getattr(options, k) is None})


def discard_stdout() -> None:
    """For when its reader has left, or it cannot be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _reserve_stdout() -> None:
    """Keeps standard output for print(). What GNU Radio and UHD write there goes to stderr."""
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    os.dup2(2, 1)
    if "GR_CONF_LOG_LOG_LEVEL" not in os.environ:
        gr.logging().set_default_level(gr.log_levels.warn)
