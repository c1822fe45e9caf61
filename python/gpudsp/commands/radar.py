# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_radar: from a radar's samples to targets in metres and metres per second."""

import math
from pathlib import Path

from gnuradio import gpudsp

from .._common import Block, Fields
from ..display.frames import PeakHold
from .command import Command, Failure, Options, counted, given
from .job import Job, Lines
from .passive_design import PassiveDesign, check_passive
from .radar_design import RadarDesign, check_design
from .radar_simulation import Scene
from .values import count, hertz, number, pair, positive, positive_count, positive_hertz, several

SUMMARY = (
    "Finds the targets in a pulse, FMCW or passive radar's signal, and prints their range and "
    "velocity. Velocity is positive when receding."
)
ACTIVE_FLAGS = (
    "samples pulses period gaps-removed start bandwidth chirp-samples reference slope range-window "
    "mti range-offset calibrate spacing transmit tx-gain tx-antenna"
)
PASSIVE_FLAGS = "reference-channel cpi max-range max-doppler clutter-range"
# Each field of a message, with its heading and format.
COLUMNS = {
    "range": ("range_m", ".3f"),
    "velocity": ("velocity_m/s", ".3f"),
    "snr_db": ("snr_db", ".1f"),
    "angle_deg": ("angle_deg", ".1f"),
    "id": ("id", "d"),
}


def main() -> int:
    command = Command("gpudsp_radar", SUMMARY, has_antennas=True)
    flag, switch = command.flag, command.switch

    command.section("frames")
    flag("--samples", "N", positive_count, "samples per pulse or sweep")
    flag("--pulses", "N", positive_count, "pulses or sweeps in a frame")
    flag("--period", "N", positive, "samples from one to the next (default --samples)")
    switch("--gaps-removed", "the recording holds only --samples of each period")
    flag("--start", "N", count, "the sample at which the first begins", "0")

    command.section("waveform: a pulsed chirp, any other pulse, or FMCW")
    flag("--bandwidth", "HZ", positive_hertz, "of the chirp")
    flag("--chirp-samples", "N", positive_count, "its length")
    flag("--reference", "FILE", Path, "a recording of the pulse as sent")
    flag("--slope", "HZ/S", hertz, "of the FMCW sweep: 60 MHz/us is 60T")

    command.section("passive radar, in place of frames and a waveform")
    switch("--passive", "find a broadcast's echoes in --channel (default 1)")
    flag("--reference-channel", "N", count, "the one that faces the transmitter (default 0)")
    flag("--cpi", "SECONDS", positive, "the length of a frame (default 0.5)")
    flag("--max-range", "M", positive, "the longest extra path (default 60000)")
    flag("--max-doppler", "HZ", positive_hertz, "the greatest shift (default 200)")
    flag("--clutter-range", "M", positive, "how far to cancel (default: up to 2031 samples)")

    command.section("angles and tracks")
    flag("--spacing", "X", positive, "wavelengths between the antennas (default 0.5)")
    switch("--track", "show confirmed tracks in place of targets")
    flag("--max-acceleration", "M/S2", positive, "the most that a track follows", "20")

    command.section("map")
    flag("--range-window", "NAME", str, "(default hamming; for FMCW, hann)")
    flag("--doppler-window", "NAME", str, "such as blackman or none", "hann")
    flag("--mti", "NAME", str, "none, mean, two_pulse or three_pulse", "none")
    flag("--range-offset", "M", number, "metres to subtract from every range", "0")
    switch("--calibrate", "put zero range at the strongest stationary return")

    command.section("detector (R is along velocity, C along range)")
    flag("--train", "R,C", pair(count), "training cells on each side", "8,16")
    flag("--guard", "R,C", pair(count), "guard cells on each side", "3,4")
    flag("--window", "NAME", str, "box or cross", "box")
    flag("--method", "NAME", str, "median, ca, go, so or os", "median")
    flag("--edge", "R,C", pair(str), "shrink, wrap or clamp", "wrap,shrink")
    flag("--pfa", "P", number, "the fraction of noise cells to be detected", "1e-6")
    flag("--factor", "X", number, "a threshold over the noise, in place of --pfa", "0")
    flag("--rank", "N", count, "for os; 0 is three quarters of the cells", "0")
    flag("--min-snr-db", "DB", number, "leave out weaker targets", "0")
    flag("--min-speed", "M/S", positive, "leave out slower targets")
    flag("--exclude", "V1,V2,R1,R2", several(number, 4), "leave out this area; repeatable", [])

    command.section("transmitter of --usrp")
    switch("--transmit", "send the waveform; you may need a licence")
    flag("--tx-gain", "DB", number, "the transmit gain", "0")
    flag("--tx-antenna", "NAME", str, "the transmit port, such as TX/RX")

    command.section("scene of --simulate")
    flag("--target", "M,M/S,DB", several(number, 3), "range, velocity and SNR; repeatable", [])
    return command.run(lambda options: _find_targets(command, options))


