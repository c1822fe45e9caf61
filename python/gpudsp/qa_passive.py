# SPDX-License-Identifier: GPL-3.0-or-later
"""clutter_canceller and cross_ambiguity, against least squares and sums in float64."""

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

RATE, CARRIER, LIGHT = 1e6, 500e6, 299_792_458.0


def delayed(x, samples):
    return np.pad(x.astype(complex), (samples, 0))[: len(x)]


def copies(r, first, last):
    """A column for each delay."""
    return np.stack([delayed(r, max(0, -first) + d) for d in range(first, last + 1)], 1)


def expected_maps(r, s, batch, batches, first, last, window):
    products = delayed(s, max(0, -first))[:, None] * copies(r, first, last).conj()
    frames = len(r) // (batch * batches)
    sums = products[: frames * batch * batches].reshape(frames, batches, batch, -1).sum(2)
    bins = np.fft.fftshift(np.fft.fft(sums * window[:, None], axis=1), 1)
    return np.concatenate(abs(bins / batch / window.sum()) ** 2)


def expected_rest(r, s, starts, frame, first, last):
    """Frames begin at `starts`. The samples between them keep the latest solution."""
    columns, rest = copies(r, first, last), delayed(s, max(0, -first))
    for start, end in zip(starts, [*starts[1:], len(r)]):
        fitted = slice(start, start + frame)
        rest[start:end] -= (
            columns[start:end] @ np.linalg.lstsq(columns[fitted], rest[fitted], None)[0]
        )
    return rest


def through(r, s, *chain, tags=((), ()), call_size=None):
    top = gr.top_block()
    for port, x in enumerate((r, s)):
        top.connect(qa.source_of(x.astype(np.complex64), tags[port]), *((b, port) for b in chain))
    is_map = isinstance(chain[-1], gpudsp.cross_ambiguity)
    ports = [(0, np.float32)] if is_map else [(0, np.complex64), (1, np.complex64)]
    sinks = [qa.Sink(top, chain[-1], *port) for port in ports]
    qa.cap_calls(chain, call_size)
    top.run()
    assert not any(block.error() for block in chain)
    return sinks


def power_db(x):
    return 10 * np.log10(np.mean(abs(x) ** 2))


class Maps(qa.Case):
    def test_random_shapes_follow_the_formula(self):
        shapes = [(1, 1, 0, 0), (5000, 3, -2, 2), (7, 2, -4500, 30), (2500, 2, 4000, 6200)]
        for _ in range(12):
            first = int(self.rng.integers(-60, 60))
            shapes.append(
                (self.size_up_to(300), self.size_up_to(40), first, first + self.size_up_to(90))
            )
        for batch, batches, first, last in shapes:
            with self.subTest((batch, batches, first, last)):
                length = int(2.5 * batch * batches) + 2 * max(-first, 0) + 20
                r, s = self.white("c", length), self.white("c", length)
                block = gpudsp.cross_ambiguity(
                    batch, batches, first, last, RATE, CARRIER, "hamming"
                )
                window = np.hamming(batches) if batches > 2 else np.ones(batches)
                want = expected_maps(r, s, batch, batches, first, last, window)
                got = through(r, s, block, call_size=self.rng.choice([0, batches]))[0].items
                self.assert_near(got.reshape(want.shape), want, 5e-6)

    def test_the_axes_give_an_approaching_echo_its_path_and_speed(self):
        r, hertz = self.white("c", 64_000), 7 * RATE / 32_000
        s = delayed(r, 12) * np.exp(2j * np.pi * hertz / RATE * np.arange(len(r)))
        tags = qa.radio_tags(0, 3.0, rx_freq=CARRIER) + qa.radio_tags(33_000, rx_freq=2 * CARRIER)
        block = gpudsp.cross_ambiguity(250, 128, -5, 40, RATE, CARRIER)
        [sink] = through(r, s, block, tags=(tags, tags))
        frames = [value for _, key, value in sink.tags if key == "frame"]
        self.assertEqual([qa.seconds_of(frame["rx_time"]) for frame in frames], [3, 3.032])
        for frame, power, carrier in zip(frames, np.split(sink.items, 2), (CARRIER, 2 * CARRIER)):
            row, col = np.unravel_index(power.argmax(), power.shape)
            across, down = frame["col_axis"], frame["row_axis"]
            self.assertAlmostEqual(across["start"] + col * across["step"], 12 * LIGHT / RATE)
            self.assertAlmostEqual(down["start"] + row * down["step"], -hertz * LIGHT / carrier)

    def test_the_frame_after_a_loss_reaches_into_the_dropped_samples(self):
        r, s = self.white("c", 5000), self.white("c", 5000)
        tags = qa.radio_tags(0, 0.0) + qa.radio_tags(1300, 1450 / RATE) + [qa.make_tag(3005, "x")]
        block = gpudsp.cross_ambiguity(100, 10, -3, 250, RATE, CARRIER, "none")
        [sink] = through(
            *(np.delete(x, slice(1300, 1450)) for x in (r, s)), block, tags=(tags, tags)
        )
        want = expected_maps(r, s, 100, 10, -3, 250, np.ones(10))
        self.assert_near(sink.items, np.delete(want, slice(10, 20), 0), 5e-6)
        self.assertEqual([v["frame"] for _, key, v in sink.tags if key == "frame"], [0, 2, 3, 4])
        self.assertEqual([offset for offset, key, _ in sink.tags if key == "x"], [21])
        self.assertEqual(block.lost_frames(), 1)

    def test_refusals(self):
        def make(batch=8, batches=8, first=0, last=9, rate=RATE, carrier=CARRIER):
            gpudsp.cross_ambiguity(batch, batches, first, last, rate, carrier)

        self.assert_refused("batch is 0", make, batch=0)
        self.assert_refused("batch times batches", make, batch=1 << 20, batches=1 << 20)
        self.assert_refused("batches times the number of delays", make, 1, 1 << 20, 0, 1 << 20)
        self.assert_refused("delay_max is -1", make, last=-1)
        self.assert_refused("delay_min is -2147483648", make, first=-(1 << 31))
        self.assert_refused("samp_rate is 0", make, rate=0)
        self.assert_refused("center_freq is nan", make, carrier=np.nan)


