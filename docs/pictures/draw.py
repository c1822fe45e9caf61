# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the pictures of the detectors and the passive map. Run it after `. build/env.sh`."""

import subprocess
from pathlib import Path

import numpy as np
from gnuradio import gpudsp
from matplotlib.figure import Figure
from PIL import Image

HERE = Path(__file__).parent
RNG = np.random.default_rng(4)
METHODS = {
    "ca": "ca: cell averaging",
    "go": "go: greatest of",
    "so": "so: smallest of",
    "os": "os: ordered statistic",
}


def draw_methods() -> None:
    power = RNG.standard_exponential(400)
    power[230:330] *= 300
    power[[50, 120, 128, 222]] = 60, 3000, 120, 150
    figure = Figure(figsize=(9, 5), layout="constrained")
    plots = figure.subplots(2, 2, sharex=True, sharey=True)
    for plot, (method, title) in zip(plots.flat, METHODS.items()):
        detector = gpudsp.kernel.cfar_2d(1, 400, (0, 16), (0, 2), method=method, pfa=1e-4)
        hits = detector.find(power[None])
        plot.plot(10 * np.log10(power), linewidth=0.6)
        plot.plot(10 * np.log10(detector.threshold(power[None])[0]))
        plot.plot(hits["col"], 10 * np.log10(hits["power"]), "o", fillstyle="none", color="crimson")
        plot.set(title=title, ylim=(-10, 42), xlim=(0, 400))
    figure.supxlabel("cell", fontsize="medium")
    figure.supylabel("power and threshold (dB)", fontsize="medium")
    figure.savefig(HERE / "methods.png", dpi=90)


def draw_windows() -> None:
    """One strong cell raises the threshold of exactly those that it trains."""
    frame = np.zeros((41, 61))
    frame[20, 30] = 1
    figure = Figure(figsize=(7, 2.8), layout="constrained")
    for plot, window in zip(figure.subplots(1, 2), ("box", "cross")):
        threshold = gpudsp.kernel.cfar_2d(41, 61, (4, 8), (2, 3), window).threshold(frame)
        shades = ((threshold > 0) + 2 * frame)[12:29, 17:44]
        plot.pcolormesh(shades, cmap="Blues", edgecolors="0.85", linewidth=0.3)
        plot.set(title=f"{window}, train=(4, 8), guard=(2, 3)", aspect=1, xticks=[], yticks=[])
    figure.savefig(HERE / "windows.png", dpi=90)


def draw_factors() -> None:
    sides = np.unique(np.geomspace(2, 500, 30).astype(int))
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    plot = figure.subplots()
    for pfa in 1e-9, 1e-6, 1e-3:
        factors = [gpudsp.cfar_1d(side, 0, pfa=pfa).factor() for side in sides]
        plot.semilogx(2 * sides, 10 * np.log10(factors), label=f"pfa = {pfa:.0e}")
    plot.set(xlabel="training cells in all", ylabel="threshold over noise (dB)", xlim=(4, 1000))
    plot.grid(alpha=0.3, which="both")
    plot.legend()
    figure.savefig(HERE / "factors.png", dpi=90)


def draw_passive() -> None:
    path, flags = HERE / "passive.png", "--simulate --passive --track --quiet --force --plot"
    subprocess.run(["gpudsp_radar", *flags.split(), path], check=True)
    Image.open(path).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )


if __name__ == "__main__":
    draw_methods()
    draw_windows()
    draw_factors()
    draw_passive()
