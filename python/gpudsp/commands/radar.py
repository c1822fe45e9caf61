# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_radar: from a radar's samples to targets in metres and metres per second."""

import math
from collections.abc import Iterator

from gnuradio import gpudsp

from ..display.maps import Fields
from .calibration import measure_range_offset
from .command import Failure, Options, counted, say
from .flowgraph import Block, Flowgraph, Source
from .player import Player
from .radar_design import RadarDesign, check_design, settle_gaps
from .radar_flags import radar_command
from .radar_simulation import Scene, fill_in_scene
from .radio import Radio
from .results import Findings, Results, seconds_into
from .summaries import PeakHold

COLUMNS = {"frame": "d", "time_s": ".4f", "range_m": ".3f", "velocity_m/s": ".3f", "snr_db": ".1f"}


def main() -> int:
    return radar_command().run(_find_targets)


def _find_targets(options: Options) -> None:
    if options.simulate:
        fill_in_scene(options)
    check_design(options)
    results = Results(options)
    source, design = _open(options, results)
    if options.calibrate:
        options.range_offset = measure_range_offset(design)
        print(f"range_offset: {options.range_offset:.4f}")

    graph = Flowgraph()
    framer, maps = design.attach(graph, options.mti, options.range_offset)
    farthest = design.greatest_range() - options.range_offset
    extractor = _attach_detector(graph, maps, options, source.samp_rate / design.stride, farthest)
    tally = _Tally(framer, design.pulses)
    results.inbox.readers.append(tally.add)
    graph.callbacks.append(tally.update)

    def lines_of(targets: Fields) -> Iterator[tuple[float, ...]]:
        for target in sorted(zip(targets["range"], targets["velocity"], targets["snr_db"])):
            yield targets["frame"], seconds_into(source, targets), *target

    def picture_title() -> str:
        return title + (f", peak hold over {tally.frames} frames" if tally.frames > 1 else "")

    title = f"Targets in {source.name}"
    findings = Findings(
        detector=extractor,
        port="targets",
        device=maps.device(),
        columns=COLUMNS,
        lines_of=lines_of,
        status=tally.status,
        maps=maps,
        live_shape=(design.pulses, design.samples),
        summary=lambda: PeakHold(design.pulses, design.samples),
        title=title,
        picture_title=picture_title,
    )
    results.gather(graph, source, findings)
    if not tally.frames:
        raise Failure(f"{source.name} gave no whole frame")


def _open(options: Options, results: Results) -> tuple[Source, RadarDesign]:
    if options.simulate:
        scene = Scene(options)
        return scene, RadarDesign(options, scene)
    if options.input:
        player = Player.of_input(options)
        results.spare(player.recording.files)
        settle_gaps(options, player.recording.length)
        design = RadarDesign(options, player)
        _check_recording(player, design, options)
        return player, design
    radio = Radio(options)
    design = RadarDesign(options, radio)
    if options.transmit:
        pulse = design.pulse
        if len(pulse) > design.stride or not pulse.any():
            raise ValueError(
                f"the pulse must fit the period, {design.stride}, and not be all zeros"
            )
        radio.transmit(pulse, design.stride)
    else:
        say("only receiving; --transmit sends the waveform")
    return radio, design


def _check_recording(player: Player, design: RadarDesign, options: Options) -> None:
    if not player.center_freq:
        raise ValueError("this input needs --center-freq")
    if any(change.center_freq != player.center_freq for change in player.changes):
        say("warning: the recording is retuned; velocities are scaled for its first frequency")
    if options.gaps_removed:
        del player.changes[1:]  # Times cannot tell where a pulse begins.
    doubts = [change.doubt for change in player.changes[1:] if change.sample < player.length]
    if (doubt := round(max(doubts, default=0) * player.samp_rate)) > 1:
        say(
            f"warning: core:datetime places a later capture only to {doubt} samples, so ranges "
            "may shift there; core:global_index would be exact"
        )
    needed = options.start + (design.pulses - 1) * design.stride + design.samples
    if player.length < needed:
        would_fit = player.length >= options.start + design.pulses * design.samples
        hint = "; if it holds only --samples of each period, add --gaps-removed" * would_fit
        raise Failure(f"{player.name} gives {player.length} samples; a frame takes {needed}{hint}")


def _attach_detector(
    graph: Flowgraph, maps: Block, options: Options, row_rate: float, farthest: float
) -> Block:
    cfar = gpudsp.cfar_2d(
        options.pulses,
        options.samples,
        options.train,
        options.guard,
        options.window,
        options.method,
        options.pfa,
        options.factor,
        options.rank,
        edge=options.edge,
        device=options.device,
    )
    cfar.set_expected_rate(row_rate)
    exclude = [*options.exclude, (-math.inf, math.inf, farthest, math.inf)]
    if speed := options.min_speed:
        exclude.append((-speed, speed, -math.inf, math.inf))
    extractor = gpudsp.target_extractor(options.min_snr_db, exclude)
    graph.connect(maps, cfar)
    graph.send(cfar, "detections", extractor, "detections")
    return extractor


class _Tally:
    def __init__(self, framer: Block, pulses: int) -> None:
        self._framer, self._pulses = framer, pulses
        self.frames = self._targets = self._lost = 0

    def add(self, targets: Fields) -> None:
        self.frames += self._pulses > 1
        self._targets += len(targets["snr_db"])

    def update(self) -> None:
        if self._pulses == 1:  # Then a frame without targets has no message.
            self.frames = self._framer.nitems_written(0)
        if (lost := self._framer.lost_frames()) > self._lost:
            say(f"warning: missing samples cost {counted(lost - self._lost, 'frame')}")
            self._lost = lost

    def status(self) -> str:
        found = f"{counted(self._targets, 'target')} in {counted(self.frames, 'frame')}"
        return f"{found}, {counted(self._lost, 'frame')} lost"
