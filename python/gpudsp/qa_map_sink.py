# SPDX-License-Identifier: GPL-3.0-or-later
"""map_sink: what it keeps of a stream, and what its widget shows."""

import importlib.util
import os
import subprocess
import sys
import unittest

import numpy as np
import pmt
import qa_support as qa
from gnuradio import gpudsp, gr
from gnuradio.gpudsp.display.maps import decibels, pooled

VELOCITY = {"name": "velocity", "unit": "m/s", "start": 8.0, "step": -2.0}
RANGE = {"name": "range", "unit": "m", "start": 0.0, "step": 15.0}


def frame_tag(offset, frame):
    fields = {"frame": frame, "row_axis": VELOCITY, "col_axis": RANGE}
    return qa.make_tag(offset, "frame", pmt.to_pmt(fields))


def targets(frame, row, col):
    return pmt.to_pmt({"frame": frame, "row": np.int32([row]), "col": np.int32([col])})


def tracks(points):
    ranges, velocities = np.float64(list(points.values())).T.copy()
    ids = np.int32(list(points))
    return pmt.to_pmt({"id": ids, "range": ranges, "velocity": velocities, "missed": 0 * ids})


def feed(x, *chain, tags=(), call_size=10_000_000):
    top = gr.top_block()
    top.connect(qa.source_of(x, tags), *chain)
    top.run(call_size)
    return chain[-1]


