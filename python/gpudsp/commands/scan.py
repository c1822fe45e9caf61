# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_scan: from a band's samples to bursts in hertz and seconds."""

import contextlib
import math
from argparse import ArgumentTypeError
from collections.abc import Iterator
from pathlib import Path

from gnuradio import gpudsp

from ..display.maps import Fields
from ._inbox import BurstFilter
from .command import Command, Failure, Options, counted, fill_in, say
from .extraction import Extraction, check_folder, extract_rate, pad_seconds
from .flowgraph import Block, Flowgraph, Source
from .gaps import Gaps
from .player import Player
from .radio import Radio
from .results import Findings, Results, seconds_into
from .scan_simulation import simulated_band
from .summaries import Overview
from .values import count, hertz, number, positive, positive_count

SUMMARY = "Finds the bursts in a band, and prints their time, length, frequency and width."
COLUMNS = {
    "time_s": ".6f",
    "duration_ms": ".3f",
    "frequency_MHz": ".6f",
    "width_kHz": ".3f",
    "snr_db": ".1f",
}
MIN_FFT_SIZE, FFT_SIZE = 8, 512
TRAINING_SHARE = 1 / 16  # By default, at most this fraction of a recording is training.


def main() -> int:
    command = Command("gpudsp_scan", SUMMARY)
    setting = command.setting
    command.section("spectra")
    setting("--fft-size", "N", count, "bins (default 512; fewer for a short recording)")
    setting("--average", "N", positive_count, "spectra per row", "8")
    setting("--window", "NAME", str, "such as blackman_harris or none", "hann")
    setting("--history", "SECONDS", positive, "how far the live window looks back", "2")
    command.section("bursts")
    setting("--train", "N", positive_count, "quiet rows from which a bin's noise is learnt", "32")
    setting("--pfa", "P", number, "the fraction of noise cells to be detected", "1e-8")
    setting("--looks", "N", count, "independent spectra per row (default --average)")
    setting("--min-rows", "N", count, "the shortest burst", "2")
    setting("--max-gap", "N", count, "max quiet rows within a burst", "1")
    setting("--relearn-rows", "N", count, "after which a signal is the new floor", "10000")
    setting("--ignore", "LO:HI", _frequency_range, "leave out bursts centred there; repeatable", [])
    setting("--min-snr-db", "DB", number, "leave out weaker bursts")
    command.section("extracts")
    command.flag("--extract", "DIR", Path, "write each burst's samples there, as SigMF")
    setting("--pad", "SECONDS", pad_seconds, "kept before and after a burst", "0.01")
    setting("--extract-rate", "HZ", extract_rate, "or auto, or full for the whole band", "auto")
    return command.run(_find_bursts)


def _frequency_range(text: str) -> tuple[float, float]:
    ends = [hertz(end.strip()) for end in text.split(":")]
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ArgumentTypeError(f'"{text}" must be a range from low to high, such as 433M:434M')
    return ends[0], ends[1]


def _find_bursts(options: Options) -> None:
    results = Results(options)
    if options.extract:
        check_folder(options.extract, options.force)
    source = _open(options, results)
    graph = Flowgraph()
    spectra, detector = _detector_for(source, options)
    samples = source.attach(graph)
    graph.connect(samples, spectra, detector)
    min_snr_db = -math.inf if options.min_snr_db is None else options.min_snr_db
    wanted = BurstFilter(options.ignore, min_snr_db)
    graph.send(detector, "bursts", wanted, "in")
    gaps = Gaps(source.samp_rate)
    source.watch(graph, gaps)
    graph.callbacks.append(gaps.report)
    extraction: contextlib.AbstractContextManager[None] = contextlib.nullcontext()
    if options.extract:
        extraction = Extraction(graph, source, samples, options)
        results.inbox.readers.append(extraction.add)

    bursts = 0

    def count_burst(_: Fields) -> None:
        nonlocal bursts
        bursts += 1

    def status() -> str:
        left_out = f" ({wanted.left_out()} left out)" if wanted.left_out() else ""
        return f"{counted(bursts, 'burst')}{left_out}, {gaps.status()}"

    def lines_of(burst: Fields) -> Iterator[tuple[float, ...]]:
        lower, upper = burst["freq_lower"], burst["freq_upper"]
        when = seconds_into(source, burst), 1e3 * burst["duration"]
        yield *when, (lower + upper) / 2e6, (upper - lower) / 1e3, burst["snr_db"]

    results.inbox.readers.append(count_burst)
    rows = math.ceil(options.history * source.samp_rate / (options.fft_size * options.average))
    findings = Findings(
        detector=wanted,
        port="out",
        columns=COLUMNS,
        lines_of=lines_of,
        status=status,
        maps=spectra,
        live_shape=(rows, options.fft_size),
        summary=lambda: Overview(options.fft_size),
        title=f"Bursts in {source.name}",
        picture_title=lambda: f"{counted(bursts, 'burst')} in {source.name}",
    )
    with extraction:
        results.gather(graph, source, findings)


def _open(options: Options, results: Results) -> Player | Radio:
    if options.input is None:
        fill_in(options, fft_size=FFT_SIZE)
    if options.usrp is not None:
        return Radio(options)
    player = simulated_band(options) if options.simulate else Player.of_input(options)
    results.spare(player.recording.files)
    fill_in(options, fft_size=_fft_size_for(player.length, options))
    needed = (options.train + options.min_rows) * options.fft_size * options.average
    if player.length < needed:
        raise Failure(
            f"{player.name} gives {player.length} samples, and learning the noise takes "
            f"{needed}; lower --fft-size, --average or --train"
        )
    if options.input:
        blind_ms = 1e3 * options.train * options.fft_size * options.average / player.samp_rate
        say(f"with --fft-size {options.fft_size}, the first {blind_ms:.1f} ms are training only")
    return player


def _fft_size_for(length: int, options: Options) -> int:
    size = FFT_SIZE
    while size > MIN_FFT_SIZE and options.train * size * options.average > TRAINING_SHARE * length:
        size //= 2
    return size


def _detector_for(source: Source, options: Options) -> tuple[Block, Block]:
    spectra = gpudsp.power_spectrum(
        options.fft_size,
        options.average,
        options.window,
        source.samp_rate,
        source.center_freq,
        device=options.device,
    )
    detector = gpudsp.burst_detector(
        options.fft_size,
        options.train,
        options.pfa,
        options.looks or 0,
        options.min_rows,
        options.max_gap,
        options.relearn_rows,
        device=options.device,
    )
    spectra.set_expected_rate(source.samp_rate)
    detector.set_expected_rate(source.samp_rate / (options.fft_size * options.average))
    return spectra, detector
