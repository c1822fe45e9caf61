# SPDX-License-Identifier: GPL-3.0-or-later
"""From the simulated radio to targets, through the whole chain."""

import dataclasses
import functools
import itertools
import os

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

LIGHT, RATE, CARRIER = 299_792_458, 20e6, 5.8e9
MTIS = "none", "mean", "two_pulse", "three_pulse"


@dataclasses.dataclass
class Radar:
    waveform: str
    pulses: int = 32
    mti: str = "none"
    share: float = 0.8  # Of the sample rate, that the chirp sweeps.
    samples: int = 512
    chirp: int = 128
    method: str = "median"
    window: str = "hamming"  # Over the pulse.

    def __post_init__(self):
        is_pulse = self.waveform == "pulse"
        self.chirp = self.chirp if is_pulse else self.samples
        self.period = self.samples + 24
        self.bandwidth = self.share * RATE if is_pulse else 40 * RATE
        self.range_bin = LIGHT / 2 / (RATE if is_pulse else self.bandwidth)
        self.velocity_bin = LIGHT / CARRIER * RATE / (2 * self.pulses * self.period)

    def chain(self, frames, targets, **options):
        length = frames * self.pulses * self.period
        wave = self.waveform, self.chirp, self.bandwidth, RATE, CARRIER, targets, self.period
        if self.waveform == "pulse":
            make = functools.partial(gpudsp.range_doppler_pulse, range_window=self.window)
            form = gpudsp.chirp(self.chirp, self.bandwidth, RATE)
        else:
            make, form = gpudsp.range_doppler_fmcw, self.bandwidth * RATE / self.chirp
        self.framer = gpudsp.pulse_framer(self.samples, self.pulses, RATE, self.period)
        return [
            gpudsp.radar_scene(*wave, length=length, repeat=self.pulses, **options),
            self.framer,
            make(self.samples, self.pulses, form, RATE, CARRIER, self.period, mti=self.mti),
        ]

    def maps(self, *arguments, **options):
        top, chain = gr.top_block(), self.chain(*arguments, **options)
        top.connect(*chain)
        sink = qa.Sink(top, chain[-1], dtype=np.float32)
        top.run()
        return sink.items

    def messages(self, port, *arguments, pfa=1e-6, head=(), read=pmt.to_python, **options):
        top, store, extractor = gr.top_block(), blocks.message_debug(), gpudsp.target_extractor()
        shape, edge = (self.pulses, self.samples), ("wrap", "shrink")
        detector = gpudsp.cfar_2d(*shape, (8, 16), (3, 4), method=self.method, pfa=pfa, edge=edge)
        source, *self.blocks = *self.chain(*arguments, **options), detector
        top.connect(source, *head, *self.blocks)
        top.msg_connect(detector, "detections", extractor, "detections")
        top.msg_connect(extractor if port == "targets" else detector, port, store, "store")
        top.run()
        return [read(store.get_message(i)) for i in range(store.num_messages())]

    def bins_from(self, found, metres, velocity):
        """For each target, in bins along the axis where that is more."""
        metres += velocity * self.pulses * self.period / RATE / 2  # In the middle of the frame.
        along = abs(found["velocity"] - velocity) / self.velocity_bin
        return np.maximum(abs(found["range"] - metres) / self.range_bin, along)


def count_in(message):
    return pmt.length(pmt.dict_ref(message, pmt.intern("row"), pmt.PMT_NIL))