class MapSink(qa.Case):
    def test_a_tag_aligns_the_frame_and_later_frames_are_dropped(self):
        x = self.powers(5 + 3 * 8, 16)
        for call_size in 1, 3, 100:
            tags = [frame_tag(5 + 8 * n, n) for n in range(3)]
            shown = feed(x, gpudsp.map_sink(8, 16), tags=tags, call_size=call_size).latest()
            np.testing.assert_array_equal(shown.power, x[5:13])
            self.assertEqual((shown.frame, shown.col_axis.caption(16)), (0, ("Range (m)", 1)))

    def test_untagged_frames_stay_aligned_past_dropped_ones(self):
        x = self.powers(40, 1)
        sink = feed(x[:19], gpudsp.map_sink(8, 1), call_size=5)
        np.testing.assert_array_equal(sink.latest().power, x[:8])
        np.testing.assert_array_equal(feed(x[19:], sink).latest().power, x[24:32])

    def test_a_frame_gets_its_own_targets(self):
        sink = feed(self.powers(8, 16), gpudsp.map_sink(8, 16), tags=[frame_tag(0, 7)])
        for frame in 6, 7, 8:
            sink.handle_targets(targets(frame, 1, frame))
        self.assertEqual(sink.latest().points, [(105, 6)])

    def test_a_trail_keeps_both_its_ends_in_bounded_memory_until_its_track_ends(self):
        sink = feed(self.powers(8, 16), gpudsp.map_sink(8, 16), tags=[frame_tag(0, 7)])
        for n in range(1000):
            sink.handle_tracks(tracks({1: (n, 2), 2: (5, 5)} if n < 999 else {1: (n, 2)}))
        ((number, trail),) = sink.latest().trails.items()
        self.assertEqual((number, trail[0], trail[-1]), (1, (0, 2), (999, 2)))
        self.assertLessEqual(len(trail), 256)

    def test_marks_that_come_after_the_end_of_the_stream_are_shown(self):
        sink = feed(self.powers(8, 16), gpudsp.map_sink(8, 16), tags=[frame_tag(0, 7)])
        self.assertEqual(sink.latest().points, [])
        sink.to_basic_block()._post(pmt.intern("targets"), targets(7, 1, 7))
        self.assertEqual(sink.latest().points, [(105, 6)])

        spectrum = gpudsp.power_spectrum(8, samp_rate=8e3)
        sink = feed(self.white("c", 8000), spectrum, gpudsp.map_sink(1000, 8))
        burst = {"sample_start": 4000, "duration": 0.5, "freq_lower": 0, "freq_upper": 1e3}
        sink.to_basic_block()._post(pmt.intern("targets"), pmt.to_pmt(burst))
        np.testing.assert_allclose(sink.latest().boxes, [(0, -0.5, 1e3, 0.5)])

    def test_a_waterfall_pools_its_last_rows_and_outlines_bursts(self):
        x = self.white("c", 8 * 5000)
        rows = qa.run(x, gpudsp.power_spectrum(8), dtype=np.float32).items
        for call_size in 7, 10_000:
            spectrum, sink = gpudsp.power_spectrum(8, samp_rate=8e3), gpudsp.map_sink(2048, 8)
            feed(x, spectrum, sink, call_size=call_size)
            burst = {"sample_start": 8 * 4000, "duration": 0.5, "freq_lower": 0, "freq_upper": 1e3}
            sink.handle_targets(pmt.to_pmt(burst))
            shown = sink.latest()
            self.assert_near(shown.power, rows[-2048:].reshape(512, 4, 8).max(axis=1))
            np.testing.assert_allclose(shown.row_axis.edges(512), (-2.048, 0), atol=1e-9)
            np.testing.assert_allclose(shown.boxes, [(0, -1, 1e3, 0.5)])

    def test_a_carrier_is_outlined_once_and_up_to_now_until_it_ends(self):
        spectrum = gpudsp.power_spectrum(8, samp_rate=8e3)
        sink = gpudsp.map_sink(1000, 8)
        carrier = {"sample_start": 800, "duration": 0.2, "freq_lower": 0, "freq_upper": 1e3}
        sink.handle_active(pmt.to_pmt(carrier))  # Before the first row.
        feed(self.white("c", 8000), spectrum, sink)
        for _ in range(2):
            np.testing.assert_allclose(sink.latest().boxes, [(0, -0.9, 1e3, 0.9)])
            sink.handle_active(pmt.to_pmt(carrier | {"duration": 0.4}))
        sink.handle_targets(pmt.to_pmt(carrier | {"duration": 0.5}))
        sink.handle_active(pmt.to_pmt(carrier))  # Overtaken.
        np.testing.assert_allclose(sink.latest().boxes, [(0, -0.9, 1e3, 0.5)])

    def test_the_floor_lies_on_the_noise_of_the_spectrum(self):
        x = self.white("c", 64 * 4000)  # A power of 2 in 1 MHz.
        x[-64:] += 100
        spectrum = gpudsp.power_spectrum(64, samp_rate=1e6, center_freq=1e8)
        sink = feed(x, spectrum, gpudsp.map_sink(4000, 64))
        upper_half = {"start": 1e8, "step": 1e3}
        floor = {"col_axis": upper_half, "density": np.full(500, 2 / 1e6, np.float32)}
        sink.to_basic_block()._post(pmt.intern("floor"), pmt.to_pmt(floor))
        traces = sink.latest().traces
        self.assertEqual(np.isnan(traces["floor"]).tolist(), [True] * 32 + [False] * 32)
        np.testing.assert_allclose(traces["mean"][35:], traces["floor"][35:], rtol=0.08)
        self.assertAlmostEqual(traces["peak"][32], 100**2, delta=200)

    def test_pooling_loses_no_cell(self):
        for row, col in np.ndindex(11, 23):
            power = np.zeros((11, 23), np.float32)
            power[row, col] = 1
            small = pooled(power, 4, 5)
            self.assertEqual((small.shape, small.sum()), ((4, 5), 1))
        self.assertTrue(np.isfinite(decibels(np.float32([0, -1, np.nan, np.inf]))).all())

    def test_the_widget_shows_one_cell_where_its_axes_say(self):
        if not importlib.util.find_spec("pyqtgraph"):
            self.skipTest("pyqtgraph is absent")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        from PyQt5 import QtCore, QtWidgets

        x = np.ones((256, 4096), np.float32)
        x[41, 3001] = 1e4
        sink = feed(x, gpudsp.map_sink(256, 4096, "One cell"), tags=[frame_tag(0, 0)])
        with self.assertRaisesRegex(RuntimeError, "QApplication"):
            sink.qwidget()
        application = QtWidgets.QApplication([])
        view = sink.qwidget()
        view.resize(500, 300)
        view.show()
        view.refresh()
        application.processEvents()
        picture = view.grab().toImage()
        spot = view.plot.vb.mapViewToScene(QtCore.QPointF(15 * 3001, 8 - 2 * 41)).toPoint()
        near = [picture.pixelColor(spot.x() + i - 2, spot.y() + j - 2) for i, j in np.ndindex(5, 5)]
        self.assertGreater(max(colour.green() for colour in near), 200)
        self.assertLess(np.median([colour.green() for colour in near]), 50)
        self.assertEqual(view.plot.getAxis("bottom").labelText, "Range (km)")

        for points in {4: (9e3, -50), 5: (2e4, -99)}, {5: (3e4, -99)}:
            sink.handle_tracks(tracks(points))
            view.refresh()
        labels = [(each.toPlainText(), each.x()) for each in view.labels if each.isVisible()]
        self.assertEqual((labels, list(view.trails.xData[:2])), ([("5", 3e4)], [2e4, 3e4]))

    def test_no_toolkit_is_imported_until_it_is_needed(self):
        script = (
            "import sys; sys.modules.update(PyQt5=None, matplotlib=None, pyqtgraph=None)\n"
            "from gnuradio import gpudsp; gpudsp.map_sink(8, 8).qwidget()"
        )
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
        self.assertIn(b"map_sink needs PyQt5 and pyqtgraph", done.stderr)

    def test_a_frame_past_the_limit_ends_the_flowgraph_with_an_error(self):
        top, sink = gr.top_block(), gpudsp.map_sink(2**28, 16)
        top.connect(qa.source_of(self.powers(4, 16), repeat=True), sink)
        top.run()
        self.assertIn("must be at most 2^28", sink.error())

    def test_other_keys_in_an_axis_are_ignored(self):
        tag = qa.make_tag(0, "frame", pmt.to_pmt({"row_axis": 3, "col_axis": RANGE | {"x": 1}}))
        shown = feed(self.powers(8, 16), gpudsp.map_sink(8, 16), tags=[tag]).latest()
        self.assertEqual((shown.row_axis.name, shown.col_axis.step), ("row", 15))

    def test_bad_arguments(self):
        for name in "rows", "cols", "db_range", "update_time":
            for value in 0, -1, np.nan, np.inf, 1e30, (), "", [np.nan], [[]]:
                given = {"rows": 8, "cols": 8, name: value}
                self.assert_refused(f"{name} is .*, but must", gpudsp.map_sink, **given)
        self.assert_refused("rows is 0", gpudsp.map_sink, 0, 8)
        self.assert_refused("cols is 1.5", gpudsp.map_sink, 8, 1.5)
        self.assert_refused(r"db_range is \(0, -9\)", gpudsp.map_sink, 8, 8, db_range=(0, -9))
        self.assert_refused("update_time is 0", gpudsp.map_sink, 8, 8, update_time=0)


