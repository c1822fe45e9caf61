# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_radar: from a radar's samples to targets in metres and metres per second."""

import math
from collections.abc import Iterator

from gnuradio import gpudsp

from ..display.maps import Fields
from .calibration import measure_gains, measure_range_offset
from .command import Failure, Options, counted, say
from .flowgraph import Block, Flowgraph, Source
from .passive_design import PassiveDesign, check_passive
from .player import Player
from .radar_design import RadarDesign, check_design, settle_gaps
from .radar_flags import radar_command, refuse_other_mode
from .radar_simulation import Scene, fill_in_scene
from .radio import Radio
from .results import Findings, Results, seconds_into
from .sources import open_source
from .summaries import PeakHold

# Each field of a message, with its heading and format.
COLUMNS = {
    "range": ("range_m", ".3f"),
    "velocity": ("velocity_m/s", ".3f"),
    "snr_db": ("snr_db", ".1f"),
    "angle_deg": ("angle_deg", ".1f"),
    "id": ("id", "d"),
}


def main() -> int:
    command = radar_command()

    def job(options: Options) -> None:
        refuse_other_mode(command, options)
        _find_targets(options)

    return command.run(job)


def _find_targets(options: Options) -> None:
    if options.passive:
        check_passive(options)
    if options.simulate:
        fill_in_scene(options)
    if not options.passive:
        check_design(options)
    results = Results(options)
    source = open_source(options, results, Scene)
    if source.center_freq <= 0:
        raise ValueError("this input needs --center-freq, which must be above 0")
    design = (_passive_design if options.passive else _active_design)(options, source)

    graph = Flowgraph()
    framer, maps = design.attach(graph)
    antennas = 1 if options.passive else source.channels
    detector, port = _attach_detector(graph, maps, design, antennas, options), "targets"
    if options.track:
        tracker = gpudsp.tracker(max_acceleration=options.max_acceleration)
        graph.send(detector, port, tracker, port)
        detector, port = tracker, "tracks"
    tally = _Tally(framer, design.rows, options.track)
    results.inbox.readers.append(tally.add)
    graph.callbacks.append(tally.update)
    keys = ["range", "velocity", "snr_db"] + ["angle_deg"] * (antennas > 1) + ["id"] * options.track

    def lines_of(found: Fields) -> Iterator[tuple[float, ...]]:
        for line in sorted(zip(*(found[key] for key in keys))):
            yield found["frame"], seconds_into(source, found), *line

    def picture_title() -> str:
        return title + (f", peak hold over {tally.frames} frames" if tally.frames > 1 else "")

    title = f"{port.capitalize()} in {source.name}"
    findings = Findings(
        detector=detector,
        port=port,
        device=maps.device(),
        columns={"frame": "d", "time_s": ".4f"} | dict(map(COLUMNS.__getitem__, keys)),
        lines_of=lines_of,
        status=tally.status,
        maps=maps,
        live_shape=(design.rows, design.cols),
        summary=lambda: PeakHold(design.rows, design.cols),
        title=title,
        picture_title=picture_title,
    )
    results.gather(graph, source, findings)
    if not tally.frames:
        raise Failure(f"{source.name} gave no whole frame")


def _passive_design(options: Options, source: Source) -> PassiveDesign:
    design = PassiveDesign(options, source)
    if isinstance(source, Player):
        source.tags_rate = True
        _check_recording(source, design.frame_samples, "; lower --cpi")
    return design


def _active_design(options: Options, source: Source) -> RadarDesign:
    if isinstance(source, Player):
        settle_gaps(options, source.recording.length)
    design = RadarDesign(options, source)
    if isinstance(source, Player):
        if options.gaps_removed:
            del source.changes[1:]  # Times cannot tell where a pulse begins.
        needed = options.start + (design.rows - 1) * design.stride + design.cols
        would_fit = source.length >= options.start + design.rows * design.cols
        hint = "; if it holds only --samples of each period, add --gaps-removed" * would_fit
        _check_recording(source, needed, hint)
    elif isinstance(source, Radio) and options.transmit:
        pulse = design.pulse
        if len(pulse) > design.stride or not pulse.any():
            raise ValueError(
                f"the pulse must fit the period, {design.stride}, and not be all zeros"
            )
        source.transmit(pulse, design.stride)
    elif isinstance(source, Radio):
        say("only receiving; --transmit sends the waveform")
    if source.channels > 1:
        design.gains = measure_gains(design, source.channels)
    if options.calibrate:
        options.range_offset = measure_range_offset(design)
        print(f"range_offset: {options.range_offset:.4f}")
    return design


def _check_recording(player: Player, needed: int, hint: str) -> None:
    if any(change.center_freq != player.center_freq for change in player.changes):
        say("warning: the recording is retuned; velocities are scaled for its first frequency")
    doubts = [change.doubt for change in player.changes[1:] if change.sample < player.length]
    if (doubt := round(max(doubts, default=0) * player.samp_rate)) > 1:
        say(
            f"warning: core:datetime places a later capture only to {doubt} samples, so ranges "
            "may shift there; core:global_index would be exact"
        )
    if player.length < needed:
        raise Failure(f"{player.name} gives {player.length} samples; a frame takes {needed}{hint}")


def _attach_detector(
    graph: Flowgraph,
    maps: Block,
    design: RadarDesign | PassiveDesign,
    antennas: int,
    options: Options,
) -> Block:
    cfar = gpudsp.cfar_2d(
        design.rows,
        design.cols,
        options.train,
        options.guard,
        options.window,
        options.method,
        options.pfa,
        options.factor,
        options.rank,
        edge=options.edge,
        channels=antennas,
        device=options.device,
    )
    cfar.set_expected_rate(design.row_rate)
    exclude = [*options.exclude, *design.exclusions()]
    if speed := options.min_speed:
        exclude.append((-speed, speed, -math.inf, math.inf))
    extractor = gpudsp.target_extractor(options.min_snr_db, exclude, spacing=options.spacing or 0.5)
    for port in range(1 + (antennas > 1)):  # The second has each antenna's values.
        graph.connect((maps, port), (cfar, port))
    graph.send(cfar, "detections", extractor, "detections")
    return extractor


class _Tally:
    def __init__(self, framer: Block, pulses: int, counts_tracks: bool) -> None:
        self._framer, self._pulses = framer, pulses
        self._noun = "track" if counts_tracks else "target"
        self._ids: set[int] = set()
        self.frames = self._targets = self._lost = 0

    def add(self, targets: Fields) -> None:
        self.frames += self._pulses > 1
        if "id" in targets:
            before, self._ids = self._ids, set(targets["id"])
            self._targets += len(self._ids - before)
        else:
            self._targets += len(targets["snr_db"])

    def update(self) -> None:
        if self._pulses == 1:  # Then a frame without targets has no message.
            self.frames = self._framer.nitems_written(0)
        if (lost := self._framer.lost_frames()) > self._lost:
            say(f"warning: missing samples cost {counted(lost - self._lost, 'frame')}")
            self._lost = lost

    def status(self) -> str:
        found = f"{counted(self._targets, self._noun)} in {counted(self.frames, 'frame')}"
        return f"{found}, {counted(self._lost, 'frame')} lost"
