# SPDX-License-Identifier: GPL-3.0-or-later
"""The band of gpudsp_receive --simulate."""

import numpy as np

from .channel_list import Channel
from .command import Options, fill_in
from .player import Player
from .recording import Recording
from .scan_simulation import ENDLESS, LENGTH, NOISE

# The offset as a fraction of the sample rate, the mode, the start and end as fractions of LENGTH,
# the tone in Hz, and the amplitude.
STATIONS = (
    (-0.35, "am", 0.05, 0.35, 440, 0.02),
    (-0.2, "nfm", 0.15, 0.40, 660, 0.03),
    (-0.2, "nfm", 0.60, 0.80, 550, 0.01),
    (0.075, "nfm", 0.30, 0.90, 880, 0.05),
    (0.25, "am", 0.50, 0.75, 1000, 0.03),
    (0.4, "nfm", 0.70, 0.95, 330, 0.02),
)
DEVIATION, DEPTH, RAMP_SECONDS = 2500, 0.7, 0.004


def simulated_stations(options: Options) -> Player:
    """Keyed stations that each send a tone, and repeat. They are the default of --channels."""
    fill_in(options, samp_rate=1e6, center_freq=446e6)
    rate = options.samp_rate
    listed = (Channel(options.center_freq + offset * rate, mode) for offset, mode, *_ in STATIONS)
    fill_in(options, channels=list(dict.fromkeys(listed)))
    parts = np.random.default_rng(1).standard_normal((LENGTH, 2), np.float32)
    samples = parts.view(np.complex64)[:, 0] * np.float32(NOISE / np.sqrt(2))
    for offset, mode, start, end, tone, amplitude in STATIONS:
        n = np.arange(round((end - start) * LENGTH))
        audio = np.sin(2 * np.pi * tone / rate * n)
        ramp = np.minimum(np.minimum(n, n[::-1]) / (RAMP_SECONDS * rate), 1)
        envelope = amplitude * ramp * (1 + DEPTH * audio if mode == "am" else 1)
        phase = 2 * np.pi * offset * n + (0 if mode == "am" else DEVIATION / tone * audio)
        samples[round(start * LENGTH) :][: len(n)] += envelope * np.exp(1j * phase)

    unless_timed = ENDLESS if options.gui else LENGTH
    played = round(options.duration * rate) if options.duration else unless_timed
    return Player("the simulated band", Recording.of_array(samples), options, played)
