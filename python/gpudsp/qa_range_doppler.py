# SPDX-License-Identifier: GPL-3.0-or-later
"""The range-Doppler maps, beside their definition written out in matrices."""

import itertools

import numpy as np
import pmt
import qa_support as qa
from gnuradio import gpudsp

LIGHT = 299_792_458
WINDOWS = {"hann": np.hanning, "hamming": np.hamming, "none": np.ones}
MTIS = "none", "mean", "two_pulse", "three_pulse"


def window(name, length):
    return WINDOWS[name if length > 2 else "none"](length)


def doppler_matrix(pulses, name, mti):
    canceller = np.diff(np.eye(pulses), max(MTIS.index(mti) - 1, 0), axis=0)
    weights = window(name, len(canceller))
    if mti == "mean":
        canceller -= weights / weights.sum()
    turns = np.outer(np.arange(pulses) - pulses // 2, np.arange(len(canceller))) / pulses
    matrix = np.exp(-2j * np.pi * turns) * weights @ canceller
    gains = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(gains > 1e-9, gains, np.inf) * np.linalg.norm(weights) / weights.sum()


def magnitudes(bins, mti):
    power, still = abs(bins) ** 2, bins.shape[1] // 2
    if mti == "mean":
        power[:, still] = power[:, [still - 1, still + 1]].mean(1)
    return np.sqrt(power)


def compressed(rows, reference, name):
    weights = window(name, len(reference)) * reference
    padded = np.pad(rows, [(0, 0), (0, 0), (0, len(reference) - 1)])
    stretches = np.lib.stride_tricks.sliding_window_view(padded, len(reference), axis=2)
    return np.einsum("fpck,k->fpc", stretches, weights.conj() / np.vdot(weights, reference))


class Maps(qa.Case):
    def maps(self, x, block, **options):
        sink = qa.run(x.reshape(-1, x.shape[-1]), block, dtype=np.float32, **options)
        self.tags = sink.tags
        return sink.items.reshape(x.shape)

    def test_random_shapes(self):
        shapes = [(1024, 64), (3000, 5), (1, 3), (37, 130)]
        shapes += [(self.size_up_to(700), 3 + self.size_up_to(70)) for _ in range(8)]
        for (samples, pulses), mti in zip(shapes * 2, itertools.cycle((*MTIS, "mean"))):
            across, along = self.rng.choice(list(WINDOWS), 2).tolist()
            options = {"range_window": across, "doppler_window": along, "mti": mti}
            x = self.white("c", 3 * pulses * samples).reshape(3, pulses, samples)
            reference = self.white("c", self.size_up_to(samples))
            doppler = doppler_matrix(pulses, along, mti)
            with self.subTest(shape=x.shape, reference=len(reference), **options):
                block = gpudsp.range_doppler_pulse(
                    samples, pulses, reference, 1, 1, flat_noise=False, **options
                )
                want = doppler @ compressed(x.astype(complex), reference, across)
                self.assert_near(np.sqrt(self.maps(x, block)), magnitudes(want, mti))

                weights = window(across, samples)
                want = doppler @ np.fft.fft(x * weights) / weights.sum()
                block = gpudsp.range_doppler_fmcw(samples, pulses, 1, 1, 1, **options)
                self.assert_near(np.sqrt(self.maps(x, block)), magnitudes(want, mti))

    def test_flat_noise_divides_each_column_by_its_noise_gain(self):
        x, pulse = self.white("c", 8 * 90).reshape(1, 8, 90), self.white("c", 30)
        for name in WINDOWS:
            plain, flat = (
                self.maps(x, gpudsp.range_doppler_pulse(90, 8, pulse, 1, 1, 0, name, **options))
                for options in ({"flat_noise": False}, {})
            )
            gains = (abs(compressed(np.eye(90)[None], pulse, name)[0]) ** 2).sum(axis=0)
            is_kept = gains > 1e-6 * gains[0]
            self.assert_near(flat[..., is_kept], plain[..., is_kept] * gains[0] / gains[is_kept])
            self.assertTrue((flat[..., ~is_kept] == flat[..., is_kept][..., -1:]).all())

    def test_a_unit_echo_reads_one_with_a_padded_reference(self):
        pulse = gpudsp.chirp(32, 0.8, 1, period=100)
        x = np.outer(np.exp(2j * np.pi * np.arange(9) * 2 / 9), np.roll(pulse, 40))
        power = self.maps(x.astype(np.complex64), gpudsp.range_doppler_pulse(100, 9, pulse, 1, 1))
        self.assertEqual(np.unravel_index(power.argmax(), power.shape), (4 + 2, 40))
        self.assertAlmostEqual(power.max(), 1, delta=2e-6)

    def test_mti_removes_clutter_far_above_the_noise(self):
        x = np.tile(1e6 * self.white("c", 50), (1, 512, 1))
        for mti in MTIS[2:]:
            self.assertFalse(
                self.maps(x, gpudsp.range_doppler_fmcw(50, 512, 1, 1, 1, mti=mti)).any()
            )

    def test_a_nan_spoils_only_its_frame(self):
        x = self.white("c", 3 * 32 * 64).reshape(3, 32, 64)
        x[1, 0, 0] = x[1, -1, -1] = np.nan
        power = self.maps(x, gpudsp.range_doppler_pulse(64, 32, gpudsp.chirp(48, 1, 1), 1, 1))
        self.assertEqual(np.isnan(power).any((1, 2)).tolist(), [False, True, False])

    def test_a_retune_gets_a_warning(self):
        tags = qa.radio_tags(0, rx_freq=1e9) + qa.radio_tags(2, rx_freq=2e9)
        with qa.captured_log() as log:
            block = gpudsp.range_doppler_fmcw(2, 2, 1, 1, 24e9)
            self.maps(np.ones((4, 2), np.complex64), block, tags=tags)
            self.assertEqual(log().count("until set_center_freq()"), 1)

    def test_velocities_follow_a_retune_of_a_radio_that_was_at_center_freq(self):
        tunings = (0, 1e9), (5, 2e9), (11, 4e9)
        tags = [tag for row, hertz in tunings for tag in qa.radio_tags(row, rx_freq=hertz)]
        block = gpudsp.range_doppler_fmcw(2, 4, 1, 1, 1e9)
        found = qa.run(np.ones((16, 2), np.complex64), block, tags=tags, dtype=np.float32).tags
        steps = [value["row_axis"]["step"] for _, key, value in found if key == "frame"]
        np.testing.assert_allclose(steps[0] / np.array(steps), [1, 2, 2, 4])

    def test_axes_and_frame_tags(self):
        block = gpudsp.range_doppler_fmcw(8, 4, 1e12, 2e6, 24e9, period=10.5, range_offset=9)
        block.set_range_offset(1.5)
        tags = [
            qa.make_tag(6, "frame", pmt.to_pmt({"frame": 70, "beam": 3})),
            qa.make_tag(7, "mark"),
        ]
        power = self.maps(np.ones((14, 8), np.complex64), block, tags=tags)
        self.assertFalse(power[4:6].any())
        frames = [
            (row, tag["frame"], tag.get("beam")) for row, key, tag in self.tags if key == "frame"
        ]
        self.assertEqual(frames, [(0, 0, None), (4, 1, None), (6, 70, 3), (10, 71, None)])
        self.assertIn((7, "mark", True), self.tags)

        step = LIGHT / 24e9 * 2e6 / (2 * 4 * 10.5)
        for key, name, unit, numbers in (
            ("row_axis", "velocity", "m/s", (-2 * step, step)),
            ("col_axis", "range", "m", (-1.5, LIGHT * 2e6 / 8 / 2e12)),
        ):
            axis = self.tags[0][2][key]
            self.assertEqual((axis["name"], axis["unit"]), (name, unit))
            np.testing.assert_allclose((axis["start"], axis["step"]), numbers)

    def test_the_chirp(self):
        sweep = gpudsp.chirp(1000, 8e6, 10e6, 1200)
        hertz = np.angle(sweep[1:1000] * sweep[:999].conj()) * 10e6 / (2 * np.pi)
        np.testing.assert_allclose(hertz, -4e6 + 8e3 * (np.arange(999) + 0.5), atol=1)
        self.assertEqual((sweep.dtype, len(sweep), sweep[1000:].any()), (np.complex64, 1200, False))

    def test_bad_arguments(self):
        pulse, fmcw = gpudsp.range_doppler_pulse, gpudsp.range_doppler_fmcw
        for pattern, make, arguments, keywords in (
            ("samples is 0", fmcw, (0, 4, 1, 1, 1), {}),
            ("pulses times samples", fmcw, (1 << 15, 1 << 15, 1, 1, 1), {}),
            ("slope is -1", fmcw, (4, 4, -1, 1, 1), {}),
            ("center_freq is 0", fmcw, (4, 4, 1, 1, 0), {}),
            ("period is nan", fmcw, (4, 4, 1, 1, 1, np.nan), {}),
            ("period is 0.0001", fmcw, (4, 4, 1, 1, 1, 1e-4), {}),
            ("pulses is 2", fmcw, (4, 2, 1, 1, 1), {"mti": "three_pulse"}),
            ("doppler_window is 'x'", fmcw, (4, 2, 1, 1, 1), {"doppler_window": "x"}),
            ("length of reference.* is 5", pulse, (4, 4, [1] * 5, 1, 1), {}),
            ("length of reference.* is 0", pulse, (4, 4, [0], 1, 1), {}),
            (r"reference\[1\] is inf", pulse, (4, 4, [1, np.inf], 1, 1), {}),
            ("bandwidth is 2", gpudsp.chirp, (8, 2, 1), {}),
            ("period is 7", gpudsp.chirp, (8, 1, 1, 7), {}),
        ):
            self.assert_refused(pattern, make, *arguments, **keywords)


if __name__ == "__main__":
    qa.main()
