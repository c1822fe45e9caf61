# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_receive: from a band's samples to one WAV file per transmission."""

from collections import Counter
from pathlib import Path

from .._common import Fields
from ..radio.band_receiver import BANDWIDTHS, band_receiver, usual_bandwidth
from .band import BandJob
from .band_simulation import simulated_stations
from .channel_list import Channel, channels_or_path, read_chirp
from .command import Command, Failure, Options, counted, warn
from .flowgraph import Source
from .job import Lines
from .values import checked, number, positive, positive_hertz

SUMMARY = "Demodulates the channels of a band, and writes each transmission to a WAV file."
COLUMNS = {
    "time_s": ".3f",
    "duration_ms": ".1f",
    "frequency_MHz": ".6f",
    "snr_db": ".1f",
    "file": "s",
}
MODE = checked(str.lower, lambda mode: mode in BANDWIDTHS, "nfm, wfm or am")


def main() -> int:
    command = Command("gpudsp_receive", SUMMARY)
    flag = command.flag
    command.section("channels")
    flag("--channels", "LIST", channels_or_path, "LO:HI:STEP, F1,F2,... or CHIRP's FILE.csv")
    flag("--out", "DIR", Path, "the folder for the WAV files")
    flag("--mode", "MODE", MODE, "nfm, wfm or am, unless the file gives one", "nfm")
    flag("--bandwidth", "HZ", positive_hertz, "default: nfm 12.5k or the step, wfm 200k, am 8k")
    flag("--audio-rate", "HZ", positive_hertz, "default: 16k, and 48k for wfm")
    flag("--squelch", "DB", _squelch, "the carrier-to-noise ratio that opens it, or off", "6")
    flag("--history", "SECONDS", positive, "how far the live window looks back", "5")
    return command.run(_receive)


def _squelch(text: str) -> float | None:
    return None if text.lower() == "off" else number(text)


def _receive(options: Options) -> None:
    if options.channels is None and not options.simulate:
        raise ValueError("give --channels, such as 446M:446.2M:12.5k")
    if options.out is None:
        raise ValueError("give --out, a folder for the WAV files")
    job = BandJob(options)
    if isinstance(options.channels, Path):
        job.spare([options.channels])
        options.channels = read_chirp(options.channels)
    source, samples = job.receive(simulated_stations)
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
    job.graph.connect(samples, receiver)
    job.graph.send(receiver, "active", job.inbox, "in")
    counts = Counter[str]()
    job.inbox.readers.append(lambda call: counts.update(["ended" if "file" in call else "begun"]))

    def lines_of(call: Fields) -> Lines:
        if "file" in call:
            when = source.seconds_until(call), 1e3 * call["duration"]
            yield *when, call["frequency"] / 1e6, call["snr_db"], call["file"]

    def found() -> str:
        calls, on = counted(counts["begun"], "transmission"), counts["begun"] - counts["ended"]
        return calls + f" ({on} on)" * (on > 0) + f" in {counted(len(channels), 'channel')}"

    job.show_spectra(f"Transmissions in {source.name}", lambda: f"{found()} of {source.name}")
    job.listen(receiver, "recorded")
    job.tabulate(COLUMNS, lines_of)
    job.run(lambda: f"{found()}, {job.gaps()}", receiver.device())
    if lost := receiver.dropped():
        raise Failure(f"{options.out} lacks {lost} samples of audio, as the disk was too slow")


def _bandwidth(channel: Channel, options: Options) -> float:
    usual = usual_bandwidth(channel.mode, options.samp_rate)
    return options.bandwidth or (min(usual, channel.spacing) if channel.mode == "nfm" else usual)


def _within_band(listed: list[Channel], source: Source, options: Options) -> list[Channel]:
    """With their modes filled in. Of memories that share a frequency and a mode, the first."""
    unique: dict[tuple[float, str], Channel] = {}
    for channel in listed:
        mode = channel.mode or options.mode
        unique.setdefault((channel.freq, mode), channel._replace(mode=mode))
    if repeats := len(listed) - len(unique):
        warn(f"left out {counted(repeats, 'channel')} whose frequency is listed twice")

    centre, rate = source.center_freq, source.samp_rate
    kept = [c for c in unique.values() if 2 * abs(c.freq - centre) + _bandwidth(c, options) <= rate]
    band = f"the band, {(centre - rate / 2) / 1e6:.6g} to {(centre + rate / 2) / 1e6:.6g} MHz"
    if not kept:
        raise Failure(f"no channel's whole width lies within {band}; frequencies are absolute")
    if outside := len(unique) - len(kept):
        warn(f"left out {counted(outside, 'channel')} outside {band}")
    return kept
