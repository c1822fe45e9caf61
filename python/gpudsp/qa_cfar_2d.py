# SPDX-License-Identifier: GPL-3.0-or-later
import itertools

import numpy as np
import qa_cfar_model as model
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

METHODS = "ca", "go", "so", "os"
WINDOWS = "box", "cross"


class Cfar2d(qa.Case):
    def check(self, shape, train, guard, window, method, edge=("shrink", "shrink"), rank=0):
        with self.subTest(method, shape=shape, train=train, guard=guard, window=window, edge=edge):
            frames = self.powers(2, *shape)
            detector = gpudsp.kernel.cfar_2d(
                *shape, train, guard, window, method, factor=1.5, rank=rank, edge=edge
            )
            want = 1.5 * model.noise(frames[1], train, guard, window, method, rank, edge)
            np.testing.assert_allclose(detector.threshold(frames)[1], want, rtol=5e-6)
            model.assert_verdicts(detector.detect(frames)[1], frames[1], want)

    def test_random_windows_match_the_definition(self):
        for method, window, _ in itertools.product((*METHODS, "median"), WINDOWS, range(8)):
            shape = self.size_up_to(110), self.size_up_to(420)
            train, guard = self.rng.integers(0, 7, 2), self.rng.integers(0, 4, 2)
            train[self.rng.integers(2)] += 1
            fits = 2 * (train + guard) < shape
            edge = [self.rng.choice(["shrink", "clamp", "wrap"][: 2 + f]) for f in fits.tolist()]
            self.check(shape, train, guard, window, method, edge)

    def test_frames_of_several_tiles_with_long_arms(self):
        for method, edge in zip(METHODS, ("clamp", "shrink", "wrap", "shrink")):
            self.check((131, 517), (16, 19), (8, 2), "cross", method, (edge, edge))
            self.check((101, 331), (15, 2), (0, 1), "box", method, (edge, edge))
            self.check((70, 341), (1, 17), (0, 16), "box", method, (edge, edge))

    def test_windows_larger_than_a_tile_or_the_frame(self):
        for method, window in itertools.product(METHODS, WINDOWS):
            self.check((4, 5), (9, 30), (1, 2), window, method)
            self.check((4, 5), (9, 30), (1, 2), window, method, ("clamp", "clamp"))
            self.check((1, 3000), (0, 250), (0, 3), window, method)
            self.check((700, 1), (200, 0), (5, 0), window, method)
            self.check((9, 40), (1, 1500), (0, 0), window, method)
        self.check((1, 50), (0, 40_000), (0, 1), "cross", "go")
        self.check((2, 50), (0, 40_000), (0, 1), "box", "os")

    def test_screening_a_box_loses_no_detection(self):
        """Thresholds are computed for every cell, and verdicts alone are screened."""
        for edge, pfa, rank in itertools.product(
            ("wrap", *qa.slow("shrink", "clamp")), (1e-2, *qa.slow(1e-4)), (0, *qa.slow(200))
        ):
            frames = self.powers(3, 70, 301) * np.geomspace(1, 30, 301, dtype=np.float32)
            frames[1, self.rng.integers(70, size=400), self.rng.integers(301, size=400)] *= 12
            frames[2, :, 100:120], frames[2, 30:33] = 0, np.nan
            detector = gpudsp.kernel.cfar_2d(
                70, 301, (6, 9), 2, "box", "os", pfa, 0, rank, edge=edge
            )
            want = np.where(frames >= detector.threshold(frames), frames, 0)
            np.testing.assert_array_equal(detector.detect(frames), want)
            self.assertGreater(np.count_nonzero(want), 50)

    def test_the_median_estimates_the_mean_of_any_looks(self):
        for looks in 1, 8:
            frame = self.powers(looks, 200, 1000).mean(0)
            detector = gpudsp.kernel.cfar_2d(200, 1000, 8, 1, "box", "median", 1e-2, looks=looks)
            self.assertAlmostEqual(
                detector.threshold(frame).mean() / detector.factor(), 1, delta=0.01
            )
            self.assertAlmostEqual(np.mean(detector.detect(frame) > 0), 1e-2, delta=1e-3)

    def test_the_lowest_and_the_highest_rank(self):
        for rank in 1, 16:
            self.check((20, 30), (4, 4), (1, 1), "cross", "os", rank=rank)

    def test_a_cell_on_its_threshold_is_a_detection_unless_it_is_zero(self):
        for method, window in itertools.product(METHODS, WINDOWS):
            detector = gpudsp.kernel.cfar_2d(40, 50, 5, 2, window, method, factor=1)
            self.assertTrue(detector.detect(np.full((40, 50), 3)).all())
            self.assertFalse(detector.detect(np.zeros((40, 50))).any())

    def test_a_wild_cell_changes_only_the_windows_that_hold_it(self):
        frame = self.powers(80, 300)
        for method, window, wild in itertools.product(METHODS, WINDOWS, (1e30, np.inf, np.nan)):
            with self.subTest(method, window=window, wild=wild):
                holds = np.zeros(frame.shape, bool)
                holds[21:60, 131:170] = np.any(model.group_masks((17, 17), (2, 2), window), 0)
                detector = gpudsp.kernel.cfar_2d(80, 300, 17, 2, window, method, factor=2)
                spoiled = frame.copy()
                spoiled[40, 150] = wild
                got, want = (detector.threshold(f)[~holds] for f in (spoiled, frame))
                np.testing.assert_array_equal(got, want)

    def test_the_block_gives_both_outputs_of_many_frames(self):
        frames, settings = self.powers(11, 64, 1000), (64, 1000, (3, 8), 1, "box", "go", 1e-2)
        block, kernel = gpudsp.cfar_2d(*settings), gpudsp.kernel.cfar_2d(*settings)
        sinks = qa.run_ports(frames.reshape(-1, 1000), block, ports=2, dtype=np.float32)
        for sink, want in zip(sinks, (kernel.detect(frames), kernel.threshold(frames))):
            np.testing.assert_array_equal(sink.items.reshape(frames.shape), want)

    def test_no_output_need_be_connected(self):
        top, block = gr.top_block(), gpudsp.cfar_2d(8, 16, 2, 1)
        top.connect(qa.source_of(self.powers(83, 16)), block)
        top.run()
        self.assertEqual(block.nitems_read(0), 83)
        self.assertEqual((block.error(), block.stats()["bytes_downloaded"]), ("", 0))

    def test_frames_cut_short_are_zeros_with_a_warning(self):
        rows = np.ones((8 + 3 + 8 + 8 + 5, 20), np.float32)
        rows[:, 7] = 50
        block = gpudsp.cfar_2d(8, 20, (0, 3), 0, factor=10)
        with qa.captured_log() as log:
            sink = qa.run(rows, block, tags=[qa.make_tag(11, "frame")], dtype=np.float32)
            self.assertIn("only 3 of 8 rows", log())
        self.assertEqual(np.flatnonzero(sink.items[:, 7]).tolist(), [*range(8), *range(11, 27)])
        self.assertEqual((len(sink.items), sink.tags), (32, [(11, "frame", True)]))

    def test_after_unlock_a_tagged_stream_is_in_step_again(self):
        # Only a frame's middle row stands out in its column, and only if the frame is whole.
        frame = np.ones((7, 16), np.float32)
        frame[[0, 3, 6]] = [[100], [30], [100]]
        top = gr.top_block()
        block = gpudsp.cfar_2d(7, 16, (2, 0), 0, factor=20, edge=("wrap", "shrink"))
        source = qa.source_of(frame, [qa.make_tag(0, "frame")], repeat=True)
        top.connect(source, blocks.throttle(64, 3000), block)
        sink = qa.Sink(top, block, dtype=np.float32)
        self.start(top)
        for _ in range(4):
            self.seconds_until(lambda: block.nitems_written(0) > 300)
            top.lock()
            top.unlock()
        self.assertEqual(np.unique(sink.items).tolist(), [0, 30])

    def test_decibels_get_one_warning(self):
        detector = gpudsp.kernel.cfar_2d(16, 16, 2, 1)
        with qa.captured_log() as log:
            detector.detect(self.powers(16, 16))
            self.assertNotIn("dB", log())
            for _ in range(3):
                detector.detect(10 * np.log10(self.powers(16, 16)))
            self.assertEqual(log().count("looks like dB"), 1)

    def test_one_row_or_column_holds_pfa_with_one_number_for_train(self):
        x = self.powers(1000, 2000)
        for shape, method, edge in itertools.product(
            ((1, 2000), (2000, 1)), ("ca", "os"), ("shrink", "clamp", "wrap")
        ):
            with self.subTest(method, shape=shape, edge=edge):
                detector = gpudsp.kernel.cfar_2d(*shape, 16, 2, method=method, pfa=1e-3, edge=edge)
                hits = detector.detect(x.reshape(-1, *shape)).reshape(x.shape)[:, 18:-18]
                self.assertAlmostEqual(np.count_nonzero(hits) / hits.size, 1e-3, delta=1e-4)

    def test_looks_follow_the_average_in_the_frame_tags(self):
        averages, cols = [16] * 3 + [1] * 2 + [4] * 3, 64
        tags = [
            qa.make_tag(at, "frame", qa.pmt.to_pmt({"average": averages[at]})) for at in (0, 3, 5)
        ]

        def factor(looks):
            return gpudsp.cfar_2d(1, cols, 8, 1, looks=looks).factor()

        for options, looks in ({}, averages), ({"looks": 2}, [2] * 8):
            block, ones = gpudsp.cfar_2d(1, cols, 8, 1, **options), np.ones((8, cols), np.float32)
            _, threshold = qa.run_ports(ones, block, ports=2, tags=tags, dtype=np.float32)
            np.testing.assert_allclose(threshold.items[:, 32], list(map(factor, looks)), rtol=1e-6)

    def test_bad_arguments(self):
        for make in gpudsp.cfar_2d, gpudsp.kernel.cfar_2d:
            self.assert_refused("rows is 0", make, 0, 8, 1, 1)
            self.assert_refused("cols is -8", make, 8, -8, 1, 1)
            self.assert_refused("rows times cols .* 268435456", make, 2**15, 2**15, 1, 1)
            self.assert_refused("train is 0", make, 8, 8, 0, 1)
            self.assert_refused("train is .* pair", make, 8, 8, (1, 2, 3), 1)
            self.assert_refused("guard is -1", make, 8, 8, 1, (0, -1))
            self.assert_refused("window is 'ring'.*'cross'", make, 8, 8, 1, 1, "ring")
            self.assert_refused("edge is 'mirror'", make, 8, 8, 1, 1, edge=("wrap", "mirror"))
            self.assert_refused('is 9, .* rows .8. .*"wrap"', make, 8, 80, 3, 1, edge="wrap")
            self.assert_refused("rank is 17, .* 16", make, 8, 8, 1, 1, method="os", rank=17)
            self.assert_refused("looks is -1", make, 8, 8, 1, 1, looks=-1)
            self.assert_refused("factor is -2", make, 8, 8, 1, 1, factor=-2)
            self.assert_refused("pfa is nan", make, 8, 8, 1, 1, pfa=np.nan)

    def test_77_ghz_map(self):
        chirps = self.recording("fmcw_77ghz/simple_frame_1.sigmf-data").reshape(128, 128)
        spectrum = np.fft.fft2(chirps * np.outer(np.hanning(128), np.hanning(128)))
        power = abs(np.fft.fftshift(spectrum, 0)) ** 2
        hits = gpudsp.kernel.cfar_2d(128, 128, 4, 2, edge="wrap").detect(power)
        self.assertEqual(np.count_nonzero(hits), 68)
        self.assertGreater(hits[56, 41], 0)


if __name__ == "__main__":
    qa.main()
