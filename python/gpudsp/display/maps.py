# SPDX-License-Identifier: GPL-3.0-or-later
"""A map of power with its axes and marks, and its scaling for display."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from .._common import Fields, Powers

Point = tuple[float, float]  # x, y
Box = tuple[float, float, float, float]  # x, y, width, height

FLOOR_DB = -300.0
MIN_SPAN_DB, MAX_SPAN_DB = 20.0, 80.0
MARK_COLOUR = "#ff5a4e"
TRAIL_COLOUR = "#ffffff"
BURST_MARGIN = 3  # Pixels between a burst and its outline.
PREFIXES = (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, ""), (1e-3, "m"), (1e-6, "µ")


@dataclass(frozen=True)
class Axis:
    """Cell `i` is centred on `start + i * step`."""

    name: str
    unit: str = ""
    start: float = 0.0
    step: float = 1.0

    def at(self, cell: float) -> float:
        return self.start + cell * self.step

    def edges(self, cells: int) -> tuple[float, float]:
        return self.at(-0.5), self.at(cells - 0.5)

    def caption(self, cells: int) -> tuple[str, float]:
        """The label, and the size of the unit that it names."""
        first, last = self.edges(cells)
        largest = max(abs(first), abs(last))
        if self.unit == "Hz":
            largest = min(largest, 1e8)  # 2450 MHz is more usual than 2.45 GHz.
        prefixes = PREFIXES if self.unit in ("Hz", "m", "s") else ()
        size, prefix = next((each for each in prefixes if largest >= 1.5 * each[0]), (1.0, ""))
        unit = f" ({prefix}{self.unit})" if self.unit else ""
        return self.name.capitalize() + unit, size


@dataclass
class Map:
    """The marks are in the axes' units, with the columns along x."""

    power: Powers
    row_axis: Axis
    col_axis: Axis
    frame: int | None = None
    points: list[Point] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    # A waterfall's spectra: the `peak` of all rows, the `mean` of the newest, and the `floor`.
    traces: dict[str, Powers] = field(default_factory=dict)
    trails: dict[int, list[Point]] = field(default_factory=dict)  # By id, the newest point last.

    def circle(self, rows: Iterable[float], cols: Iterable[float]) -> None:
        cells = zip(map(float, rows), map(float, cols))
        self.points = [(self.col_axis.at(col), self.row_axis.at(row)) for row, col in cells]


def axes_of(tag: Fields) -> tuple[Axis, Axis]:
    """A frame tag's axes, or ones that count cells."""
    return _axis_of(tag.get("row_axis"), "row"), _axis_of(tag.get("col_axis"), "column")


def _axis_of(entries: object, name: str) -> Axis:
    given = entries if isinstance(entries, dict) else {}
    known = {key: given[key] for key in ("unit", "start", "step") if key in given}
    return Axis(given.get("name", name), **known)


def pooled(power: Powers, max_rows: int, max_cols: int) -> Powers:
    """Shrinks a map to at most that size. Each cell is the greatest of those that it covers."""
    for axis, maximum in enumerate((max_rows, max_cols)):
        cells = power.shape[axis]
        if cells > maximum:
            bounds = np.arange(maximum + 1) * cells // maximum
            greatest = power.take(bounds[:-1], axis)
            for offset in range(1, -(-cells // maximum)):
                others = np.minimum(bounds[:-1] + offset, bounds[1:] - 1)
                np.fmax(greatest, power.take(others, axis), out=greatest)
            power = greatest
    return power


def decibels(power: Powers) -> Powers:
    """Finite levels: zero, negative and NaN cells lie on the floor."""
    bounded = np.fmin(np.fmax(power, np.float32(1e-30)), np.finfo(np.float32).max)
    levels: Powers = np.float32(10) * np.log10(bounded)
    return levels


def colour_range(levels: Powers) -> tuple[float, float]:
    """From just under the noise to the strongest cell."""
    sample = levels.ravel()[:: max(1, levels.size // 20_000) | 1]
    sample = sample[sample > FLOOR_DB + 1]
    highest = float(levels.max())
    noise = float(np.median(sample)) if sample.size else highest
    lowest = max(noise - 2, highest - MAX_SPAN_DB)
    return lowest, max(highest, lowest + MIN_SPAN_DB)
