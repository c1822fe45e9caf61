# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_scan: from a band's samples to its signals, in hertz and seconds."""

import contextlib
import math
import time
from collections import Counter, deque
from pathlib import Path

from gnuradio import gpudsp

from .._common import Block, Fields, is_same_signal
from .band import BandJob
from .band_simulation import simulated_band
from .command import Command, Failure, Options, counted, given, say
from .extraction import Extraction
from .flowgraph import Source
from .job import Lines
from .values import checked, count, frequencies, number, positive, positive_count, prefixed

SUMMARY = "Prints the time, length, frequency and width of each transmission in a band."
COLUMNS = {
    "time_s": ".6f",
    "duration_ms": ".3f",
    "frequency_MHz": ".6f",
    "width_kHz": ".3f",
    "snr_db": ".1f",
    "kind": "s",
}
OVERRIDES = "fft_size average window train pfa looks min_rows max_gap relearn_rows"
MIN_SPECTRA = 2  # End to end, in a recording.
GATHER_SECONDS = 0.5  # Carriers that come on within this time share a line.
MAX_NAMED = 4
PAD = checked(number, lambda seconds: seconds >= 0, "0 or more")
RANGE = checked(
    frequencies,
    lambda ends: len(ends) == 2 and ends[0] <= ends[1],
    "a range from low to high, such as 433M:434M",
)
RATE = checked(
    lambda text: text if text in ("auto", "full") else prefixed(text),
    lambda rate: not isinstance(rate, float) or 0 < rate < math.inf,
    "auto, full or a rate such as 250k",
)


def main() -> int:
    command = Command("gpudsp_scan", SUMMARY)
    flag = command.flag
    command.section("signals")
    flag("--ignore", "LO:HI", RANGE, "leave out those centred there; repeatable", [])
    flag("--min-snr-db", "DB", number, "leave out weaker ones")
    flag("--history", "SECONDS", positive, "how far the live window looks back", "5")
    command.section("extracts")
    flag("--extract", "DIR", Path, "write each signal's samples there, as SigMF")
    flag("--pad", "SECONDS", PAD, "kept before and after a signal", "0.01")
    flag("--extract-rate", "HZ", RATE, "or auto, or full for the whole band", "auto")
    command.section("overrides of the detector, which are seldom needed")
    flag("--fft-size", "N", count, "bins (default: about 1 kHz each)")
    flag("--average", "N", positive_count, "spectra per row (default 1)")
    flag("--window", "NAME", str, "such as blackman_harris or none (default hann)")
    flag("--train", "N", positive_count, "rows in the floor's quietest stretch (default: 16 ms)")
    flag("--relearn-rows", "N", count, "how far the floor looks back (default: an hour)")
    flag("--pfa", "P", number, "the fraction of noise cells to be detected (default 1e-6)")
    flag("--looks", "N", count, "independent spectra per row (default --average)")
    flag("--min-rows", "N", count, "the shortest signal (default 2)")
    flag("--max-gap", "N", count, "quiet rows within a signal, if longer than 10 ms")
    return command.run(_scan)


def _scan(options: Options) -> None:
    job, folder = BandJob(options), options.extract
    if folder and folder.exists() and any(folder.iterdir()) and not options.force:
        raise Failure(f"{folder} is not empty; --force writes there all the same")
    source, samples = job.receive(simulated_band)
    graph, tally = job.graph, Tally()
    scanner = _scanner_for(source, options)
    graph.connect(samples, scanner)
    scanner.ignore(options.ignore, **given(options, "min_snr_db"))
    graph.send(scanner, "active", job.inbox, "in")
    job.inbox.readers.append(tally.add)
    graph.warn_of(lambda: source.segments.gaps, "gap", "{}; the noise is learnt again")
    graph.callbacks.append(tally.report)
    graph.after_end.append(tally.flush)
    extraction = Extraction(graph, source, samples, options) if folder else None
    if extraction:
        job.inbox.readers.append(extraction.add)

    def lines_of(signal: Fields) -> Lines:
        if not signal.get("is_on"):
            when = source.seconds_until(signal), 1e3 * signal["duration"]
            where = signal["frequency"] / 1e6, signal["bandwidth"] / 1e3
            yield *when, *where, signal["snr_db"], signal["kind"]

    def status() -> str:
        left_out = f" ({scanner.left_out()} left out)" if scanner.left_out() else ""
        return f"{tally}{left_out}, {job.gaps()}"

    job.show_spectra(f"Signals in {source.name}", lambda: f"{tally} in {source.name}")
    if options.gui:
        graph.send(scanner, "floor", job.display, "floor")
    with extraction or contextlib.nullcontext():
        job.listen(scanner, "bursts")
        job.tabulate(COLUMNS, lines_of)
        job.run(status, scanner.device())


def _scanner_for(source: Source, options: Options) -> Block:
    settings = given(options, f"device {OVERRIDES}")
    scanner = gpudsp.scanner(source.samp_rate, source.center_freq, **settings)
    if source.length < (needed := MIN_SPECTRA * scanner.fft_size() * (options.average or 1)):
        raise Failure(
            f"{source.name} gives {counted(source.length, 'sample')}, and a scan takes {needed}; "
            f"lower --fft-size from {scanner.fft_size()}" + ", or --average" * bool(options.average)
        )
    return scanner


class Tally:
    """Counts the signals, and names the carriers that come on, which the table lists at their end.

    One thread may add() while another calls report().
    """

    def __init__(self) -> None:
        self.on: list[Fields] = []
        self._ended = Counter[str]()
        self._new: deque[tuple[float, Fields]] = deque()  # With the time at which each came.

    def __str__(self) -> str:
        counts = self._ended["burst"], self._ended["carrier"] + len(self.on)
        named = (counted(count, kind) for count, kind in zip(counts, ("burst", "carrier")) if count)
        return (" and ".join(named) or "0 bursts") + (f" ({len(self.on)} on)" if self.on else "")

    def add(self, signal: Fields) -> None:
        self._ended[signal["kind"]] += not signal.get("is_on")
        if signal["kind"] != "carrier":
            return
        known = next((each for each in self.on if is_same_signal(each, signal)), None)
        self.on = [each for each in self.on if each is not known]
        if signal.get("is_on"):
            self.on.append(signal)
            if not known:
                self._new.append((time.monotonic(), signal))

    def report(self) -> None:
        if self._new and time.monotonic() - self._new[0][0] >= GATHER_SECONDS:
            self.flush()

    def flush(self) -> None:
        new = [self._new.popleft()[1] for _ in range(len(self._new))]
        strongest = sorted(new, key=lambda signal: -signal["power_db"])[:MAX_NAMED]
        places = ", ".join(f"{signal['frequency'] / 1e6:.4f}" for signal in strongest)
        if len(new) == 1:
            width, snr_db = new[0]["bandwidth"] / 1e3, new[0]["snr_db"]
            say(f"a carrier is on at {places} MHz, {width:.1f} kHz wide, SNR {snr_db:.1f} dB")
        elif new:
            which = ", the strongest" if len(new) > MAX_NAMED else ""
            say(f"{counted(len(new), 'carrier')} are on{which} at {places} MHz")