# Runs a command, and closes its window once that shows a mark after the run's end. Of a waterfall,
# it prints the length, and by how many dB the floor lies over the spectrum.
WATCHER = """
import importlib, sys
import numpy as np
from PyQt5 import QtCore, QtWidgets

def look():
    for window in application.topLevelWidgets():
        if isinstance(window, QtWidgets.QMainWindow):
            view, status = window.centralWidget(), window.statusBar().currentMessage()
            if "(ended)" in status and (len(view.points.data) or not view.boxes.path().isEmpty()):
                if view.traces and window.isVisible():
                    floor, mean = (view.traces.lines[name].yData for name in ("floor", "mean"))
                    if floor is None or not len(floor):
                        return
                    print(view.plot.vb.viewRect().height(), np.median(floor) - np.median(mean))
                window.close()

application, timer = QtWidgets.QApplication([]), QtCore.QTimer(timeout=look)
timer.start(50)
sys.exit(importlib.import_module(f"gnuradio.gpudsp.commands.{sys.argv.pop(1)}").main())
"""


@unittest.skipUnless(importlib.util.find_spec("pyqtgraph"), "pyqtgraph is absent")
class Windows(qa.CommandCase):
    def assert_marked(self, x, words):
        x.astype(np.complex64).tofile(self.folder / "x.cf32")
        command = [sys.executable, "-c", WATCHER, *words.split(), "x.cf32", "--gui", "--quiet"]
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        return subprocess.check_output(command, cwd=self.folder, env=offscreen, timeout=120)

    def test_the_targets_of_a_single_frame(self):
        echo = np.roll(np.tile(gpudsp.chirp(32, 8e6, 10e6, 256), 32), 50)
        words = "--rate 10M --freq 5.8G --samples 256 --pulses 32 --bandwidth 8M --chirp-samples 32"
        self.assert_marked(echo + self.white("c", len(echo)), f"radar {words}")

    def test_a_burst_that_lasts_to_the_end_of_a_recording_that_fills_the_window(self):
        x = self.white("c", 40_000)
        x[-3000:] += 10 * np.exp(1j * np.arange(3000))
        seconds, floor_db = map(float, self.assert_marked(x, "scan --rate 1M").split())
        self.assertAlmostEqual(seconds, 0.04, delta=0.001)
        self.assertAlmostEqual(floor_db, 0, delta=1)

    def test_the_legend_lists_no_floor_where_there_is_none(self):
        script = """if True:
            import numpy as np, pyqtgraph as pg
            from types import SimpleNamespace as Fields
            from gnuradio.gpudsp.display.map_view import TracePlot
            application, power, axis = pg.mkQApp(), np.ones(8), Fields(start=0, step=1)
            plot, traces = TracePlot(pg.PlotItem()), dict(peak=power, mean=power)
            for _ in range(2):
                plot.draw(Fields(traces=traces, power=power[None], col_axis=axis))
            print(*(label.text for _, label in plot._legend.items))"""
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        listed = subprocess.check_output([sys.executable, "-c", script], env=offscreen, timeout=120)
        self.assertEqual(listed, b"peak mean\n")


if __name__ == "__main__":
    qa.main()
