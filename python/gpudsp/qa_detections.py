# SPDX-License-Identifier: GPL-3.0-or-later
"""Detections as messages and arrays, and the targets made of them."""

import itertools

import numpy as np
import pmt
import qa_cfar_model as model
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

AXES = {
    "row_axis": {"name": "velocity", "unit": "m/s", "start": 8.0, "step": -0.5},
    "col_axis": {"name": "range", "unit": "m", "start": 100.0, "step": 3.0},
}


def scene(*humps):
    """A frame of ones with Gaussian humps, for which a parabola through the logs is exact."""
    rows, cols = np.ogrid[:32, :96]
    shapes = [p * np.exp(-((rows - r) ** 2) - (cols - c) ** 2) for r, c, p in humps]
    return np.max([np.ones((32, 96)), *shapes], 0).astype(np.float32)


def detector(**settings):
    return gpudsp.cfar_2d(32, 96, 4, 3, factor=20, **settings)


class Detections(qa.Case):
    def test_find_lists_the_map_with_its_noise(self):
        frames = self.powers(3, 45, 170)
        for method, window in itertools.product(
            ("ca", "go", "so", "os", "median"), ("box", "cross")
        ):
            with self.subTest(method, window=window):
                kernel = gpudsp.kernel.cfar_2d(45, 170, 3, 1, window, method, pfa=0.01)
                hits = kernel.find(frames)
                places = hits["frame"], hits["row"], hits["col"]
                listed = np.zeros_like(frames)
                listed[places] = hits["power"]
                np.testing.assert_array_equal(listed, kernel.detect(frames))
                self.assertEqual(len(hits), np.count_nonzero(listed))
                self.assertTrue(len(hits) > 100 and (np.diff(hits["power"]) <= 0).all())
                noise = np.stack([model.noise(f, (3, 3), (1, 1), window, method) for f in frames])
                np.testing.assert_allclose(hits["noise"], noise[places], rtol=5e-6)

    def test_messages_of_many_batches_agree_with_find(self):
        frames, settings = self.powers(150, 20, 1000), (20, 1000, 2, 1, "cross", "go", 1e-3)
        block, hits = gpudsp.cfar_2d(*settings), gpudsp.kernel.cfar_2d(*settings).find(frames)
        got = qa.messages(frames.reshape(-1, 1000), block)
        self.assertEqual([m["frame"] for m in got], list(range(150)))
        for message in got:
            own = hits[hits["frame"] == message["frame"]]
            self.assertEqual(message["count"], len(own))
            for key in "row", "col", "power", "noise":
                np.testing.assert_array_equal(message[key], own[key])
        self.assertEqual(block.stats()["bytes_downloaded"], 0)

    def test_a_frame_in_which_every_cell_fires(self):
        frame = 1 + self.powers(512, 4096)
        (message,) = qa.messages(frame, gpudsp.cfar_2d(512, 4096, 4, 1, factor=1e-3))
        self.assertEqual(message["count"], frame.size)
        self.assertEqual(message["peak"].sum(), 4096)
        self.assertTrue((np.diff(message["power"]) <= 0).all())
        np.testing.assert_array_equal(message["power"], frame[message["row"], message["col"]])
        self.assertGreater(message["power"][-1], np.quantile(frame, 0.99))

    def test_a_full_message_keeps_peaks_first_and_tells_if_it_cannot(self):
        humps = (10, 20, 9e5), (16, 80, 5e5), (24, 50, 30)
        frames = np.concatenate([scene(*humps), scene(), scene(humps[2]), scene(*humps)])
        whole = qa.messages(frames, detector())
        for maximum, peaks in (6, [10, 16, 24]), (3, [10, 16, 24]), (2, [10, 16]):
            block = detector()
            block.set_max_detections(maximum)
            with qa.captured_log() as log:
                got = qa.messages(frames, block)
                self.assertEqual("more than max_detections" in log(), maximum == 2)
            self.assertEqual([m["count"] for m in got], [len(m["row"]) for m in whole])
            self.assertEqual(
                [m["row"][m["peak"] == 1].tolist() for m in got], [peaks, [], [24], peaks]
            )
            others = whole[0]["power"][whole[0]["peak"] == 0][: maximum - len(peaks)]
            want = sorted([*others, *(hump[2] for hump in humps[: len(peaks)])], reverse=True)
            self.assertEqual(got[3]["power"].tolist(), want)

    def test_a_peak_has_the_noise_and_the_ridges_around_it(self):
        frame = 2 * scene()
        frame[8, 10:50], frame[:, 70] = 500, 500
        frame[[8, 20, 20], [30, 70, 40]] = 3e3, 2e3, 1e3
        (message,) = qa.messages(frame, detector(method="median"))
        self.assertEqual(message["ridge"][:3].tolist(), [1, 2, 0])
        self.assertEqual(message["floor"][:3].tolist(), [2, 2, 2])

    def test_peaks_and_their_offsets(self):
        frame = scene((10.3, 20.8, 9e3), (0, 95, 5e3), (24, 60.5, 2e3))
        (message,) = qa.messages(frame, detector())
        peaks = message["peak"] == 1
        self.assertGreater(message["count"], 15)
        np.testing.assert_allclose(
            (message["row"] + message["row_frac"])[peaks], [10.3, 0, 24], atol=1e-4
        )
        np.testing.assert_allclose(
            (message["col"] + message["col_frac"])[peaks], [20.8, 95, 60.5], atol=1e-4
        )
        self.assertEqual(len(gpudsp.kernel.cfar_2d(32, 96, 4, 3, factor=20).find(frame, True)), 3)

    def test_a_peak_across_a_wrapped_edge_is_one(self):
        frame = np.roll(scene((15.6, 40, 9e3)), 16, 0)
        (message,) = qa.messages(frame, detector(edge="wrap"))
        self.assertEqual(message["row"][message["peak"] == 1].tolist(), [0])
        self.assertAlmostEqual(message["row_frac"][0], -0.4, places=4)

    def test_a_message_carries_its_frames_tag(self):
        tags = [qa.make_tag(32, "frame", pmt.to_pmt({"frame": 70, "site": "roof"}))]
        got = qa.messages(np.tile(scene(), (3, 1)), detector(), tags=tags)
        self.assertEqual(
            [(m["frame"], m.get("site")) for m in got], [(0, None), (70, "roof"), (71, None)]
        )
        self.assertEqual([(m["count"], len(m["row"])) for m in got], [(0, 0)] * 3)

    def test_single_rows_send_no_empty_messages(self):
        got = qa.messages(scene((7, 30, 50)), gpudsp.cfar_2d(1, 96, 4, 2, factor=20))
        self.assertEqual([(m["frame"], m["col"].tolist()) for m in got], [(7, [30])])

    def test_a_streams_detections_have_positions_and_times(self):
        x, places = np.ones(2_500_000, np.float32), [0, 3000, 3050, 1_200_000, 2_400_000]
        x[places] = 100, 200, 300, 400, 500
        tags = qa.radio_tags(0, 0.75, rx_rate=1e6) + qa.radio_tags(3020, 5)
        got = qa.messages(x, gpudsp.cfar_1d(8, 2, factor=10), tags=tags)
        self.assertEqual([at for m in got for at in m["offset"]], places)
        self.assertEqual([p for m in got for p in m["power"] / m["noise"]], x[places].tolist())
        times = [qa.seconds_of(m["rx_time"]) + t for m in got for t in m["time_offset"]]
        np.testing.assert_allclose(times, [0.75, 0.753, 5.00003, 6.19698, 7.39698], atol=1e-9)


