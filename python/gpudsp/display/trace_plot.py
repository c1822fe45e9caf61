# SPDX-License-Identifier: GPL-3.0-or-later
"""The spectrum above a waterfall."""

import numpy as np
import pyqtgraph as pg

from .maps import MARK_COLOUR, MAX_SPAN_DB, MIN_SPAN_DB, Map, decibels

COLOURS = {"peak": "#b4bcc8", "mean": "#1f5fa8", "floor": MARK_COLOUR}
AXIS_WIDTH = 56  # Pixels, in both plots, so that their frequencies line up.
STEP_DB = 10


class TracePlot(pg.PlotItem):
    """Follows the frequencies that the waterfall has in view."""

    def __init__(self, waterfall: pg.PlotItem) -> None:
        super().__init__(enableMenu=False)
        self._waterfall = waterfall
        self.hideButtons()
        self.hideAxis("bottom")
        self.setMouseEnabled(False, False)
        self.setLabel("left", "Power (dB)", color="k")
        self.getAxis("left").enableAutoSIPrefix(False)
        self.getAxis("left").setTextPen("k")
        self.getAxis("left").setStyle(tickLength=4)
        for plot in self, waterfall:
            plot.getAxis("left").setWidth(AXIS_WIDTH)
        # The legend stands over the waterfall's colour bar.
        self._legend = pg.LegendItem(labelTextColor="k", verSpacing=-4)
        self._legend.setParentItem(self)
        self._legend.anchor((1, 0.5), (1, 0.5), (8, 0))
        self.lines = {name: pg.PlotCurveItem(pen=colour) for name, colour in COLOURS.items()}
        for line in self.lines.values():
            self.addItem(line)
        waterfall.vb.sigRangeChanged.connect(self._follow)
        waterfall.vb.sigResized.connect(self._follow)

    def draw(self, shown: Map) -> None:
        if not shown.traces:
            return
        hertz = shown.col_axis.start + shown.col_axis.step * np.arange(shown.power.shape[1])
        for name, line in self.lines.items():
            if (power := getattr(shown.traces, name)) is not None:
                if self._legend.getLabel(line) is None:
                    self._legend.addItem(line, name)
                is_known = power > 0
                line.setData(hertz[is_known], decibels(power[is_known]))
        highest = float(decibels(shown.traces.peak).max())
        noise = float(np.quantile(decibels(shown.traces.mean), 0.1))
        self._fit(max(noise, highest - MAX_SPAN_DB - STEP_DB) - 3, highest + 1)
        self._follow()

    def _fit(self, lowest: float, highest: float) -> None:
        """The scale grows at once, and shrinks only by a good deal, so that it does not flicker."""
        low = STEP_DB * np.floor(lowest / STEP_DB)
        high = max(STEP_DB * np.ceil(highest / STEP_DB), low + MIN_SPAN_DB)
        bottom, top = self.vb.viewRange()[1]
        if not (0 <= low - bottom <= STEP_DB and 0 <= top - high <= STEP_DB):
            self.setYRange(low, high, padding=0)

    def _follow(self) -> None:
        view = self._waterfall.vb
        margin = self._waterfall.size().width() - view.geometry().right()
        self.layout.setContentsMargins(1, 1, max(margin, 0), 6)
        self.setXRange(*view.viewRange()[0], padding=0)
