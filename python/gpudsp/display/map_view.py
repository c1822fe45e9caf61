# SPDX-License-Identifier: GPL-3.0-or-later
"""map_sink's widget. All of it runs in the GUI thread, which polls the block."""

import math

import numpy as np
from PyQt5 import QtCore, QtGui, QtWidgets

# isort: split
import pyqtgraph as pg  # It adopts the Qt binding that is already imported.

from . import maps
from .map_sink import map_sink
from .maps import MARK_COLOUR, TRAIL_COLOUR, Axis, Map, decibels

STEADY_DB = 6  # An automatic colour scale ignores smaller changes, so that it does not flicker.
MAX_LABELS = 100  # More ids would hide the map.
TRACE_COLOURS = {"peak": "#b4bcc8", "mean": "#1f5fa8", "floor": MARK_COLOUR}
AXIS_WIDTH = 56  # Pixels, in both plots, so that their frequencies line up.
STEP_DB = 10


class MapView(pg.GraphicsLayoutWidget):
    """The wheel zooms, dragging pans, and a double click shows the whole map again."""

    def __init__(self, source: map_sink, update_time: float) -> None:
        if QtWidgets.QApplication.instance() is None:
            raise RuntimeError("map_sink's widget needs a QApplication; make that first")
        super().__init__()
        self._source = source
        self._map: Map | None = None
        self._extent = QtCore.QRectF()
        self.setMinimumSize(420, 260)
        self.setBackground("w")

        self.traces: TracePlot | None = None
        self.plot = self.addPlot(row=1, col=0, enableMenu=False)
        self.plot.hideButtons()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.points = pg.ScatterPlotItem(size=16, brush=None, pen=pg.mkPen(MARK_COLOUR, width=1.5))
        self.boxes = QtWidgets.QGraphicsPathItem()
        self.boxes.setPen(pg.mkPen(MARK_COLOUR))
        self.trails = pg.PlotCurveItem(pen=pg.mkPen(TRAIL_COLOUR))
        self.heads = pg.ScatterPlotItem(size=8, symbol="s", brush=None, pen=TRAIL_COLOUR)
        self.labels: list[pg.TextItem] = []
        for item in self.image, self.points, self.boxes, self.trails, self.heads:
            self.plot.addItem(item)
        self.bar = pg.ColorBarItem(colorMap=pg.colormap.get("viridis"), interactive=False, width=16)
        self.bar.setImageItem(self.image, insert_in=self.plot)
        self.bar.getAxis("left").setLabel("Power (dB)", color="k")
        self.bar.getAxis("left").setWidth(30)
        for axis in *map(self.plot.getAxis, ("left", "bottom")), self.bar.getAxis("right"):
            _style(axis)
        self.bar.getAxis("right").setTickSpacing(levels=[(5, 0)])

        self.plot.vb.sigRangeChanged.connect(self._draw)
        self.plot.vb.sigResized.connect(self._draw)
        self._timer = QtCore.QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(round(1000 * update_time))

    def refresh(self) -> None:
        shown = self._source.latest()
        if shown and shown.traces and not self.traces:
            self.traces = TracePlot(self.plot)
            self.addItem(self.traces, row=0, col=0)
            self.plot.setTitle(None)
            for row, share in enumerate((1, 2)):
                self.ci.layout.setRowStretchFactor(row, share)
        top = self.traces or self.plot
        if (title := self._source.title()) != top.titleLabel.text:
            top.setTitle(title, color="k")
        if shown is None or not self.isVisible():
            return
        previous, self._map = self._map, shown
        self._lay_out(shown)
        if shown is not previous or self._source.db_range():
            self._draw()
        self._draw_marks(shown)
        self._draw_trails(shown)
        if self.traces:
            self.traces.draw(shown)

    def mouseDoubleClickEvent(self, event: QtGui.QMouseEvent) -> None:
        self.plot.setRange(self._extent, padding=0)

    def _lay_out(self, shown: Map) -> None:
        rows, cols = shown.power.shape
        left, right = sorted(shown.col_axis.edges(cols))
        bottom, top = sorted(shown.row_axis.edges(rows))
        extent = QtCore.QRectF(left, bottom, right - left, top - bottom)
        if extent == self._extent:
            return
        self._extent = extent
        for side, axis, cells in ("left", shown.row_axis, rows), ("bottom", shown.col_axis, cols):
            label, size = axis.caption(cells)
            self.plot.getAxis(side).setLabel(label, color="k")
            self.plot.getAxis(side).setScale(1 / size)
        self.plot.setLimits(xMin=left, xMax=right, yMin=bottom, yMax=top)
        self.plot.setRange(extent, padding=0)

    def _draw(self) -> None:
        """Pools what is in view down to the pixels, as Qt would skip cells."""
        if self._map is None:
            return
        shown, view = self._map, self.plot.vb
        rows = _cells_within(shown.row_axis, shown.power.shape[0], *view.viewRange()[1])
        cols = _cells_within(shown.col_axis, shown.power.shape[1], *view.viewRange()[0])
        pixels = max(1, int(view.height()) - 1), max(1, int(view.width()) - 1)
        levels = decibels(maps.pooled(shown.power[rows, cols], *pixels))
        fixed = self._source.db_range()
        wanted = fixed or maps.colour_range(levels)
        if fixed or np.abs(np.subtract(wanted, self.bar.levels())).max() > STEADY_DB:
            self.bar.setLevels(wanted)
        self.image.setImage(levels, autoLevels=False)
        x, y = shown.col_axis, shown.row_axis
        size = x.step * (cols.stop - cols.start), y.step * (rows.stop - rows.start)
        self.image.setRect(x.at(cols.start - 0.5), y.at(rows.start - 0.5), *size)

    def _draw_marks(self, shown: Map) -> None:
        self.points.setData(pos=np.reshape(shown.points, (-1, 2)))
        across, up = (maps.BURST_MARGIN * size for size in self.plot.vb.viewPixelSize())
        outlines = QtGui.QPainterPath()
        for box in shown.boxes:
            outlines.addRect(QtCore.QRectF(*box).adjusted(-across, -up, across, up))
        self.boxes.setPath(outlines)

    def _draw_trails(self, shown: Map) -> None:
        gap = math.nan, math.nan
        points = [point for trail in shown.trails.values() for point in (*trail, gap)]
        self.trails.setData(*np.reshape(points, (-1, 2)).T, connect="finite")
        heads = {number: trail[-1] for number, trail in shown.trails.items()}
        self.heads.setData(pos=np.reshape(list(heads.values()), (-1, 2)))

        view = self.plot.vb.viewRect()
        named = [(number, head) for number, head in heads.items() if view.contains(*head)]
        while len(self.labels) < min(len(named), MAX_LABELS):
            self.labels.append(pg.TextItem(color=TRAIL_COLOUR))
            self.plot.addItem(self.labels[-1])
        for index, label in enumerate(self.labels):
            label.setVisible(index < len(named))
        for label, (number, (x, y)) in zip(self.labels, named):
            label.setText(str(number))
            # On the side towards the middle, so that the map's edge does not cut it off.
            label.setAnchor((1.2 if x > view.center().x() else -0.2, y < view.center().y()))
            label.setPos(x, y)