class Targets(qa.Case):
    def targets(self, tag, **settings):
        frame = scene((10.3, 20.8, 9e3), (24, 60, 300), (16, 80, 5e3))
        then = [(gpudsp.target_extractor(**settings), "detections", "targets")]
        tags = [qa.make_tag(0, "frame", pmt.to_pmt(tag))]
        (message,) = qa.messages(frame, detector(), tags=tags, then=then)
        return message

    def test_peaks_come_in_the_axes_units(self):
        got = self.targets({"frame": 4, "rx_time": (5, 0.25), **AXES})
        self.assertEqual((got["frame"], got["rx_time"]), (4, (5, 0.25)))
        self.assertEqual((got["row"].tolist(), got["col"].tolist()), ([10, 16, 24], [21, 80, 60]))
        np.testing.assert_allclose(got["range"], [162.4, 340, 280], atol=1e-3)
        np.testing.assert_allclose(got["velocity"], [2.85, 0, -4], atol=1e-3)
        self.assertAlmostEqual(got["snr_db"][2], 10 * np.log10(300), places=3)

    def test_every_row_of_a_spectrum_has_its_frequency_and_time(self):
        x = self.white("c", 640) + np.exp(2j * np.pi * np.arange(640) / 4).astype(np.complex64) * 30
        chain = gpudsp.power_spectrum(64, 2), gpudsp.cfar_2d(1, 64, 8, 2, factor=100)
        then = [(gpudsp.target_extractor(), "detections", "targets")]
        got = qa.messages(x, *chain, tags=qa.radio_tags(0, 7, rx_rate=128, rx_freq=1e3), then=then)
        np.testing.assert_allclose([m["frequency"] for m in got], [[1032]] * 5, atol=0.1)
        self.assertEqual([qa.seconds_of(m["rx_time"]) for m in got], [7, 8, 9, 10, 11])

    def test_weak_and_excluded_peaks_are_left_out(self):
        clutter = (-0.1, 0.1, 0, np.inf)
        self.assertEqual(self.targets(AXES, min_snr_db=30, exclude=[clutter])["row"].tolist(), [10])
        self.assertEqual(self.targets({"a": 1}, exclude=[(9, 17, 0, 96)])["row"].tolist(), [24])

    def test_a_ridge_is_sidelobes_only_beside_a_much_stronger_peak(self):
        for strongest, cols in (2e6, [80]), (5e5, [80, 30]):
            frame = scene()
            frame[8, 10:50] = 500
            frame[8, [30, 80]] = 1e3, strongest
            then = [(gpudsp.target_extractor(28), "detections", "targets")]
            (found,) = qa.messages(frame, detector(method="median"), then=then)
            self.assertEqual(found["col"].tolist(), cols)

    def test_another_detectors_messages_get_a_warning(self):
        then = [(gpudsp.target_extractor(), "detections", "targets")]
        with qa.captured_log() as log:
            self.assertEqual(
                qa.messages(self.powers(99), gpudsp.cfar_1d(4, 0, factor=1), then=then), []
            )
            self.assertIn("not from cfar_2d", log())

    def test_a_users_own_detections_are_taken_if_their_cells_exist(self):
        top, extractor, store = gr.top_block(), gpudsp.target_extractor(), blocks.message_debug()
        top.msg_connect(extractor, "targets", store, "store")
        self.sender, ones = qa.Sender(top, extractor, "detections"), np.ones(2, np.float32)
        fields = {"row": np.int32([0, 0]), "power": 100 * ones, "noise": ones}
        fields |= {"peak": np.uint8(ones), "row_frac": 0 * ones, "col_frac": 0 * ones}
        with qa.captured_log() as log:
            self.start(top)
            for col in -(2**31), 9:
                self.sender.send(pmt.to_pmt(fields | {"col": np.int32([0, col])}))
            self.seconds_until(store.num_messages)
            self.assertIn("col is -2147483648", log())
        self.assertEqual(pmt.to_python(store.get_message(0))["snr_db"].tolist(), [20, 20])

    def test_bad_arguments(self):
        self.assert_refused("min_snr_db is nan", gpudsp.target_extractor, np.nan)
        self.assert_refused("exclude is .* low bound", gpudsp.target_extractor, 0, [(2, 1, 0, 0)])
        self.assert_refused("exclude is .*row_lo", gpudsp.target_extractor, 0, [(2, 1)])
        self.assert_refused("max_detections is -1", detector().set_max_detections, -1)


if __name__ == "__main__":
    qa.main()
