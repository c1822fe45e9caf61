# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws a map with Matplotlib."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from .maps import BURST_MARGIN, MARK_COLOUR, TRAIL_COLOUR, Map, colour_range, decibels, pooled

INCHES, DPI = (10, 5.2), 100
MAX_ROWS, MAX_COLS = 400, 760  # Fewer than the axes have pixels, so that no cell is skipped.


def draw(shown: Map, title: str, file_format: str) -> bytes:
    rows, cols = shown.power.shape
    x_label, x_unit = shown.col_axis.caption(cols)
    y_label, y_unit = shown.row_axis.caption(rows)
    units = np.array([x_unit, y_unit])
    xs, ys = np.array([shown.col_axis.edges(cols), shown.row_axis.edges(rows)]) / units[:, None]
    levels = decibels(pooled(shown.power, MAX_ROWS, MAX_COLS))

    figure = Figure(figsize=INCHES, dpi=DPI, constrained_layout=True)
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(title.replace("$", r"\$"))
    image = axes.imshow(
        levels, origin="lower", extent=(*xs, *ys), aspect="auto", interpolation="nearest"
    )
    image.set_clim(colour_range(levels))
    figure.colorbar(image, label="Power (dB)", pad=0.015, aspect=30)

    points = np.reshape(shown.points, (-1, 2)) / units
    axes.scatter(*points.T, s=140, facecolors="none", edgecolors=MARK_COLOUR, linewidths=1.2)
    margin = BURST_MARGIN * np.array([np.ptp(xs) / MAX_COLS, np.ptp(ys) / MAX_ROWS])
    for corner, size in np.reshape(shown.boxes, (-1, 2, 2)) / units:
        outline = Rectangle(corner - margin, *(size + 2 * margin), fill=False, color=MARK_COLOUR)
        axes.add_artist(outline).set_in_layout(False)
    for number, trail in shown.trails.items():
        line = np.array(trail) / units
        axes.plot(*line.T, color=TRAIL_COLOUR, linewidth=1, marker="s", mfc="none", markevery=[-1])
        axes.annotate(str(number), line[-1], (6, 5), textcoords="offset points", color=TRAIL_COLOUR)
    axes.set(xlim=sorted(xs), ylim=sorted(ys))
    axes.ticklabel_format(useOffset=False)
    content = io.BytesIO()
    figure.savefig(content, format=file_format)
    return content.getvalue()
