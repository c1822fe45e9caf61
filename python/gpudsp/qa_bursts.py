# SPDX-License-Identifier: GPL-3.0-or-later
"""power_spectrum and burst_detector."""

import numpy as np
import qa_support as qa
from gnuradio import fft, gpudsp

BINS, AVERAGE, RATE = 64, 4, 2e6
ROW = BINS * AVERAGE


class PowerSpectrum(qa.Case):
    def test_rows_match_float64(self):
        cases = (64, 1, 9000), (125, 7, 700_000), (8, 50_000, 900_000), (5000, 3, 70_000)
        for size, average, count in cases:
            with self.subTest(size=size, average=average):
                x, window = self.white("c", count), np.hanning(size)
                whole = x[: count - count % (size * average)].reshape(-1, average, size)
                power = abs(np.fft.fftshift(np.fft.fft(whole * window), -1) / window.sum()) ** 2
                got = qa.run(x, gpudsp.power_spectrum(size, average), dtype=np.float32).items
                self.assert_near(got, power.mean(1))

    def test_overlapped_rows_match_float64(self):
        for size, average, overlap, hop, count, call_size in (
            (64, 1, 0.5, 32, 9000, 3),
            (125, 7, 0.3, 87, 700_000, None),
            (16, 2, 0.999, 1, 40_000, None),
            (56_000, 1, 0.75, 14_000, 500_000, None),
        ):
            with self.subTest(size=size, overlap=overlap):
                x, window = self.white("c", count), np.hanning(size)
                frames = np.lib.stride_tricks.sliding_window_view(x, size)[::hop]
                whole = frames[: len(frames) - len(frames) % average].reshape(-1, average, size)
                power = abs(np.fft.fftshift(np.fft.fft(whole * window), -1) / window.sum()) ** 2
                for before in (), (gpudsp.multiply_const_cc(1),):
                    block = gpudsp.power_spectrum(size, average, overlap=overlap)
                    got = qa.run(x, *before, block, dtype=np.float32, call_size=call_size).items
                    self.assert_near(got, power.mean(1))

    def test_overlapped_rows_are_tagged_from_their_first_sample(self):
        tags = qa.radio_tags(0, 2, rx_rate=6400, rx_freq=1e5) + qa.radio_tags(208, 9)
        block = gpudsp.power_spectrum(64, 2, overlap=0.75)
        sink = qa.run(self.white("c", 999), block, tags=tags, dtype=np.float32)
        values = [(t.offset, str(t.key), qa.pmt.to_python(t.value)) for t in sink.block.tags()]
        frames = {at: value for at, key, value in values if key == "frame"}
        self.assertEqual({at: f["sample_start"] for at, f in frames.items()}, {0: 0, 5: 160})
        for frame, seconds in (frames[0], 2), (frames[5], 9 - 48 / 6400):
            self.assertAlmostEqual(qa.seconds_of(frame["rx_time"]), seconds, places=9)
            self.assertEqual((frame["row_samples"], frame["average"]), (32, 1))
            self.assertEqual(
                (frame["row_axis"]["step"], frame["col_axis"]["start"]), (0.005, 96_800)
            )
        self.assertIn((0, "rx_rate", 200), values)
        for overlap in -0.1, 1:
            self.assert_refused("overlap is", gpudsp.power_spectrum, 64, overlap=overlap)

    def test_detectors_keep_their_false_alarm_rate_and_place_after_overlap(self):
        x = self.white("c", 2**20)
        for window, average, overlap in ("hann", 8, 0.5), ("none", 8, 0.75), ("none", 4, 0.75):
            spectra = gpudsp.power_spectrum(256, average, window, overlap=overlap)
            cfar = gpudsp.cfar_2d(1, 256, (0, 32), (0, 2), pfa=1e-3)
            self.assertLess(np.mean(qa.run(x, spectra, cfar, dtype=np.float32).items > 0), 1e-3)
        x[51200:76800] += 3
        chain = gpudsp.power_spectrum(64, 8, overlap=0.5), gpudsp.burst_detector(64, 32, 1e-12)
        (found,) = qa.messages(x, *chain, port="bursts")
        got = found["sample_start"], found["sample_count"]
        np.testing.assert_allclose(got, (51200, 25600), atol=256)

    def test_rows_that_overlap_each_other_keep_their_samples(self):
        x = self.white("c", 2**15)
        x[12800:19200] += 9
        chain = gpudsp.power_spectrum(64, overlap=0.5), gpudsp.burst_detector(64, 128, 1e-12)
        found = max(qa.messages(x, *chain, port="bursts"), key=lambda each: each["snr_db"])
        np.testing.assert_allclose(
            (found["sample_start"], found["sample_count"]), (12800, 6400), atol=64
        )

        chain = gpudsp.power_spectrum(64, overlap=0.5), gpudsp.cfar_2d(1, 64, 8, 3, factor=200)
        starts = [message["sample_span"]["start"] for message in qa.messages(x, *chain)]
        np.testing.assert_allclose((starts[0], starts[-1]), (12800, 19200 - 64), atol=64)

    def test_a_unit_tone_reads_one_in_any_window(self):
        tone = np.exp(-2j * np.pi * 5 / 64 * np.arange(256)).astype(np.complex64)
        names = "none hann blackman_harris kaiser flattop nuttall_cfd welch parzen exponential"
        for window in *names.split(), "riemann", "gaussian", "tukey", fft.window.WIN_HAMMING:
            row = qa.run(tone, gpudsp.power_spectrum(64, 4, window), dtype=np.float32).items[0]
            self.assertAlmostEqual(row[32 - 5], 1, places=5)

    def test_tags_override_the_arguments(self):
        block = gpudsp.power_spectrum(BINS, AVERAGE, samp_rate=643, center_freq=1000)
        tags = qa.radio_tags(0, rx_rate=640) + qa.radio_tags(
            2 * ROW + 64, 9.5, rx_rate=6400, rx_freq=1e5
        )
        sink = qa.run(self.white("c", 5 * ROW), block, tags=tags, dtype=np.float32)
        frames = {
            t.offset: qa.pmt.to_python(t.value) for t in sink.block.tags() if str(t.key) == "frame"
        }
        axes = [
            (at, f["col_axis"]["start"], f["col_axis"]["step"], f["average"])
            for at, f in frames.items()
        ]
        self.assertEqual(sorted(axes), [(0, 680, 10, 4), (2, 96_800, 100, 4)])
        self.assertNotIn("rx_time", frames[0])
        self.assertAlmostEqual(qa.seconds_of(frames[2]["rx_time"]), 9.49, places=9)

    def test_behind_a_stock_decimator_the_arguments_override_the_tags(self):
        tags = qa.radio_tags(0, 3, rx_freq=1e5, rx_rate=6400)
        tags += qa.radio_tags(20 * ROW, 9, rx_freq=1e5, rx_rate=6400)
        for samp_rate, start, step, warnings in (640, 680, 10, 1), (1, 96_800, 100, 0):
            block = gpudsp.power_spectrum(BINS, AVERAGE, samp_rate=samp_rate, center_freq=1000)
            with qa.captured_log() as log:
                chain = qa.blocks.keep_one_in_n(8, 10), block
                sink = qa.run(self.white("c", 50 * ROW), *chain, tags=tags, dtype=np.float32)
                self.assertEqual(log().count("rx_rate tag says 6400"), warnings)
            frames = [qa.pmt.to_python(t.value) for t in sink.block.tags() if str(t.key) == "frame"]
            got = [
                (f["col_axis"]["start"], f["col_axis"]["step"], qa.seconds_of(f["rx_time"]))
                for f in frames
            ]
            self.assertEqual(got, [(start, step, 3), (start, step, 9)])

    def test_bad_arguments(self):
        self.assert_refused("fft_size is 0", gpudsp.power_spectrum, 0)
        self.assert_refused("average is 0", gpudsp.power_spectrum, 64, 0)
        self.assert_refused("window is 'hanning'", gpudsp.power_spectrum, 64, 1, "hanning")
        self.assert_refused("samp_rate is -1", gpudsp.power_spectrum, 64, samp_rate=-1)
        self.assert_refused("center_freq is inf", gpudsp.power_spectrum, 64, center_freq=np.inf)


