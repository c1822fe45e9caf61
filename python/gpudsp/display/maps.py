# SPDX-License-Identifier: GPL-3.0-or-later
"""A map of power with its axes and marks, and its scaling for display."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Powers = NDArray[np.float32]
Fields = dict[str, Any]  # A frame tag or a detector's message.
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
class Traces:
    """A waterfall's spectra, one power per column."""

    mean: Powers  # Of the newest rows.
    peak: Powers  # Of all rows.
    floor: Powers | None = None  # NaN where it is unknown.


@dataclass
class Map:
    """The marks are in the axes' units, with the columns along x."""

    power: Powers
    row_axis: Axis
    col_axis: Axis
    frame: int | None = None
    points: list[Point] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    traces: Traces | None = None
    trails: dict[int, list[Point]] = field(default_factory=dict)  # By id, the newest point last.


def axes_of(tag: Fields) -> tuple[Axis, Axis]:
    """A frame tag's axes, or ones that count cells."""
    return _axis_of(tag.get("row_axis"), "row"), _axis_of(tag.get("col_axis"), "column")


def _axis_of(entries: object, name: str) -> Axis:
    given = entries if isinstance(entries, dict) else {}
    known = {key: given[key] for key in ("unit", "start", "step") if key in given}
    return Axis(given.get("name", name), **known)


def points_of(targets: Fields, row_axis: Axis, col_axis: Axis) -> list[Point]:
    """Where a `targets` message puts its marks."""
    cells = zip(targets.get("row", ()), targets.get("col", ()))
    return [(col_axis.at(float(col)), row_axis.at(float(row))) for row, col in cells]


def is_same_signal(one: Fields, other: Fields) -> bool:
    """For a detector's messages, which name a carrier several times."""
    return bool(
        one["sample_start"] == other["sample_start"]
        and one["freq_lower"] < other["freq_upper"]
        and other["freq_lower"] < one["freq_upper"]
    )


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
