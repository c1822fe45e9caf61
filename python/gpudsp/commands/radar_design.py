# SPDX-License-Identifier: GPL-3.0-or-later
"""A radar's waveform and timing, and the blocks that turn its signal into maps."""

import numpy as np
from gnuradio import blocks, gpudsp

from .command import Failure, Options, require
from .flowgraph import Block, Flowgraph, Source
from .player import open_recording
from .recording import Samples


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
    if options.gaps_removed and (options.input is None or options.period is None):
        raise ValueError("--gaps-removed is for a recording, and needs --period")
    if options.period and options.period % 1 and not options.gaps_removed:
        raise ValueError(f"--period is {options.period}; it must be whole without --gaps-removed")
    if options.period and options.period < options.samples:
        raise ValueError(f"--period is {options.period:g}; it counts samples, from --samples up")
    if options.transmit and options.usrp is None:
        raise ValueError("--transmit needs --usrp")


class RadarDesign:
    def __init__(self, options: Options, source: Source) -> None:
        self._options, self._source = options, source
        self.samples: int = options.samples
        self.pulses: int = options.pulses
        self.period: float = options.period or options.samples
        self.stride = self.samples if options.gaps_removed else int(self.period)  # In the stream.

    def pulse(self) -> Samples:
        """What is sent."""
        options, rate = self._options, self._source.samp_rate
        if options.reference:
            recording = open_recording(options.reference)
            if len(recording) > self.period:
                raise Failure(f"{options.reference} has {len(recording)} samples, over a period")
            return recording.read(0, len(recording))
        if options.slope is None:
            return np.asarray(gpudsp.chirp(options.chirp_samples, options.bandwidth, rate))
        if (bandwidth := abs(options.slope) * self.samples / rate) > rate:
            raise ValueError(f"--slope sweeps {bandwidth:g} Hz; a USRP needs it within the rate")
        sweep = np.asarray(gpudsp.chirp(self.samples, bandwidth, rate))
        return sweep if options.slope > 0 else sweep.conj()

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
        is_fmcw = options.slope is not None
        maps = (gpudsp.range_doppler_fmcw if is_fmcw else gpudsp.range_doppler_pulse)(
            self.samples,
            self.pulses,
            options.slope if is_fmcw else self.pulse(),
            rate,
            self._source.center_freq,
            self.period,
            options.range_window or ("hann" if is_fmcw else "hamming"),
            options.doppler_window,
            mti,
            range_offset,
            device=options.device,
        )
        maps.set_expected_rate(rate / self.stride)
        graph.connect(self._source.attach(graph), framer)
        needs_mixer = is_fmcw and options.usrp is not None
        graph.connect(self._dechirped(graph, framer) if needs_mixer else framer, maps)
        return framer, maps

    def _dechirped(self, graph: Flowgraph, framer: Block) -> Block:
        """Rows are mixed, not the stream, so that lost samples cannot shift the sweep."""
        mixer = blocks.multiply_conjugate_cc(self.samples)
        graph.connect(blocks.vector_source_c(self.pulse().tolist(), True, self.samples), (mixer, 0))
        graph.connect(framer, (mixer, 1))
        return mixer