class Simulated(qa.Case):
    def seed(self):
        return int(self.rng.integers(1 << 60))

    def target(self, radar, snr_db):
        """Anywhere between the bins, with this SNR in its strongest cell."""
        metres = self.rng.uniform(40, 200) * radar.range_bin
        velocity = self.rng.choice([-1, 1]) * self.rng.uniform(4, 8) * radar.velocity_bin
        peak = radar.maps(1, [(metres, velocity, 1)], noise=0).max()
        noise = radar.maps(4, [])[:, :256].mean()
        return metres, velocity, np.sqrt(10 ** (snr_db / 10) * noise / peak)

    def test_a_steady_target_is_found_once_and_in_its_place(self):
        for waveform, snr_db in itertools.product(("pulse", "fmcw"), (15, 25, 40, 70)):
            radar, hits, extras = Radar(waveform), 0, 0
            for _ in range(10):
                target = self.target(radar, snr_db)
                for found in radar.messages("targets", 20, [target], seed=self.seed()):
                    distances = radar.bins_from(found, *target[:2])
                    hits += (distances < 0.5).sum() == 1
                    extras += len(distances) - (distances < 1.5).any()
            with self.subTest(waveform=waveform, snr_db=snr_db):
                self.assertGreaterEqual(hits, 0.95 * 200)
                self.assertLessEqual(extras, 14)  # Noise alone gives 3.3 on average.

    def test_a_strong_target_that_crosses_columns_is_one(self):
        radar = Radar("pulse", pulses=64, chirp=64)
        for columns in 0.5, 1, 2:
            velocity = columns * radar.range_bin * RATE / (radar.pulses * radar.period)
            target = 100.3 * radar.range_bin, velocity, 30
            found = radar.messages("targets", 5, [target], pfa=1e-10, seed=self.seed())
            self.assertEqual([len(each["col"]) for each in found], [1] * 5)

    def test_a_target_is_one_even_without_noise(self):
        radar = Radar("fmcw")
        for _ in range(30):
            (found,) = radar.messages("targets", 1, [self.target(radar, 40)], noise=0)
            self.assertEqual(len(found["col"]), 1, found)

    def test_noise_gives_the_asked_false_alarm_rate(self):
        # At 1e-6 the CPU takes a quarter of a minute for each of these.
        is_thorough = qa.device() != "cpu" or "GPUDSP_TEST_THOROUGH" in os.environ
        cases = [(1e-4, 300)] + [(1e-6, 400)] * is_thorough
        kinds = [Radar("fmcw", samples=2048), Radar("fmcw", pulses=129)]
        for share in 0.5, 1:
            kinds.append(Radar("pulse", share=share, samples=2048))
            kinds.append(Radar("pulse", share=share, samples=256, chirp=32))
        kinds.append(Radar("pulse", chirp=512, window="hann"))
        chains = [("median", mti) for mti in MTIS] + [("ca", "mean"), ("ca", "two_pulse")]
        for (pfa, alarms), kind, (method, mti) in itertools.product(cases, kinds, chains):
            radar = dataclasses.replace(kind, method=method, mti=mti)
            cells = kind.pulses * kind.samples
            frames = round(alarms / pfa / cells)
            counts = radar.messages("targets", frames, [], pfa=pfa, read=count_in, seed=self.seed())
            ratio = sum(counts) / (pfa * frames * cells)
            print(f"{radar} at {pfa}: {ratio:.2f} times the rate")
            with self.subTest(radar=radar, pfa=pfa):
                self.assertTrue(0.5 <= ratio <= 2, ratio)

    def test_overflows_cost_frames_and_shift_no_range(self):
        for waveform in "pulse", "fmcw":
            radar = Radar(waveform, mti="two_pulse")
            step, target = radar.pulses * radar.period, self.target(radar, 30)
            overflows = [(step + 9, 1), (4 * step - 100, 333), (7 * step, step + 1)]
            options = {"overflows": overflows, "clutter": 100, "start_time": qa.EPOCH + 0.999}
            found = radar.messages("targets", 12, [target], pfa=1e-10, **options)
            self.assertEqual([message["frame"] for message in found], [0, 2, 5, 6, 9, 10, 11])
            self.assertEqual(radar.framer.lost_frames(), 5)
            for message in found:
                self.assertEqual((radar.bins_from(message, *target[:2]) < 0.5).tolist(), [True])
                seconds = qa.seconds_of(message["rx_time"]) - message["frame"] * step / RATE
                self.assertAlmostEqual(seconds, 0.999, delta=1e-6)

    def test_samples_are_uploaded_once_and_no_map_comes_back(self):
        radar = Radar("pulse")
        radar.messages("targets", 5, [], head=[blocks.copy(8)])
        moved = [
            sum(b.stats()[f"bytes_{way}loaded"] for b in radar.blocks) for way in ("up", "down")
        ]
        self.assertEqual(moved[0], 0 if qa.device() == "cpu" else 5 * 32 * radar.period * 8)
        self.assertLess(moved[1], 5 * 1000)


