# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_receive: from a band's samples to one WAV file per transmission."""

from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..display.maps import Fields
from ..radio.band_receiver import BANDWIDTHS, band_receiver, usual_bandwidth
from .channel_list import Channel, channels_or_path, read_chirp
from .command import Command, Failure, Options, counted, say
from .flowgraph import Flowgraph
from .gaps import Gaps
from .player import Player
from .radio import Radio
from .receive_simulation import simulated_stations
from .results import Findings, Results, seconds_into
from .scan_display import attach_spectra
from .sources import open_source
from .summaries import Overview
from .values import number, positive, positive_hertz

SUMMARY = "Demodulates the channels of a band, and writes each transmission to a WAV file."
COLUMNS = {
    "time_s": ".3f",
    "duration_ms": ".1f",
    "frequency_MHz": ".6f",
    "snr_db": ".1f",
    "file": "s",
}


def main() -> int:
    command = Command("gpudsp_receive", SUMMARY)
    setting = command.setting
    command.section("channels")
    setting("--channels", "LIST", channels_or_path, "LO:HI:STEP, F1,F2,... or CHIRP's FILE.csv")
    setting("--out", "DIR", Path, "the folder for the WAV files")
    setting("--mode", "MODE", _mode, "nfm, wfm or am, unless the file gives one", "nfm")
    setting("--bandwidth", "HZ", positive_hertz, "default: nfm 12.5k or the step, wfm 200k, am 8k")
    setting("--audio-rate", "HZ", positive_hertz, "default: 16k, and 48k for wfm")
    setting("--squelch", "DB", _squelch, "the carrier-to-noise ratio that opens it, or off", "6")
    setting("--history", "SECONDS", positive, "how far the live window looks back", "5")
    return command.run(_receive)


def _mode(text: str) -> str:
    if text.lower() not in BANDWIDTHS:
        raise ArgumentTypeError(f'"{text}" must be nfm, wfm or am')
    return text.lower()


def _squelch(text: str) -> float | None:
    return None if text.lower() == "off" else number(text)


def _receive(options: Options) -> None:
    if options.out is None or (options.channels is None and not options.simulate):
        raise ValueError("give --channels and --out")
    results = Results(options)
    if isinstance(options.channels, Path):
        results.spare([options.channels])
        options.channels = read_chirp(options.channels)
    source = open_source(options, results, simulated_stations)
    channels = _within_band(options.channels, source, options)
    receiver = band_receiver(
        source.samp_rate,
        source.center_freq,
        [channel.freq for channel in channels],
        options.out,
        [channel.mode for channel in channels],
        [_bandwidth(channel, options) for channel in channels],
        options.audio_rate or 0,
        options.squelch,
        [channel.name for channel in channels],
        device=options.device,
    )
    graph, gaps, counts = Flowgraph(), Gaps(source.samp_rate), Counter[bool]()
    (samples,) = source.attach(graph)
    graph.connect(samples, receiver)
    graph.send(receiver, "active", results.inbox, "in")
    source.watch(graph, gaps)
    results.inbox.readers.append(lambda call: counts.update(["file" in call]))

    def lines_of(call: Fields) -> Iterator[tuple[float | str, ...]]:
        if "file" in call:
            when = seconds_into(source, call), 1e3 * call["duration"]
            yield *when, call["frequency"] / 1e6, call["snr_db"], call["file"]

    def found() -> str:
        on = f" ({counts[False] - counts[True]} on)" * (counts[False] > counts[True])
        return (
            f"{counted(counts[False], 'transmission')}{on} in {counted(len(channels), 'channel')}"
        )

    maps, shape = attach_spectra(graph, source, samples, options)
    findings = Findings(
        detector=receiver,
        port="recorded",
        device=receiver.device(),
        columns=COLUMNS,
        lines_of=lines_of,
        status=lambda: f"{found()}, {gaps.status()}",
        maps=maps,
        live_shape=shape,
        summary=lambda: Overview(shape[1]),
        title=f"Transmissions in {source.name}",
        picture_title=lambda: f"{found()} of {source.name}",
    )
    results.gather(graph, source, findings)
    if lost := receiver.dropped():
        raise Failure(f"{options.out} lacks {lost} samples of audio, as the disk was too slow")


def _bandwidth(channel: Channel, options: Options) -> float:
    usual = usual_bandwidth(channel.mode, options.samp_rate)
    return options.bandwidth or (min(usual, channel.spacing) if channel.mode == "nfm" else usual)


def _within_band(listed: list[Channel], source: Player | Radio, options: Options) -> list[Channel]:
    """With their modes filled in. Of memories that share a frequency and a mode, the first."""
    unique: dict[tuple[float, str], Channel] = {}
    for channel in listed:
        mode = channel.mode or options.mode
        unique.setdefault((channel.freq, mode), channel._replace(mode=mode))
    if repeats := len(listed) - len(unique):
        say(f"warning: left out {counted(repeats, 'channel')} whose frequency is listed twice")

    centre, rate = source.center_freq, source.samp_rate
    kept = [c for c in unique.values() if 2 * abs(c.freq - centre) + _bandwidth(c, options) <= rate]
    band = f"the band, {(centre - rate / 2) / 1e6:.6g} to {(centre + rate / 2) / 1e6:.6g} MHz"
    if not kept:
        raise Failure(f"no channel lies within {band}; frequencies are absolute, as --freq is")
    if outside := len(unique) - len(kept):
        say(f"warning: left out {counted(outside, 'channel')} outside {band}")
    return kept
