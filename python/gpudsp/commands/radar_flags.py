# SPDX-License-Identifier: GPL-3.0-or-later
"""The flags of gpudsp_radar."""

from pathlib import Path

from .command import Command, Options
from .values import count, hertz, number, pair, positive, positive_count, positive_hertz, several

SUMMARY = (
    "Finds the targets in a pulse, FMCW or passive radar's signal, and prints their range and "
    "velocity. Velocity is positive when receding."
)
ACTIVE_FLAGS = (
    "samples pulses period gaps-removed start bandwidth chirp-samples reference slope range-window "
    "mti range-offset calibrate spacing transmit tx-gain tx-antenna"
)
PASSIVE_FLAGS = "reference-channel cpi max-range max-doppler clutter-range"


def radar_command() -> Command:
    command = Command("gpudsp_radar", SUMMARY, has_antennas=True)
    flag, setting = command.flag, command.setting

    command.section("frames")
    setting("--samples", "N", positive_count, "samples per pulse or sweep")
    setting("--pulses", "N", positive_count, "pulses or sweeps in a frame")
    setting("--period", "N", positive, "samples from one to the next (default --samples)")
    setting("--gaps-removed", "", None, "the recording holds only --samples of each period")
    setting("--start", "N", count, "the sample at which the first begins", "0")

    command.section("waveform: a pulsed chirp, any other pulse, or FMCW")
    setting("--bandwidth", "HZ", positive_hertz, "of the chirp")
    setting("--chirp-samples", "N", positive_count, "its length")
    setting("--reference", "FILE", Path, "a recording of the pulse as sent")
    setting("--slope", "HZ/S", hertz, "of the FMCW sweep: 60 MHz/us is 60T")

    command.section("passive radar, in place of frames and a waveform")
    setting("--passive", "", None, "find a broadcast's echoes in --channel (default 1)")
    setting("--reference-channel", "N", count, "the one that faces the transmitter (default 0)")
    setting("--cpi", "SECONDS", positive, "the length of a frame (default 0.5)")
    setting("--max-range", "M", positive, "the longest extra path (default 60000)")
    setting("--max-doppler", "HZ", positive_hertz, "the greatest shift (default 200)")
    setting("--clutter-range", "M", positive, "how far to cancel (default: up to 2031 samples)")

    command.section("angles and tracks")
    setting("--spacing", "X", positive, "wavelengths between the antennas (default 0.5)")
    setting("--track", "", None, "show confirmed tracks in place of targets")
    setting("--max-acceleration", "M/S2", positive, "the most that a track follows", "20")

    command.section("map")
    setting("--range-window", "NAME", str, "(default hamming; for FMCW, hann)")
    setting("--doppler-window", "NAME", str, "such as blackman or none", "hann")
    setting("--mti", "NAME", str, "none, mean, two_pulse or three_pulse", "none")
    setting("--range-offset", "M", number, "metres to subtract from every range", "0")
    setting("--calibrate", "", None, "put zero range at the strongest stationary return")

    command.section("detector (R is along velocity, C along range)")
    setting("--train", "R,C", pair(count), "training cells on each side", "8,16")
    setting("--guard", "R,C", pair(count), "guard cells on each side", "3,4")
    setting("--window", "NAME", str, "box or cross", "box")
    setting("--method", "NAME", str, "median, ca, go, so or os", "median")
    setting("--edge", "R,C", pair(str), "shrink, wrap or clamp", "wrap,shrink")
    setting("--pfa", "P", number, "the fraction of noise cells to be detected", "1e-6")
    setting("--factor", "X", number, "a threshold over the noise, in place of --pfa", "0")
    setting("--rank", "N", count, "for os; 0 is three quarters of the cells", "0")
    setting("--min-snr-db", "DB", number, "leave out weaker targets", "0")
    setting("--min-speed", "M/S", positive, "leave out slower targets")
    setting("--exclude", "V1,V2,R1,R2", several(number, 4), "leave out this area; repeatable", [])

    command.section("transmitter of --usrp")
    flag("--transmit", "", None, "send the waveform; you may need a licence")
    setting("--tx-gain", "DB", number, "the transmit gain", "0")
    setting("--tx-antenna", "NAME", str, "the transmit port, such as TX/RX")

    command.section("scene of --simulate")
    setting("--target", "M,M/S,DB", several(number, 3), "range, velocity and SNR; repeatable", [])
    return command


def refuse_other_mode(command: Command, options: Options) -> None:
    for flag in (ACTIVE_FLAGS if options.passive else PASSIVE_FLAGS).split():
        name = flag.replace("-", "_")
        default = command.get_default(name)
        if getattr(options, name) != (0 if default == "0" else default):
            rule = "is not for" if options.passive else "needs"
            raise ValueError(f"--{flag} {rule} --passive")