class Scene(qa.Case):
    def samples(self, scene):
        top = gr.top_block()
        sink = qa.Sink(top, scene)
        top.run()
        return sink

    def test_a_receding_target_lowers_the_frequency_and_comes_late(self):
        metres, velocity = 10.25 * LIGHT / RATE / 2, 300
        scene = gpudsp.radar_scene(
            "pulse", 5, 1, RATE, CARRIER, [(metres, velocity, 2)], 100, noise=0, length=300
        )
        rows = self.samples(scene).items.reshape(3, 100)
        self.assertEqual(np.flatnonzero(rows[0]).tolist(), [11, 12, 13, 14, 15])
        hertz = np.angle(rows[1, 12] / rows[0, 12]) / (2 * np.pi) * RATE / 100
        self.assertAlmostEqual(hertz, -2 * velocity * CARRIER / LIGHT, delta=0.1)
        self.assertAlmostEqual(abs(rows[2, 13]), 2, delta=1e-6)

    def test_a_dechirped_sweep_holds_nothing_of_the_one_before(self):
        target = 10.25 * LIGHT / RATE / 2, 0, 1
        scene = gpudsp.radar_scene(
            "fmcw", 64, RATE / 2, RATE, CARRIER, [target], noise=0, length=128
        )
        self.assertEqual(np.flatnonzero(self.samples(scene).items[64:]).tolist(), [*range(11, 64)])

    def test_an_overflow_takes_samples_out_and_tags_the_next(self):
        def scene(**options):
            return gpudsp.radar_scene("fmcw", 8, 1, 100, 5, length=50, start_time=7, **options)

        whole, broken = self.samples(scene()), self.samples(scene(overflows=[(20, 5), (10, 12)]))
        np.testing.assert_array_equal(broken.items, np.delete(whole.items, np.s_[10:25]))
        want = [("rx_freq", 5), ("rx_rate", 100), ("rx_time", (7, 0.25))]
        self.assertEqual(broken.tags[3:], [(10, *tag) for tag in want])

        late = scene()
        late.overflow(25)
        late.set_targets([])
        np.testing.assert_array_equal(self.samples(late).items, whole.items[25:])

    def test_bad_arguments(self):
        for pattern, keywords in (
            ("waveform is 'cw'", {"waveform": "cw"}),
            ("bandwidth is 2", {"bandwidth": 2}),
            ("period is 3", {"period": 3}),
            ("noise is -1", {"noise": -1}),
            ("clutter is nan", {"clutter": np.nan}),
            ("an entry of targets", {"targets": [(1, 2)]}),
            ("range is -1", {"targets": [(-1, 0, 1)]}),
            ("length of an overflow is -2", {"overflows": [(1, -2)]}),
            ("length is -1", {"length": -1}),
        ):
            usual = {"waveform": "pulse", "samples": 4, "bandwidth": 1, "samp_rate": 1}
            self.assert_refused(pattern, gpudsp.radar_scene, center_freq=1, **usual | keywords)


class Recorded(qa.Case):
    def test_the_77_ghz_map_has_its_published_levels(self):
        x = self.recording("fmcw_77ghz/doppler_example_1_ch0.sigmf-data")
        block = gpudsp.range_doppler_fmcw(128, 128, 60e12, 2.5e6, 77.4201e9, 460)
        power = qa.run(x, gpudsp.pulse_framer(128, 128, 2.5e6), block, dtype=np.float32).items
        levels = 10 * np.log10(power[[71, 58, 54], [60, 61, 60]] * 63.5**4)
        np.testing.assert_allclose(levels, [97.289, 92.473, 91.161], atol=1e-3)


if __name__ == "__main__":
    qa.main()