def _check_mode(command: Command, options: Options) -> None:
    for flag in (ACTIVE_FLAGS if options.passive else PASSIVE_FLAGS).split():
        name = flag.replace("-", "_")
        default = command.get_default(name)
        if getattr(options, name) != (0 if default == "0" else default):
            rule = "is not for" if options.passive else "needs"
            raise ValueError(f"--{flag} {rule} --passive")


def _find_targets(command: Command, options: Options) -> None:
    _check_mode(command, options)
    (check_passive if options.passive else check_design)(options)
    job = Job(options)
    source = job.open(Scene)
    if source.center_freq <= 0:
        raise ValueError("this input needs --center-freq, which must be above 0")
    design = PassiveDesign(options, source) if options.passive else RadarDesign(options, source)
    framer, maps = design.attach(job.graph)
    detector, port = _attach_detector(job, maps, design)
    tally = _Tally(framer, design.rows, "track" if options.track else "target")
    job.inbox.readers.append(tally.add)
    job.graph.warn_of(framer.lost_frames, "frame", "missing samples cost {}")
    keys = ["range", "velocity", "snr_db"]
    keys += ["angle_deg"] * (design.antennas > 1) + ["id"] * options.track

    def lines_of(found: Fields) -> Lines:
        for line in sorted(zip(*(found[key] for key in keys))):
            yield found["frame"], source.seconds_until(found), *line

    def picture_title() -> str:
        return title + (f", peak hold over {tally.frames()} frames" if tally.frames() > 1 else "")

    title = f"{port.capitalize()} in {source.name}"
    if options.plot:
        job.plot(maps, design.cols, PeakHold(design.rows, design.cols), picture_title)
    if options.gui:
        job.show(maps, (design.rows, design.cols), title)
    job.listen(detector, port)
    job.tabulate({"frame": "d", "time_s": ".4f"} | dict(COLUMNS[key] for key in keys), lines_of)
    job.run(tally.status, maps.device())
    if not tally.frames():
        raise Failure(f"{source.name} gave no whole frame")


def _attach_detector(
    job: Job, maps: Block, design: RadarDesign | PassiveDesign
) -> tuple[Block, str]:
    """Returns the last block, and its port."""
    options, graph = job.options, job.graph
    rule = given(options, "train guard window method pfa factor rank edge device")
    cfar = gpudsp.cfar_2d(design.rows, design.cols, channels=design.antennas, **rule)
    cfar.set_expected_rate(design.row_rate)
    exclude = [*options.exclude, *design.exclusions()]
    if speed := options.min_speed:
        exclude.append((-speed, speed, -math.inf, math.inf))
    extractor = gpudsp.target_extractor(exclude=exclude, **given(options, "min_snr_db spacing"))
    for port in range(1 + (design.antennas > 1)):  # The second has each antenna's values.
        graph.connect((maps, port), (cfar, port))
    graph.send(cfar, "detections", extractor, "detections")
    if not options.track:
        return extractor, "targets"
    tracker = gpudsp.tracker(max_acceleration=options.max_acceleration)
    graph.send(extractor, "targets", tracker, "targets")
    return tracker, "tracks"


class _Tally:
    def __init__(self, framer: Block, pulses: int, noun: str) -> None:
        self._framer, self._pulses, self._noun = framer, pulses, noun
        self._ids: set[int] = set()
        self._messages = self._targets = 0

    def add(self, targets: Fields) -> None:
        self._messages += 1
        before, self._ids = self._ids, set(targets.get("id", ()))
        self._targets += len(self._ids - before if "id" in targets else targets["snr_db"])

    def frames(self) -> int:
        """A frame of one pulse has no message unless it has targets."""
        return self._messages if self._pulses > 1 else int(self._framer.nitems_written(0))

    def status(self) -> str:
        found = f"{counted(self._targets, self._noun)} in {counted(self.frames(), 'frame')}"
        return f"{found}, {counted(self._framer.lost_frames(), 'frame')} lost"
