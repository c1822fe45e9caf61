# SPDX-License-Identifier: GPL-3.0-or-later
"""Each point target is one report, however strong it or its neighbour is."""

import itertools

import numpy as np
import qa_support as qa
from gnuradio import gpudsp

BARKER = np.array([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1])
MTIS = "none", "mean", "two_pulse", "three_pulse"


class Fmcw:
    def __init__(self, samples=512):
        self.samples = samples

    def row(self, col):
        return np.exp(2j * np.pi * col * np.arange(self.samples) / self.samples)

    def block(self, pulses, mti):
        return gpudsp.range_doppler_fmcw(self.samples, pulses, 1, 1, 1, mti=mti)


class Chirp:
    samples = 512

    def __init__(self, length, share, window="hamming"):
        self.length, self.share, self.window = length, share, window

    def row(self, col):
        t = np.arange(self.samples) - col
        phase = np.pi * self.share / self.length * (t - self.length / 2) ** 2
        return np.exp(1j * phase) * (t >= 0) * (t < self.length)

    def block(self, pulses, mti):
        reference = gpudsp.chirp(self.length, self.share, 1)
        return gpudsp.range_doppler_pulse(512, pulses, reference, 1, 1, 0, self.window, mti=mti)


class Code:
    samples = 512

    def __init__(self, chips):
        self.chips = chips

    def row(self, col):
        places = np.arange(-1, len(self.chips) + 1)
        return np.interp(np.arange(self.samples) - col, places, np.pad(self.chips, 1))

    def block(self, pulses, mti):
        return gpudsp.range_doppler_pulse(512, pulses, self.chips, 1, 1, 0, "none", mti=mti)


WAVEFORMS = {
    "fmcw": Fmcw(),
    "short chirp": Chirp(32, 0.8),
    "narrow chirp": Chirp(64, 0.5),
    "long chirp": Chirp(200, 0.9),
}


