# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures the delay of a radar's own cables and filters, as a range."""

import numpy as np

from ..display.frames import FrameGrabber
from ..display.maps import Map, decibels
from ..display.row_sink import RowSink
from .command import Failure
from .flowgraph import Flowgraph
from .radar_design import RadarDesign

MIN_SNR_DB = 15  # Over the median cell. Noise alone reaches about 11 dB in a row.


def measure_range_offset(design: RadarDesign) -> float:
    """The range of the strongest stationary return in the first frame, in a run of its own."""
    graph, sink = Flowgraph(), RowSink(design.cols, FrameGrabber(design.rows, design.cols))
    graph.connect(design.attach(graph, is_calibration=True)[1], sink)
    frames: list[Map] = []

    def take_frame() -> None:
        with sink.lock:
            if frame := sink.keeper.take():
                frames.append(frame)
                graph.stop()

    graph.callbacks.append(take_frame)
    graph.run()
    if not frames:
        cause = "was stopped" if graph.is_stopping else "got no whole frame"
        raise Failure(f"--calibrate {cause}")
    return _strongest_still_range(frames[0])


def _strongest_still_range(frame: Map) -> float:
    levels = decibels(frame.power)
    still = levels[len(levels) // 2]
    col = int(np.argmax(still))
    if still[col] < np.median(levels) + MIN_SNR_DB:
        raise Failure(f"--calibrate found no stationary return {MIN_SNR_DB} dB above the noise")
    if not 0 < col < len(still) - 1:
        return frame.col_axis.at(col)
    before, peak, after = map(float, still[col - 1 : col + 2])
    return frame.col_axis.at(col + (before - after) / (2 * (before - 2 * peak + after)))
