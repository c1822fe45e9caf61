# SPDX-License-Identifier: GPL-3.0-or-later
"""The band of gpudsp_scan --simulate."""

import numpy as np

from .command import Options, fill_in
from .player import Player
from .recording import Recording, Samples

LENGTH = 4_000_000
NOISE = 0.01
ENDLESS = 2**62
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


def simulated_band(options: Options) -> Player:
    """Bursts of band-limited noise, a carrier and a packet, which repeat after LENGTH samples."""
    fill_in(options, samp_rate=4e6, center_freq=868e6)
    rng = np.random.default_rng(1)
    parts = rng.standard_normal((LENGTH, 2), np.float32) * np.float32(NOISE / np.sqrt(2))
    samples = parts.view(np.complex64)[:, 0]
    for start, length, centre, width, level in BURSTS:
        first, count = round(start * LENGTH), round(length * LENGTH)
        is_inside = np.abs(np.fft.fftfreq(count, 1) - centre) < width / 2
        spectrum = is_inside * np.exp(2j * np.pi * rng.random(count))
        burst = np.fft.ifft(spectrum, norm="ortho") * NOISE * 10 ** (level / 20)
        samples[first : first + count] += burst
    samples += _carrier(rng)
    packet = _packet(rng)
    samples[PACKET_START : PACKET_START + len(packet)] += packet

    unless_timed = ENDLESS if options.gui else LENGTH
    played = round(options.duration * options.samp_rate) if options.duration else unless_timed
    return Player("the simulated band", Recording.of_array(samples), options, played)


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
