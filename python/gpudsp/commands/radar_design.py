# SPDX-License-Identifier: GPL-3.0-or-later
"""A radar's waveform and timing, and the blocks that turn its signal into maps."""

import math
from functools import cached_property

import numpy as np
from gnuradio import blocks, gpudsp

from .command import Failure, Options, require, say
from .flowgraph import Block, Flowgraph, Source
from .radio import Radio
from .recording import Samples, open_recording

SPEED_OF_LIGHT = 299_792_458.0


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
        self.samples: int = options.samples
        self.pulses: int = options.pulses
        self.period: float = options.period or options.samples
        self.stride = self.samples if options.gaps_removed else int(self.period)  # In the stream.
        # A mixer shows the previous sweep's tail as a beat of `rate - bandwidth` or more. If that
        # could pass for a range, a matched filter takes the mixer's place, and shows none.
        self._is_received_sweep = options.slope is not None and options.usrp is not None
        self._uses_beats = options.slope is not None and not (
            self._is_received_sweep and 2 * options.slope * self.samples > source.samp_rate**2
        )

    def greatest_range(self) -> float:
        """Beyond this, an echo misses the sweep that it is mixed with."""
        if not self._is_received_sweep:
            return math.inf
        return SPEED_OF_LIGHT * (self.samples - 1) / self._source.samp_rate / 2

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
        if (bandwidth := options.slope * self.samples / rate) > rate:
            raise ValueError(f"--slope sweeps {bandwidth:g} Hz; a USRP needs it within the rate")
        return np.asarray(gpudsp.chirp(self.samples, bandwidth, rate))

    def attach(self, graph: Flowgraph, mti: str, range_offset: float) -> tuple[Block, Block]:
        """Adds the chain from the source to the maps. Returns the framer and the maps' block."""
        options, rate = self._options, self._source.samp_rate
        stream_rate = rate * self.stride / self.period
        framer = gpudsp.pulse_framer(
            self.samples,
            self.pulses,
            stream_rate,
            self.stride,
            options.start,
            device=options.device,
        )
        framer.set_expected_rate(rate)
        maps = (gpudsp.range_doppler_fmcw if self._uses_beats else gpudsp.range_doppler_pulse)(
            self.samples,
            self.pulses,
            options.slope if self._uses_beats else self.pulse,
            rate,
            self._source.center_freq,
            self.period,
            options.range_window or ("hamming" if options.slope is None else "hann"),
            options.doppler_window,
            mti,
            range_offset,
            device=options.device,
        )
        maps.set_expected_rate(rate / self.stride)
        graph.connect(self._source.attach(graph), framer)
        if isinstance(self._source, Radio):
            self._source.time_pulses(graph, framer)
        needs_mixer = self._uses_beats and self._is_received_sweep
        graph.connect(self._dechirped(graph, framer) if needs_mixer else framer, maps)
        return framer, maps

    def _dechirped(self, graph: Flowgraph, framer: Block) -> Block:
        """Rows are mixed, not the stream, so that lost samples cannot shift the sweep."""
        mixer = blocks.multiply_conjugate_cc(self.samples)
        graph.connect(blocks.vector_source_c(self.pulse.tolist(), True, self.samples), (mixer, 0))
        graph.connect(framer, (mixer, 1))
        return mixer
