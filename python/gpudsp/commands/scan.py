# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_scan: from a band's samples to its signals, in hertz and seconds."""

import contextlib
import math
from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gnuradio import gpudsp

from ..display.maps import Fields
from ._inbox import SignalFilter
from .carriers import Carriers
from .command import Command, Failure, Options, counted
from .extraction import Extraction, check_folder, extract_rate, pad_seconds
from .flowgraph import Block, Flowgraph
from .gaps import Gaps
from .player import Player
from .radio import Radio
from .results import Findings, Results, seconds_into
from .scan_display import attach_spectra
from .scan_simulation import simulated_band
from .sources import open_source
from .summaries import Overview
from .values import count, hertz, number, positive, positive_count

SUMMARY = "Prints the time, length, frequency and width of each transmission in a band."
COLUMNS = {
    "time_s": ".6f",
    "duration_ms": ".3f",
    "frequency_MHz": ".6f",
    "width_kHz": ".3f",
    "snr_db": ".1f",
    "kind": "s",
}
OVERRIDES = (
    "fft_size",
    "average",
    "window",
    "train",
    "pfa",
    "looks",
    "min_rows",
    "max_gap",
    "relearn_rows",
)
MIN_SPECTRA = 2  # End to end, in a recording.


def main() -> int:
    command = Command("gpudsp_scan", SUMMARY)
    setting = command.setting
    command.section("signals")
    setting("--ignore", "LO:HI", _frequency_range, "leave out those centred there; repeatable", [])
    setting("--min-snr-db", "DB", number, "leave out weaker ones")
    setting("--history", "SECONDS", positive, "how far the live window looks back", "5")
    command.section("extracts")
    command.flag("--extract", "DIR", Path, "write each signal's samples there, as SigMF")
    setting("--pad", "SECONDS", pad_seconds, "kept before and after a signal", "0.01")
    setting("--extract-rate", "HZ", extract_rate, "or auto, or full for the whole band", "auto")
    command.section("overrides of the detector, which are seldom needed")
    setting("--fft-size", "N", count, "bins (default: about 1 kHz each)")
    setting("--average", "N", positive_count, "spectra per row (default 1)")
    setting("--window", "NAME", str, "such as blackman_harris or none (default hann)")
    setting("--train", "N", positive_count, "rows in the floor's quietest stretch (default: 16 ms)")
    setting("--relearn-rows", "N", count, "how far the floor looks back (default: an hour)")
    setting("--pfa", "P", number, "the fraction of noise cells to be detected (default 1e-6)")
    setting("--looks", "N", count, "independent spectra per row (default --average)")
    setting("--min-rows", "N", count, "the shortest signal (default 2)")
    setting("--max-gap", "N", count, "quiet rows within a signal, if longer than 10 ms")
    return command.run(_scan)


def _frequency_range(text: str) -> tuple[float, float]:
    ends = [hertz(end.strip()) for end in text.split(":")]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ArgumentTypeError(f'"{text}" must be a range from low to high, such as 433M:434M')
    return ends[0], ends[1]


def _scan(options: Options) -> None:
    results = Results(options)
    if options.extract:
        check_folder(options.extract, options.force)
    source = open_source(options, results, simulated_band)
    graph = Flowgraph()
    scanner = _scanner_for(source, options)
    (samples,) = source.attach(graph)
    graph.connect(samples, scanner)
    min_snr_db = -math.inf if options.min_snr_db is None else options.min_snr_db
    wanted = SignalFilter(options.ignore, min_snr_db)
    for port in "bursts", "active":
        graph.send(scanner, port, wanted, port)
    graph.send(wanted, "on", results.inbox, "in")

    gaps, carriers, kinds = Gaps(source.samp_rate), Carriers(), Counter[str]()
    source.watch(graph, gaps)
    graph.callbacks += gaps.report, carriers.report
    graph.after_end.append(carriers.flush)
    results.inbox.readers.append(carriers.add)
    extraction: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
    if options.extract:
        extraction = Extraction(graph, source, samples, options)
        results.inbox.readers.append(extraction.add)

    def lines_of(signal: Fields) -> Iterator[tuple[float | str, ...]]:
        if not signal.get("is_on"):
            when = seconds_into(source, signal), 1e3 * signal["duration"]
            where = signal["frequency"] / 1e6, signal["bandwidth"] / 1e3
            yield *when, *where, signal["snr_db"], signal["kind"]

    def count_signal(signal: Fields) -> None:
        kinds[signal["kind"]] += not signal.get("is_on")

    def found() -> str:
        on = len(carriers.on)
        counts = {"burst": kinds["burst"], "carrier": kinds["carrier"] + on}
        named = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
        return (named or "0 bursts") + (f" ({on} on)" if on else "")

    def status() -> str:
        left_out = f" ({wanted.left_out()} left out)" if wanted.left_out() else ""
        return f"{found()}{left_out}, {gaps.status()}"

    results.inbox.readers.append(count_signal)
    maps, shape = attach_spectra(graph, source, samples, options)
    findings = Findings(
        detector=wanted,
        port="ended",
        device=scanner.device(),
        columns=COLUMNS,
        lines_of=lines_of,
        status=status,
        maps=maps,
        live_shape=shape,
        summary=lambda: Overview(shape[1]),
        title=f"Signals in {source.name}",
        picture_title=lambda: f"{found()} in {source.name}",
        floor_sender=scanner,
    )
    with extraction:
        results.gather(graph, source, findings)


def _scanner_for(source: Player | Radio, options: Options) -> Block:
    given = {name: value for name in OVERRIDES if (value := getattr(options, name)) is not None}
    scanner = gpudsp.scanner(source.samp_rate, source.center_freq, device=options.device, **given)
    needed = MIN_SPECTRA * scanner.fft_size() * given.get("average", 1)
    if isinstance(source, Player) and source.length < needed:
        raise Failure(
            f"{source.name} gives {counted(source.length, 'sample')}, and a scan takes {needed}; "
            f"lower --fft-size from {scanner.fft_size()}" + ", or --average" * ("average" in given)
        )
    return scanner
