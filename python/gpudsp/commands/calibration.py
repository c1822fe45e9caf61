# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures a radar's own delay, and its channels' noise, in runs of their own."""

import numpy as np
from gnuradio import blocks

from ..display.frames import FrameGrabber
from ..display.maps import Map, decibels
from ..display.row_sink import RowSink
from .command import Failure
from .flowgraph import Flowgraph
from .radar_design import RadarDesign

MIN_SNR_DB = 15  # Over the median cell. Noise alone reaches about 11 dB in a row.


def measure_gains(design: RadarDesign, channels: int) -> list[float]:
    """The gains that make the channels' noise equal, as pfa needs. Empty if it is so already."""
    width = channels * design.cols
    rows = min(design.rows, -(-(2**18) // width))  # The fastest rows hold the least clutter.
    graph, sink = Flowgraph(), blocks.vector_sink_c(width)
    maps = design.attach(graph, is_calibration=True)[1]
    graph.connect(maps, blocks.null_sink(4 * design.cols))
    graph.connect((maps, 1), blocks.head(8 * width, rows), sink)
    graph.callbacks.append(lambda: graph.stop() if sink.nitems_read(0) == rows else None)
    graph.run()
    if len(values := np.abs(sink.data())) < rows * width:
        raise Failure("got no whole frame to measure the channels' noise in")
    noise = np.median(values.reshape(rows, channels, -1), axis=(0, 2))
    if not noise.max() > 1.06 * noise.min():  # Half a decibel.
        return []
    if noise.min() < noise.max() / 1000:
        raise Failure(f"antenna {noise.argmin() + 1} of {channels} is silent; change --channel")
    return list(np.median(noise) / noise)


def measure_range_offset(design: RadarDesign) -> float:
    """The range of the strongest stationary return in the first frame."""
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