class Canceller(qa.Case):
    def band(self, length, share):
        x = np.fft.ifft(self.white("c", length) * (abs(np.fft.fftfreq(length)) < share / 2))
        return x / x.std()

    def cluttered(self, r):
        """Unit noise under a direct path of 60 dB and its copies."""
        paths = 1000 * delayed(r, 1) + 100j * delayed(r, 9) - 30 * delayed(r, 33)
        return paths + self.white("c", len(r)) / np.sqrt(2)

    def test_each_frame_is_a_least_squares_fit(self):
        for frame, first, last in (50, 0, 0), (300, -7, 20), (5000, 3, 200), (900, -50, -40):
            with self.subTest((frame, first, last)):
                r, s = self.white("c", int(3.4 * frame)), self.white("c", int(3.4 * frame))
                s += np.roll(r, last)
                block = gpudsp.clutter_canceller(frame, first, last)
                passed, rest = through(r, s, block, call_size=self.rng.choice([0, frame]))
                want = expected_rest(r, s, [0, frame, 2 * frame], frame, first, last)
                np.testing.assert_array_equal(passed.items, delayed(r, max(0, -first)))
                self.assert_near(rest.items, want, 5e-6)

                whole = slice(2 * frame, 3 * frame)
                heard, columns = delayed(s, max(0, -first))[whole], copies(r, first, last)[whole]
                ratio = power_db(heard) - power_db(want[whole])
                self.assertAlmostEqual(block.suppression_db(), ratio, 3)
                norms = np.linalg.norm(heard) * np.linalg.norm(columns[:, 0])
                self.assert_near(block.correlation(), heard @ columns.conj() / norms, 1e-5)

    def test_any_reference_is_cancelled_to_the_noise(self):
        frame = 50_000
        n = np.arange(2 * frame)
        references = {
            "wide": self.band(len(n), 0.8),
            "narrow": self.band(len(n), 0.01),
            "fm": np.exp(0.1j * np.cumsum(self.band(len(n), 0.015).real)),
            "tone": np.exp(0.3j * n),
            "constant": np.ones(len(n)),
            "clipped": np.sign(self.band(len(n), 0.2).astype("c16").view(float)).view("c16")
            / np.sqrt(2),
        }
        for name, r in references.items():
            for last, scale in (40, 1), (40, 1e-6), (500, 3e4):
                with self.subTest((name, last, scale)):
                    block = gpudsp.clutter_canceller(frame, -4, last)
                    rest = through(scale * r, scale * self.cluttered(r), block)[1].items / scale
                    self.assertAlmostEqual(power_db(rest[frame:]), 0, delta=0.3)

    def test_remove_dc_takes_each_frames_mean_from_both_channels(self):
        r = self.band(25_000, 0.8)
        s = self.cluttered(r) + np.repeat([30, -40j, -40j], 10_000)[: len(r)]
        r[-9] = np.nan
        passed, rest = through(r + 0.2, s, gpudsp.clutter_canceller(10_000, 0, 40, True))
        self.assert_near(passed.items[10_000:-9], r[10_000:-9] - r[10_000:20_000].mean())
        self.assertAlmostEqual(power_db(rest.items[10_000:-9]), 0, delta=0.3)

    def test_the_most_delays(self):
        for r in self.band(40_000, 0.5), np.exp(1j * self.rng.random() * np.arange(40_000)):
            s = self.cluttered(r) + 200 * delayed(r, 2040)
            rest = through(r, s, gpudsp.clutter_canceller(40_000, -7, 2040))[1].items
            self.assertAlmostEqual(power_db(rest[3000:]), 0, delta=0.3)

    def test_a_reference_that_fails_spoils_no_other_frame(self):
        frame, r = 4000, self.white("c", 5 * 4000)
        r[frame : 2 * frame] = 0
        s = self.cluttered(r)
        r[2 * frame + 100 : 3 * frame - 100 : 500] = np.nan, np.inf, 1e30j, -np.inf, *[np.nan] * 4
        s[2 * frame + 7] = np.nan
        rest = through(r, s, gpudsp.clutter_canceller(frame, 0, 40))[1].items
        self.assertTrue(np.isfinite(rest).all())
        self.assertAlmostEqual(power_db(rest[frame + 50 : 2 * frame]), 0, delta=0.3)
        self.assertAlmostEqual(power_db(rest[3 * frame :]), 0, delta=0.3)
        maps = through(r, s, gpudsp.cross_ambiguity(100, 40, 0, 40, RATE, CARRIER))[0].items
        self.assertTrue(np.isfinite(maps).all() and maps[80:120].all())

    def test_silence_and_a_stream_shorter_than_a_frame_pass_unchanged(self):
        s = self.white("c", 2500)
        for r, frame in (0 * s, 1000), (np.nan * s, 1000), (s, 2501):
            block = gpudsp.clutter_canceller(frame, -2, 9)
            np.testing.assert_array_equal(through(r, s, block)[1].items, delayed(s, 2))
            self.assertAlmostEqual(block.suppression_db(), 0, 5)

    def test_frames_keep_to_the_radios_time_and_tags_to_their_channel(self):
        r, s = self.white("c", 4300), self.white("c", 4300)
        tags = qa.radio_tags(0, 0.0, rx_rate=RATE) + qa.radio_tags(1300, 1550 / RATE)
        block = gpudsp.clutter_canceller(1000, 0, 30)
        passed, rest = through(r, s, block, tags=(tags, [qa.make_tag(2222, "x", pmt.PMT_NIL)]))
        self.assert_near(rest.items, expected_rest(r, s, [0, 1750, 2750], 1000, 0, 30), 5e-6)
        self.assertEqual([tag[0] for tag in passed.tags], [0, 0, 1300])
        self.assertEqual(rest.tags, [(2222, "x", None)])

    def test_a_second_run_starts_from_zeros(self):
        r, s = self.white("c", 700), self.white("c", 700)
        chain = (
            gpudsp.clutter_canceller(200, -5, 9),
            gpudsp.cross_ambiguity(20, 10, 0, 50, RATE, CARRIER),
        )
        np.testing.assert_array_equal(*(through(r, s, *chain)[0].items for _ in range(2)))

    def test_an_echo_30_db_under_the_noise_is_the_only_target(self):
        batch, batches = 512, 256
        r = self.band(2 * batch * batches, 0.9)
        echo = delayed(r, 25) * np.exp(2j * np.pi * 20 / (batch * batches) * np.arange(len(r)))
        top, store, targets = gr.top_block(), blocks.message_debug(), gpudsp.target_extractor()
        canceller = gpudsp.clutter_canceller(batch * batches, -8, 63)
        maps = gpudsp.cross_ambiguity(batch, batches, 0, 63, RATE, CARRIER)
        cfar = gpudsp.cfar_2d(batches, 64, (8, 16), (3, 4), pfa=1e-8, edge=("wrap", "shrink"))
        for port, x in enumerate((r, self.cluttered(r) + 10**-1.5 * echo)):
            top.connect(qa.source_of(x.astype(np.complex64)), (canceller, port), (maps, port))
        top.connect(maps, cfar)
        top.msg_connect(cfar, "detections", targets, "detections")
        top.msg_connect(targets, "targets", store, "store")
        top.run()
        found = [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]
        self.assertEqual([(*m["row"], *m["col"]) for m in found], [(148, 25)] * 2)

    def test_refusals(self):
        make = gpudsp.clutter_canceller
        self.assert_refused(
            "delay_max is 2032, but must be from -16 to 2031", make, 9999, -16, 2032
        )
        self.assert_refused("delay_max is 4", make, 9999, 5, 4)
        self.assert_refused("frame is 10, but must be from 11", make, 10, 0, 10)


if __name__ == "__main__":
    qa.main()
