# SPDX-License-Identifier: GPL-3.0-or-later
"""A radar's waveform and timing, and the blocks that turn its signal into maps."""

import math
from functools import cached_property

import numpy as np
from gnuradio import blocks, gpudsp

from .._common import SPEED_OF_LIGHT, Block, Samples
from ..display.frames import FrameGrabber
from ..display.maps import decibels
from ..display.row_sink import RowSink
from .command import Failure, Options, fill_in, require, say, warn
from .flowgraph import Flowgraph, Port, Source
from .player import Player
from .radio import Radio
from .recording import open_recording

MIN_SNR_DB = 15  # For --calibrate, over the median cell. Noise alone reaches about 11 dB in a row.


def check_design(options: Options) -> None:
    """Refuses what can be refused before a radio is opened. A simulation has defaults."""
    if options.simulate:
        if options.channel is not None and len(options.channel) != 1:
            raise ValueError("--simulate has one antenna; angles need a recording or --usrp")
        if options.reference:
            raise ValueError("--simulate sends a chirp, so it takes no --reference")
        fill_in(options, samp_rate=10e6, center_freq=5.8e9, samples=512, pulses=128)
        if options.slope is None:
            fill_in(options, bandwidth=0.8 * options.samp_rate, period=4 * options.samples)
            fill_in(options, chirp_samples=max(1, options.samples // 8))
    require(options, "samples", "pulses")
    is_chirp = options.bandwidth is not None or options.chirp_samples is not None
    if is_chirp + (options.reference is not None) + (options.slope is not None) != 1:
        raise ValueError(
            "give one waveform: --bandwidth with --chirp-samples, --reference or --slope"
        )
    if is_chirp:
        require(options, "bandwidth", "chirp_samples")
        if options.chirp_samples > options.samples:
            rule = f"be at most --samples, {options.samples}"
            raise ValueError(f"--chirp-samples is {options.chirp_samples}; it must {rule}")
    if options.slope is not None and options.slope <= 0:
        raise ValueError(f"--slope is {options.slope:g}; it must be positive")
    if options.gaps_removed and (options.input is None or options.period is None):
        raise ValueError("--gaps-removed is for a recording, and needs --period")
    if options.period and options.period < options.samples:
        raise ValueError(f"--period is {options.period:g}; it counts samples, from --samples up")
    if options.input is None:
        _check_whole_period(options)
    window_rows = 2 * (options.train[0] + options.guard[0]) + 1
    if options.edge[0] == "wrap" and window_rows > options.pulses:
        raise ValueError(
            f"--pulses is {options.pulses}, and the detector's window spans {window_rows}; "
            "lower --train and --guard, or give --edge shrink"
        )
    if options.transmit and options.usrp is None:
        raise ValueError("--transmit needs --usrp")


def _settle_gaps(options: Options, length: int) -> None:
    """Tells from a recording's length whether it holds only --samples of each period."""
    if options.gaps_removed or options.period in (None, options.samples):
        return
    length -= options.start
    is_whole_periods = length % options.period in (0, options.samples)
    is_whole_frames = length > 0 and length % (options.samples * options.pulses) == 0
    seems_gapless = is_whole_frames and not is_whole_periods
    one_frame = (options.pulses - 1) * options.period + options.samples
    if seems_gapless and (length < one_frame or options.period % 1):
        say("assuming --gaps-removed: the recording can hold only --samples of each period")
        options.gaps_removed = True
        return
    _check_whole_period(options)
    if seems_gapless:
        warn("by its length, the recording may lack the gaps; if so, add --gaps-removed")


def _check_whole_period(options: Options) -> None:
    if options.period and options.period % 1:
        raise ValueError(f"--period is {options.period}; it must be whole without --gaps-removed")


def check_recording(player: Player, needed: int, hint: str) -> None:
    if any(change.center_freq != player.center_freq for change in player.changes):
        warn("the recording is retuned; velocities are scaled for its first frequency")
    doubts = [change.doubt for change in player.changes[1:] if change.sample < player.length]
    if (doubt := round(max(doubts, default=0) * player.samp_rate)) > 1:
        warn(
            f"core:datetime places a later capture only to {doubt} samples, so ranges "
            "may shift there; core:global_index would be exact"
        )
    if player.length < needed:
        raise Failure(f"{player.name} gives {player.length} samples; a frame takes {needed}{hint}")


class RadarDesign:
    """Also starts the transmitter, and calibrates in runs of its own."""

    def __init__(self, options: Options, source: Source) -> None:
        self._options, self._source, self.antennas = options, source, source.channels
        if isinstance(source, Player):
            _settle_gaps(options, source.recording.length)
        self.cols: int = options.samples
        self.rows: int = options.pulses
        self.period: float = options.period or options.samples
        self.stride = self.cols if options.gaps_removed else int(self.period)  # In the stream.
        self.row_rate = source.samp_rate / self.stride
        self._gains: list[float] = []  # If any, one for each channel.
        # A mixer shows the previous sweep's tail as a beat of `rate - bandwidth` or more. If that
        # could pass for a range, a matched filter takes the mixer's place, and shows none.
        self._is_received_sweep = options.slope is not None and options.usrp is not None
        self._uses_beats = options.slope is not None and not (
            self._is_received_sweep and 2 * options.slope * self.cols > source.samp_rate**2
        )
        if isinstance(source, Player):
            self._check_length(source)
        elif isinstance(source, Radio) and not options.transmit:
            say("only receiving; --transmit sends the waveform")
        elif isinstance(source, Radio):
            if len(self.pulse) > self.stride or not self.pulse.any():
                rule = f"fit the period, {self.stride}, and not be all zeros"
                raise ValueError(f"the pulse must {rule}")
            source.transmit(self.pulse, self.stride)
        if self.antennas > 1:
            self._equalise_noise()
        if options.calibrate:
            options.range_offset = self._strongest_still_range()
            print(f"range_offset: {options.range_offset:.4f}")

    def exclusions(self) -> list[tuple[float, float, float, float]]:
        """The ranges at which an echo misses the sweep that it is mixed with."""
        farthest = SPEED_OF_LIGHT * (self.cols - 1) / self._source.samp_rate / 2
        beyond = -math.inf, math.inf, farthest - self._options.range_offset, math.inf
        return [beyond] if self._is_received_sweep else []

    @cached_property
    def pulse(self) -> Samples:
        """What is sent."""
        options, rate = self._options, self._source.samp_rate
        if options.reference:
            recording = open_recording(options.reference, {})
            if recording.length > self.period:
                raise Failure(f"{options.reference} has {recording.length} samples, over a period")
            return recording.read(0, recording.length)
        if options.slope is None:
            return np.asarray(gpudsp.chirp(options.chirp_samples, options.bandwidth, rate))
        if (bandwidth := options.slope * self.cols / rate) > rate:
            raise ValueError(f"--slope sweeps {bandwidth:g} Hz; a USRP needs it within the rate")
        return np.asarray(gpudsp.chirp(self.cols, bandwidth, rate))

    def attach(self, graph: Flowgraph, is_calibration: bool = False) -> tuple[Block, Block]:
        """Adds the chain from the source to the maps. Returns the framer and the maps' block."""
        options, rate = self._options, self._source.samp_rate
        stream_rate = rate * self.stride / self.period
        shared = {"channels": self.antennas, "device": options.device}
        framer = gpudsp.pulse_framer(
            self.cols, self.rows, stream_rate, self.stride, options.start, **shared
        )
        framer.set_expected_rate(rate)
        maps = (gpudsp.range_doppler_fmcw if self._uses_beats else gpudsp.range_doppler_pulse)(
            self.cols,
            self.rows,
            options.slope if self._uses_beats else self.pulse,
            rate,
            self._source.center_freq,
            self.period,
            options.range_window or ("hamming" if options.slope is None else "hann"),
            options.doppler_window,
            "none" if is_calibration else options.mti,
            0 if is_calibration else options.range_offset,
            **shared,
        )
        maps.set_expected_rate(self.row_rate)
        for n, port in enumerate(self._source.attach(graph)):
            gain = [gpudsp.multiply_const_cc(g, device=options.device) for g in self._gains[n:][:1]]
            graph.connect(port, *gain, (framer, n))
            graph.connect(self._mixed(graph, (framer, n)), (maps, n))
        if isinstance(self._source, Radio):
            self._source.time_pulses(graph, framer)
        return framer, maps

    def _mixed(self, graph: Flowgraph, rows: Port) -> Port:
        """Dechirps, if needed. Rows are mixed so that lost samples cannot shift the sweep."""
        if not (self._uses_beats and self._is_received_sweep):
            return rows
        mixer = blocks.multiply_conjugate_cc(self.cols)
        graph.connect(blocks.vector_source_c(self.pulse.tolist(), True, self.cols), (mixer, 0))
        graph.connect(rows, (mixer, 1))
        return mixer, 0

    def _check_length(self, player: Player) -> None:
        if self._options.gaps_removed:
            del player.changes[1:]  # Times cannot tell where a pulse begins.
        start = self._options.start
        would_fit = player.length >= start + self.rows * self.cols
        hint = "; if it holds only --samples of each period, add --gaps-removed" * would_fit
        check_recording(player, start + (self.rows - 1) * self.stride + self.cols, hint)

    def _equalise_noise(self) -> None:
        """Sets the gains that make the channels' noise equal, as pfa needs."""
        width = self.antennas * self.cols
        rows = min(self.rows, -(-(2**18) // width))  # The fastest rows hold the least clutter.
        graph, sink = Flowgraph(), blocks.vector_sink_c(width)
        maps = self.attach(graph, is_calibration=True)[1]
        graph.connect(maps, blocks.null_sink(4 * self.cols))
        graph.connect((maps, 1), blocks.head(8 * width, rows), sink)
        graph.run(until=lambda: sink.nitems_read(0) == rows)
        if len(values := np.abs(sink.data())) < rows * width:
            raise Failure("got no whole frame to measure the channels' noise in")
        noise = np.median(values.reshape(rows, self.antennas, -1), axis=(0, 2))
        if noise.min() < noise.max() / 1000:
            silent = f"antenna {noise.argmin() + 1} of {self.antennas}"
            raise Failure(f"{silent} is silent; change --channel")
        if noise.max() > 1.06 * noise.min():  # Half a decibel.
            self._gains = list(np.median(noise) / noise)

    def _strongest_still_range(self) -> float:
        """In the first frame."""
        graph, grabber = Flowgraph(), FrameGrabber(self.rows, self.cols)
        graph.connect(self.attach(graph, is_calibration=True)[1], RowSink(self.cols, grabber))
        graph.run(until=lambda: grabber.ready)
        if not (frame := grabber.ready):
            cause = "was stopped" if graph.is_stopping else "got no whole frame"
            raise Failure(f"--calibrate {cause}")
        levels = decibels(frame.power)
        still = levels[len(levels) // 2]
        col = int(np.argmax(still))
        if still[col] < np.median(levels) + MIN_SNR_DB:
            raise Failure(f"--calibrate found no stationary return {MIN_SNR_DB} dB above the noise")
        if not 0 < col < len(still) - 1:
            return frame.col_axis.at(col)
        before, peak, after = map(float, still[col - 1 : col + 2])
        return frame.col_axis.at(col + (before - after) / (2 * (before - 2 * peak + after)))