class TracePlot(pg.PlotItem):
    """Follows the frequencies that the waterfall has in view."""

    def __init__(self, waterfall: pg.PlotItem) -> None:
        super().__init__(enableMenu=False)
        self._waterfall = waterfall
        self.hideButtons()
        self.hideAxis("bottom")
        self.setMouseEnabled(False, False)
        self.setLabel("left", "Power (dB)", color="k")
        _style(self.getAxis("left"))
        for plot in self, waterfall:
            plot.getAxis("left").setWidth(AXIS_WIDTH)
        # The legend stands over the waterfall's colour bar.
        self._legend = pg.LegendItem(labelTextColor="k", verSpacing=-4)
        self._legend.setParentItem(self)
        self._legend.anchor((1, 0.5), (1, 0.5), (8, 0))
        self.lines = {name: pg.PlotCurveItem(pen=colour) for name, colour in TRACE_COLOURS.items()}
        for line in self.lines.values():
            self.addItem(line)
        waterfall.vb.sigRangeChanged.connect(self._follow)
        waterfall.vb.sigResized.connect(self._follow)

    def draw(self, shown: Map) -> None:
        hertz = shown.col_axis.start + shown.col_axis.step * np.arange(shown.power.shape[1])
        for name, power in shown.traces.items():
            line, is_known = self.lines[name], power > 0
            if self._legend.getLabel(line) is None:
                self._legend.addItem(line, name)
            line.setData(hertz[is_known], decibels(power[is_known]))
        highest = float(decibels(shown.traces["peak"]).max())
        noise = float(np.quantile(decibels(shown.traces["mean"]), 0.1))
        self._fit(max(noise, highest - maps.MAX_SPAN_DB - STEP_DB) - 3, highest + 1)
        self._follow()

    def _fit(self, lowest: float, highest: float) -> None:
        """The scale grows at once, and shrinks only by a good deal, so that it does not flicker."""
        low = STEP_DB * np.floor(lowest / STEP_DB)
        high = max(STEP_DB * np.ceil(highest / STEP_DB), low + maps.MIN_SPAN_DB)
        bottom, top = self.vb.viewRange()[1]
        if not (0 <= low - bottom <= STEP_DB and 0 <= top - high <= STEP_DB):
            self.setYRange(low, high, padding=0)

    def _follow(self) -> None:
        view = self._waterfall.vb
        margin = self._waterfall.size().width() - view.geometry().right()
        self.layout.setContentsMargins(1, 1, max(margin, 0), 6)
        self.setXRange(*view.viewRange()[0], padding=0)


def _style(axis: pg.AxisItem) -> None:
    axis.enableAutoSIPrefix(False)
    axis.setTextPen("k")
    axis.setStyle(tickLength=4)


def _cells_within(axis: Axis, cells: int, low: float, high: float) -> slice:
    first, last = sorted((value - axis.start) / axis.step + 0.5 for value in (low, high))
    start = min(max(math.floor(first), 0), cells - 1)
    return slice(start, min(max(math.ceil(last), start + 1), cells))
