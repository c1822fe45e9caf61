# SPDX-License-Identifier: GPL-3.0-or-later
"""From a band's samples to one WAV file per transmission."""

import math
import os
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, cast

from gnuradio import gr

from .._common import Block, require
from ..gpudsp_python import channel_recorder, demodulator_bank, receiver_bank

BANDWIDTHS = {"nfm": 12.5e3, "wfm": 200e3, "am": 8e3}
AUDIO_RATES = {"nfm": 16e3, "wfm": 48e3, "am": 16e3}
MAX_SHARE = 0.79  # Of the channel rate. The bank takes 0.8, and the rate may be rounded.


class band_receiver(gr.hier_block2):
    """Demodulates channels of a complex stream, and records each transmission in `directory`.

    `freqs` are absolute. `mode` and `bandwidth` are one value or one per channel, and a
    `bandwidth` or `audio_rate` of 0 is the mode's own. The ports `active` and `recorded` are
    channel_recorder's, and count the input's samples. The channels stay put when the radio is
    retuned, unless `center_freq` is 0, which makes `freqs` offsets.
    """

    def __init__(
        self,
        samp_rate: float,
        center_freq: float,
        freqs: Sequence[float],
        directory: str | os.PathLike[str],
        mode: str | Sequence[str] = "nfm",
        bandwidth: float | Sequence[float] = 0,
        audio_rate: float = 0,
        squelch_db: float | None = 6,
        names: Sequence[str] = (),
        *,
        device: str = "auto",
    ) -> None:
        samples = gr.io_signature(1, 1, gr.sizeof_gr_complex)
        super().__init__("gpudsp_band_receiver", samples, gr.io_signature(0, 0, 0))
        require(len(freqs) > 0, "freqs", "empty", "list a channel")
        require(0 < samp_rate < math.inf, "samp_rate", samp_rate, "be positive")
        require(0 <= audio_rate <= samp_rate, "audio_rate", audio_rate, "be from 0 to samp_rate")
        labels = names if len(names) else ""
        columns = {"freqs": freqs, "mode": mode, "bandwidth": bandwidth, "names": labels}

        # Channels of the same rates share a chain.
        groups: dict[tuple[float, int], list[tuple[Any, ...]]] = {}
        for freq, kind, width, name in zip(*(_each(*c, len(freqs)) for c in columns.items())):
            require(kind in BANDWIDTHS, "mode", repr(kind), "be 'nfm', 'wfm' or 'am'")
            require(0 <= width < math.inf, "bandwidth", width, "be positive, or 0")
            width = width or usual_bandwidth(kind, samp_rate)
            audio = audio_rate or AUDIO_RATES[kind]
            rates = audio, math.ceil(width / MAX_SHARE / audio)
            groups.setdefault(rates, []).append((freq, kind, width, name))

        self._blocks: list[Block] = []
        for port in "active", "recorded":
            self.message_port_register_hier_out(port)
        for (audio, decimation), channels in groups.items():
            centres, modes, widths, titles = zip(*channels)
            ratio = Fraction(max(samp_rate / (audio * decimation), 1)).limit_denominator(200)
            rate, count = float(samp_rate / ratio), len(channels)
            offsets = [centre - center_freq for centre in centres]
            bank = receiver_bank(samp_rate, rate, offsets, widths, device=device)
            if center_freq:
                bank.follow_retunes(center_freq)
            audio = rate / decimation
            demodulators = demodulator_bank(count, rate, audio, modes, squelch_db, device=device)
            recorder = channel_recorder(directory, count, audio, centres, titles, device=device)
            recorder.set_band(samp_rate, widths)
            self.connect(self, bank, demodulators, recorder)
            for port in "active", "recorded":
                self.msg_connect(recorder, port, self, port)
            self._blocks += bank, demodulators, recorder

    def device(self) -> str:
        return str(self._blocks[0].device())

    def error(self) -> str:
        """Empty, or the fault that stopped one of the blocks."""
        return next(filter(None, (block.error() for block in self._blocks)), "")

    def dropped(self) -> int:
        """Audio samples that did not reach a file, as the disk was too slow."""
        return sum(recorder.dropped() for recorder in self._blocks[2::3])


def usual_bandwidth(mode: str, samp_rate: float) -> float:
    return min(BANDWIDTHS[mode], MAX_SHARE * samp_rate)


def _each(name: str, value: object, count: int) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    values = list(cast(Iterable[Any], value)) if is_list else [value] * count
    require(len(values) == count, f"the length of {name}", len(values), "be that of freqs")
    return values
