# SPDX-License-Identifier: GPL-3.0-or-later
"""A radar's waveform and timing, and the blocks that turn its signal into maps."""

import math
from functools import cached_property

import numpy as np
from gnuradio import blocks, gpudsp

from ..radio.passive_scene import SPEED_OF_LIGHT
from .command import Failure, Options, require, say
from .flowgraph import Block, Flowgraph, Port, Source
from .radio import Radio
from .recording import Samples, open_recording


def check_design(options: Options) -> None:
    """Refuses what can be refused before a radio is opened."""
    require(options, "samples", "pulses")
    is_chirp = options.bandwidth is not None or options.chirp_samples is not None
    if is_chirp + (options.reference is not None) + (options.slope is not None) != 1:
        raise ValueError(
            "give one waveform: --bandwidth with --chirp-samples, --reference or --slope"
        )
    if is_chirp:
        require(options, "bandwidth", "chirp_samples")
        if options.chirp_samples > options.samples:
            raise ValueError(
                f"--chirp-samples is {options.chirp_samples}; "
                f"it must be at most --samples, {options.samples}"
            )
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


def settle_gaps(options: Options, length: int) -> None:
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
        say("warning: by its length, the recording may lack the gaps; if so, add --gaps-removed")


def _check_whole_period(options: Options) -> None:
    if options.period and options.period % 1:
        raise ValueError(f"--period is {options.period}; it must be whole without --gaps-removed")


class RadarDesign:
    def __init__(self, options: Options, source: Source) -> None:
        self._options, self._source = options, source
        self.cols: int = options.samples
        self.rows: int = options.pulses
        self.period: float = options.period or options.samples
        self.stride = self.cols if options.gaps_removed else int(self.period)  # In the stream.
        self.row_rate = source.samp_rate / self.stride
        self.gains: list[float] = []  # If any, one for each channel.
        # A mixer shows the previous sweep's tail as a beat of `rate - bandwidth` or more. If that
        # could pass for a range, a matched filter takes the mixer's place, and shows none.
        self._is_received_sweep = options.slope is not None and options.usrp is not None
        self._uses_beats = options.slope is not None and not (
            self._is_received_sweep and 2 * options.slope * self.cols > source.samp_rate**2
        )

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
            recording = open_recording(options.reference)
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
        framer = gpudsp.pulse_framer(
            self.cols,
            self.rows,
            stream_rate,
            self.stride,
            options.start,
            channels=self._source.channels,
            device=options.device,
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
            channels=self._source.channels,
            device=options.device,
        )
        maps.set_expected_rate(self.row_rate)
        for n, port in enumerate(self._source.attach(graph)):
            gain = [gpudsp.multiply_const_cc(g, device=options.device) for g in self.gains[n:][:1]]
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