class PointTargets(qa.Case):
    def reports(
        self, wave, scenes, pulses=64, mti="none", clutter=0, drop_sidelobes=True, **options
    ):
        """A scene is a list of (column, rows from zero Doppler, its best cell's dB over noise)."""

        def maps(x):
            rows = np.reshape(x, (-1, wave.samples)).astype(np.complex64)
            power = qa.run(rows, wave.block(pulses, mti), dtype=np.float32).items
            return power.reshape(-1, pulses, wave.samples)

        noise = self.white("c", len(scenes) * pulses * wave.samples)
        x = noise.reshape(len(scenes), pulses, -1) + clutter
        echoes = [
            np.outer(np.exp(2j * np.pi * row * np.arange(pulses) / pulses), wave.row(col))
            for scene in scenes
            for col, row, _ in scene
        ]
        units = iter(echoes / np.sqrt(maps(echoes).max((1, 2), keepdims=True) / maps(noise).mean()))
        for frame, scene in zip(x, scenes):
            frame += sum(next(units) * 10 ** (snr_db / 20) for *_, snr_db in scene)

        usual = {"train": (8, 16), "guard": (3, 4), "method": "median", "edge": ("wrap", "shrink")}
        detector = gpudsp.cfar_2d(pulses, wave.samples, pfa=1e-9, **usual | options)
        then = [(gpudsp.target_extractor(drop_sidelobes=drop_sidelobes), "detections", "targets")]
        rows = x.reshape(-1, wave.samples).astype(np.complex64)
        return qa.messages(rows, wave.block(pulses, mti), detector, then=then)

    def assert_each_once(self, wave, scenes, pulses=64, **options):
        """Returns the targets' SNRs. On a weak ridge, noise may add a report that is near none."""
        levels, strays = [], []
        for found, scene in zip(self.reports(wave, scenes, pulses, **options), scenes, strict=True):
            is_stray = np.ones(len(found["col"]), bool)
            for col, row, _ in scene:
                rows_off = (found["row"] - row) % pulses - pulses // 2
                is_near = (abs(found["col"] - col) < 1.5) & (abs(rows_off) < 1.5)
                self.assertEqual(is_near.sum(), 1, (col, row, found))
                levels += found["snr_db"][is_near].tolist()
                is_stray &= ~is_near
            strays += [(snr_db, scene[0]) for snr_db in found["snr_db"][is_stray]]
        self.assertLessEqual(len(strays), 1, strays)
        self.assertTrue(all(snr_db < 16 for snr_db, _ in strays), strays)
        return levels

    def anywhere(self, snr_db, pulses=64, farthest=300):
        row = self.rng.choice([-1, 1]) * self.rng.uniform(2, pulses / 2)
        return self.rng.uniform(1, farthest), row, snr_db

    def test_one_target_is_one_report_with_its_snr_over_the_noise(self):
        levels = np.repeat([30, 40, 50, 60, 70], 8)
        for (name, wave), method in itertools.product(WAVEFORMS.items(), ("median", "ca")):
            with self.subTest(name, method=method):
                scenes = [[self.anywhere(level)] for level in levels]
                got = np.reshape(self.assert_each_once(wave, scenes, method=method), (-1, 8))
                np.testing.assert_allclose(got.mean(1), levels[::8], atol=1)

    def test_a_target_whose_pulse_runs_off_the_row(self):
        scenes = [[(512 - cut, self.anywhere(0)[1], 60)] for cut in self.rng.uniform(30, 90, 30)]
        self.assert_each_once(Chirp(64, 0.8), scenes)

    def test_a_phase_codes_sidelobes_are_dropped(self):
        for chips in BARKER, np.repeat(BARKER, 2), self.rng.choice([-1, 1], 63):
            with self.subTest(chips=len(chips)):
                self.assert_each_once(Code(chips), [[self.anywhere(db)] for db in range(30, 71, 2)])

    def test_sidelobes_can_be_kept(self):
        (found,) = self.reports(Chirp(64, 0.8), [[(100.5, 9.5, 70)]], drop_sidelobes=False)
        self.assertGreater(len(found["col"]), 10)

    def test_a_weak_target_beside_a_strong_one(self):
        offsets = (10, 3, 40), (-10, -4, 40), (0, 8, 40), (12, 0, 40), (-12, 7, 60), (150, 0, 70)
        for name, wave in WAVEFORMS.items():
            scenes = []
            for cols, rows, snr_db in offsets * 2:
                col, row = self.rng.uniform(40, 100), self.rng.uniform(-20, 20)
                far = wave.length + 20 - cols if cols > 100 and name != "fmcw" else 0
                scenes.append([(col, row, snr_db), (col + cols + far, row + rows, 23)])
            with self.subTest(name):
                self.assert_each_once(wave, scenes)

    def test_a_convoy_is_no_ridge_of_a_distant_echo(self):
        in_row = [(300.2 + 5 * n, 9.4, 30) for n in range(7)]
        in_col = [(20.3, -25.2 + 5 * n, 30) for n in range(3)]
        for name in "fmcw", "short chirp":
            with self.subTest(name):
                self.assert_each_once(WAVEFORMS[name], [[(20.3, 9.4, 45), *in_row, *in_col]] * 4)

    def test_a_wide_main_lobe_is_no_ridge(self):
        for wave in Chirp(64, 0.12), Code(np.ones(24)):
            found = self.reports(wave, [[(60, 9.4, 70), (300, 9.4, 35)]] * 4)
            for each in found:
                np.testing.assert_allclose(np.sort(each["col"]), [60, 300], atol=2)

    def test_an_echo_is_not_repeated_at_the_far_end_of_a_transform(self):
        scenes = [[(col, 9.4, 70)] for col in (0, 0.3, 1.5, 3.4, 507.6, 510.5)]
        self.assert_each_once(Fmcw(), scenes)
        for pulses in 8, 16, 64:
            scenes = [[(100.3, pulses / 2 - short, 70)] for short in (0.7, 1.2, 2.5, 3.4)]
            self.assert_each_once(Fmcw(), scenes, pulses, edge="shrink")

    def test_sidelobes_next_to_the_main_lobe(self):
        for wave in Chirp(8, 0.8), Chirp(64, 0.8, window="none"):
            self.assert_each_once(wave, [[self.anywhere(level)] for level in range(40, 71, 2)])

    def test_the_snr_is_over_the_noise_even_if_one_row_trains(self):
        scenes = [[self.anywhere(70)] for _ in range(8)]
        levels = self.assert_each_once(Chirp(64, 0.8), scenes, train=(0, 16))
        self.assertAlmostEqual(np.mean(levels), 70, delta=1)

    def test_a_canceller_keeps_a_slow_target_at_a_movers_range(self):
        for mti, snr_db in ("two_pulse", 55), ("three_pulse", 40):
            self.assert_each_once(Fmcw(), [[(100.3, 20.4, snr_db), (100.3, 1, 30)]] * 4, mti=mti)

    def test_mti_leaves_no_ghost_of_a_mover(self):
        for name, mti, pulses in itertools.product(("fmcw", "short chirp"), MTIS[1:], (32, 128)):
            wave = WAVEFORMS[name]
            clutter = 100 * sum(wave.row(col) for col in self.rng.uniform(0, 400, 5))
            scenes = [[self.anywhere(level, pulses)] for level in range(40, 71, 3)]
            with self.subTest(name, mti=mti, pulses=pulses):
                self.assert_each_once(wave, scenes, pulses, mti=mti, clutter=clutter)

    def test_mean_mti_does_not_split_a_slow_target(self):
        scenes = [[(100.3, row, 50)] for row in (-1.7, -1, -0.4, 0.3, 0.8, 1.5, 2.5)]
        self.assert_each_once(Fmcw(), scenes, mti="mean")

    def test_a_still_target_at_a_movers_range_is_found_without_mti(self):
        self.assert_each_once(Fmcw(), [[(100.3, 20.4, 60), (100.3, 0, 25)]])

    def test_a_weak_target_amid_more_cells_than_a_message_holds(self):
        places = itertools.product(np.arange(15, 500, 24), np.arange(-55, 60, 14))
        crowd = [(col + self.rng.random(), row + self.rng.random(), 60) for col, row in places]
        with qa.captured_log() as log:
            self.assert_each_once(Fmcw(), [[*crowd, (219.5, 8.2, 22)]], pulses=128)
            self.assertNotIn("max_detections", log())

    def test_the_77_ghz_movers_are_each_one_report(self):
        x = self.recording("fmcw_77ghz/doppler_example_1_ch0.sigmf-data").reshape(128, 128)
        maps = gpudsp.range_doppler_fmcw(128, 128, 60e12, 2.5e6, 77.4201e9, 460)
        edge = "wrap", "shrink"
        detector = gpudsp.cfar_2d(128, 128, (8, 16), (3, 4), method="median", edge=edge)
        then = [(gpudsp.target_extractor(), "detections", "targets")]
        (found,) = qa.messages(x, maps, detector, then=then)
        self.assertLessEqual({(71, 60), (58, 61), (54, 60)}, set(zip(found["row"], found["col"])))
        self.assertLessEqual({26, 39, 60, 107}, set(found["col"][found["row"] == 64]))
        self.assertNotIn(127, found["col"])  # The leakage in column 1 reaches there.


if __name__ == "__main__":
    qa.main()
