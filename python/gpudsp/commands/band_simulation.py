# SPDX-License-Identifier: GPL-3.0-or-later
"""The bands that gpudsp_scan and gpudsp_receive simulate. They repeat after LENGTH samples."""

import numpy as np

from .._common import ENDLESS, Samples
from .channel_list import Channel
from .command import Options, fill_in
from .player import Player
from .recording import Recording

LENGTH = 4_000_000
NOISE = 0.01
# The start and length as fractions of LENGTH, the centre and width as fractions of the sample rate,
# and the power density over the noise's in dB.
BURSTS = (
    (0.10, 0.12, -0.30, 0.010, 26),
    (0.18, 0.02, 0.15, 0.200, 16),
    (0.30, 0.03, -0.10, 0.030, 22),
    (0.38, 0.03, 0.05, 0.030, 22),
    (0.42, 0.40, 0.38, 0.004, 20),
    (0.46, 0.03, -0.20, 0.030, 22),
    (0.54, 0.03, 0.22, 0.030, 22),
    (0.66, 0.08, -0.33, 0.100, 14),
    (0.86, 0.01, 0.08, 0.300, 18),
)
# Frequencies and deviations are fractions of the sample rate, and levels are in dB over the noise.
CARRIER_CENTRE, CARRIER_DEVIATION, CARRIER_LEVEL = -0.44, 0.008, 5
PACKET_CENTRE, PACKET_LEVEL = 0.31, 0
PACKET_START, CHIP = 960_000, 4000  # Samples.
PACKET_BITS = 48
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


def simulated_band(options: Options) -> Player:
    """Bursts of band-limited noise, a carrier and a packet."""
    fill_in(options, samp_rate=4e6, center_freq=868e6)
    rng = np.random.default_rng(1)
    samples = _noise(rng)
    for start, length, centre, width, level in BURSTS:
        first, count = round(start * LENGTH), round(length * LENGTH)
        is_inside = np.abs(np.fft.fftfreq(count, 1) - centre) < width / 2
        spectrum = is_inside * np.exp(2j * np.pi * rng.random(count))
        burst = np.fft.ifft(spectrum, norm="ortho") * NOISE * 10 ** (level / 20)
        samples[first : first + count] += burst
    samples += _carrier(rng)
    packet = _packet(rng)
    samples[PACKET_START : PACKET_START + len(packet)] += packet
    return _player_of(samples, options)


def simulated_stations(options: Options) -> Player:
    """Keyed stations that each send a tone. They are the default of --channels."""
    fill_in(options, samp_rate=1e6, center_freq=446e6)
    rate = options.samp_rate
    listed = (Channel(options.center_freq + offset * rate, mode) for offset, mode, *_ in STATIONS)
    fill_in(options, channels=list(dict.fromkeys(listed)))
    samples = _noise(np.random.default_rng(1))
    for offset, mode, start, end, tone, amplitude in STATIONS:
        n = np.arange(round((end - start) * LENGTH))
        audio = np.sin(2 * np.pi * tone / rate * n)
        ramp = np.minimum(np.minimum(n, n[::-1]) / (RAMP_SECONDS * rate), 1)
        envelope = amplitude * ramp * (1 + DEPTH * audio if mode == "am" else 1)
        phase = 2 * np.pi * offset * n + (0 if mode == "am" else DEVIATION / tone * audio)
        samples[round(start * LENGTH) :][: len(n)] += envelope * np.exp(1j * phase)
    return _player_of(samples, options)


def _player_of(samples: Samples, options: Options) -> Player:
    length = ENDLESS if options.gui or options.duration else LENGTH
    recording = Recording(length, lambda first, count: samples[first % LENGTH :][:count])
    return Player("the simulated band", recording, options)


def _noise(rng: np.random.Generator) -> Samples:
    parts = rng.standard_normal((LENGTH, 2), np.float32) * np.float32(NOISE / np.sqrt(2))
    return parts.view(np.complex64)[:, 0]


def _carrier(rng: np.random.Generator) -> Samples:
    """FM by a few tones. Each has whole cycles in the period, so that there is no seam."""
    period = LENGTH // 100
    turns = 2 * np.pi * np.arange(period) / period
    phase = round(CARRIER_CENTRE * period) * turns
    for cycles in 7, 11, 18, 29:
        index = CARRIER_DEVIATION / 4 * period / cycles
        phase += index * np.sin(cycles * turns + 2 * np.pi * rng.random())
    wave = NOISE * 10 ** (CARRIER_LEVEL / 20) * np.exp(1j * phase)
    return np.tile(wave.astype(np.complex64), LENGTH // period)


def _packet(rng: np.random.Generator) -> Samples:
    """On/off keying in Manchester code, between two pulses."""
    bits = rng.integers(2, size=PACKET_BITS)
    keying = np.r_[1, np.column_stack([bits, 1 - bits]).ravel(), 1].repeat(CHIP)
    tone = np.exp(2j * np.pi * PACKET_CENTRE * np.arange(len(keying)))
    return np.asarray(NOISE * 10 ** (PACKET_LEVEL / 20) * keying * tone, np.complex64)