class BurstDetector(qa.Case):
    def setUp(self):
        super().setUp()
        self.x = self.white("c", 3600 * ROW)

    def add_tone(self, first, end, offset):
        n = np.arange(first * ROW, end * ROW)
        self.x[n] += 4 * np.exp(2j * np.pi * offset / BINS * n)

    def bursts(self, tags=(), call_size=None, **settings):
        spectrum = gpudsp.power_spectrum(BINS, AVERAGE, samp_rate=RATE, center_freq=433e6)
        detector = gpudsp.burst_detector(BINS, 40, **{"pfa": 1e-8, **settings})
        found = qa.messages(
            self.x, spectrum, detector, port="bursts", tags=tags, call_size=call_size
        )
        self.assertEqual(detector.error(), "")
        return sorted(found, key=lambda burst: burst["sample_start"])

    def assert_rows(self, found, *spans):
        got = [
            (b["sample_start"] / ROW, (b["sample_start"] + b["sample_count"]) / ROW) for b in found
        ]
        self.assertEqual(got, list(spans))

    def test_a_muted_start_teaches_nothing(self):
        self.add_tone(1000, 1010, 5)
        for rows in 20, 38, 40, 500:
            self.x[: rows * ROW] = 0
            self.assert_rows(self.bursts(), (1000, 1010))

    def test_decibels_get_one_warning(self):
        with qa.captured_log() as log:
            rows = np.log10(self.powers(100, BINS))
            qa.messages(rows, gpudsp.burst_detector(BINS, 8), port="bursts", call_size=10)
            self.assertEqual(log().count("looks like dB"), 1)

    def test_narrow_wide_and_long_bursts_are_found_once(self):
        self.add_tone(100, 103, -20)
        self.x[300 * ROW : 420 * ROW] *= 12
        self.add_tone(1000, 3500, 10)
        self.add_tone(2000, 2050, 20)
        for call_size in 7, 10_000_000:
            found = self.bursts(qa.radio_tags(0, 3.25), call_size)
            self.assert_rows(found, (100, 103), (300, 420), (1000, 3500), (2000, 2050))
        narrow, wide = found[:2]
        edges = [
            (b[k] - 433e6) / (RATE / BINS) for b in found[:2] for k in ("freq_lower", "freq_upper")
        ]
        # A Hann window puts a sixth of a tone's power in each bin beside it.
        np.testing.assert_allclose(edges, [-21.47, -18.53, -32.18, 31.18], atol=0.1)
        self.assertAlmostEqual(narrow["snr_db"], 10 * np.log10(16 / 2 * BINS / 1.5), delta=1.5)
        self.assertAlmostEqual(qa.seconds_of(wide["rx_time"]), 3.25 + 300 * ROW / RATE, places=9)
        self.assertAlmostEqual(wide["duration"], 120 * ROW / RATE)

    def test_a_brief_tone_within_a_band_that_is_keyed_with_it(self):
        rows = np.random.default_rng(1).exponential(size=(230, 256)).astype(np.float32)
        rows[30:190, 100] += 1e5
        rows[100, [100, 130]] = 1, 1e5
        rows[30:190, 126:142] += 100
        found = qa.messages(rows, gpudsp.burst_detector(256, 8, 1e-9), port="bursts")
        self.assertEqual([(b["sample_start"], b["sample_count"]) for b in found], [(30, 160)])

    def test_a_burst_that_the_stream_cuts_off_is_reported(self):
        self.add_tone(3500, 3600, 0)
        self.assert_rows(self.bursts(), (3500, 3600))

    def test_gaps_and_short_bursts(self):
        for first, end in (100, 110), (185, 190), (290, 300), (600, 602):
            self.add_tone(first, end, 5)
        self.assert_rows(self.bursts(), (100, 190), (290, 300), (600, 602))
        self.assert_rows(self.bursts(max_gap=100, min_rows=3), (100, 300))
        self.add_tone(3400, 3410, 5)
        self.assert_rows(self.bursts(max_gap=2800), (100, 3410))

    def test_a_wide_rise_becomes_the_floor_after_the_look_back(self):
        rows = self.powers(3000, BINS)
        rows[500:, 10:40] *= 30
        for relearn_rows, low, high in (10000, 2500, 2500), (1000, 800, 1200):
            detector = gpudsp.burst_detector(BINS, 16, relearn_rows=relearn_rows)
            (found,) = qa.messages(rows, detector, port="bursts")
            self.assertEqual(found["sample_start"], 500)
            self.assertTrue(low <= found["sample_count"] <= high, found)

    def test_a_retune_or_a_gap_ends_a_burst_but_a_repeated_tag_does_not(self):
        self.add_tone(900, 1100, 5)
        start, then = qa.radio_tags(0, 1), 1 + 1000 * ROW / RATE
        halves = (900, 1000), (1001, 1100)  # The tag's row may hold samples from before it.
        for tags, spans in (
            (qa.radio_tags(1000 * ROW, then, rx_freq=433e6), [(900, 1100)]),
            (qa.radio_tags(1000 * ROW, then, rx_freq=868e6), halves),
            (qa.radio_tags(1000 * ROW, then + 1e-3), halves),
        ):
            self.assert_rows(self.bursts(start + tags), *spans)

    def test_noise_fires_at_the_asked_rate(self):
        rows = self.rng.gamma(3, 1, (20_000, 256)).astype(np.float32)
        detector = gpudsp.burst_detector(256, 16, pfa=1e-4, looks=3, min_rows=1)
        count = len(qa.messages(rows, detector, port="bursts"))
        self.assertAlmostEqual(count, rows.size * 1e-4, delta=5 * (rows.size * 1e-4) ** 0.5)

    def test_any_shape_of_rows(self):
        for bins, count in (1, 900), (2, 3), (7, 1), (5000, 40):
            rows = self.powers(count, bins)
            rows[400:405] *= 1000
            source = rows if bins > 1 else rows[:, 0]
            found = qa.messages(source, gpudsp.burst_detector(bins, 32), port="bursts")
            self.assertEqual([each["sample_start"] for each in found], [400] * (count > 400))

    def test_bad_arguments(self):
        for name in "bins", "train", "pfa", "min_rows", "relearn_rows":
            self.assert_refused(
                f"{name} is 0", gpudsp.burst_detector, **{"bins": 8, "train": 8, name: 0}
            )
        for name in "looks", "max_gap":
            self.assert_refused(f"{name} is -1", gpudsp.burst_detector, 8, 8, **{name: -1})


if __name__ == "__main__":
    qa.main()
