# SPDX-License-Identifier: GPL-3.0-or-later
"""The radar chain on several antennas: its maps, its false alarms and its angles."""

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

RATE, CARRIER, PULSES, SAMPLES = 20e6, 5.8e9, 30, 100
PULSE = gpudsp.chirp(16, RATE, RATE)


def maps_of(kind, channels, **options):
    make = getattr(gpudsp, f"range_doppler_{kind}")
    waveform = PULSE if kind == "pulse" else 1e12
    return make(SAMPLES, PULSES, waveform, RATE, CARRIER, channels=channels, **options)


def echo(kind, channels, row, col, degrees, spacing=0.5):
    """A frame of unit amplitude for each antenna."""
    if kind == "pulse":
        fast = np.roll(np.pad(PULSE, (0, SAMPLES - len(PULSE))), col)
    else:
        fast = np.exp(2j * np.pi * col * np.arange(SAMPLES) / SAMPLES)
    slow = np.exp(2j * np.pi * (row - PULSES // 2) * np.arange(PULSES) / PULSES)
    across = np.exp(2j * np.pi * spacing * np.arange(channels) * np.sin(np.radians(degrees)))
    return np.outer(across, np.outer(slow, fast))


class Chain:
    """From a row of samples per antenna to targets."""

    def __init__(self, x, maps, shape=(PULSES, SAMPLES), spacing=0.5, tags=(), **detector):
        self.top, self.maps, channels = gr.top_block(), maps, len(x)
        self.framer = gpudsp.pulse_framer(*shape[::-1], RATE, channels=channels)
        for port, samples in enumerate(x):
            source = qa.source_of(samples.astype(np.complex64), tags)
            self.top.connect(source, (self.framer, port), (maps, port))
        options = {"method": "median", "pfa": 1e-9, "edge": ("wrap", "shrink")} | detector
        self.cfar = gpudsp.cfar_2d(*shape, (4, 8), 3, channels=channels, **options)
        for port in 0, 1:
            self.top.connect((maps, port), (self.cfar, port))
        peaks = gpudsp.target_extractor(spacing=spacing)
        self._stores = blocks.message_debug(), blocks.message_debug()
        self.top.msg_connect(self.cfar, "detections", peaks, "detections")
        self.top.msg_connect(self.cfar, "detections", self._stores[0], "store")
        self.top.msg_connect(peaks, "targets", self._stores[1], "store")

    def run(self):
        self.top.run()
        self.detections, self.targets = (
            [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]
            for store in self._stores
        )
        return self


class Angles(qa.Case):
    def noise(self, channels, frames=1):
        return self.white("c", channels * frames * PULSES * SAMPLES).reshape(channels, -1)

    def test_the_outputs_are_the_channels_mean_power_and_their_values(self):
        x = self.noise(3, 12)
        for kind, mti in ("pulse", "mean"), ("fmcw", "two_pulse"):
            chain = Chain(x, maps_of(kind, 3, mti=mti))
            power, values = (
                qa.Sink(chain.top, chain.maps, 0, "f"),
                qa.Sink(chain.top, chain.maps, 1, "F"),
            )
            chain.run()
            rows = x.reshape(3, -1, SAMPLES)
            each = np.stack(
                [qa.run(r, maps_of(kind, 1, mti=mti), dtype="f").items for r in rows], 1
            )
            self.assert_near(power.items, each.mean(1))
            moves = np.arange(len(each)) % PULSES != PULSES // 2
            self.assert_near(np.abs(values.items.reshape(each.shape)[moves]) ** 2, each[moves])

    def test_the_values_need_not_be_connected(self):
        top, maps, x = gr.top_block(), maps_of("fmcw", 2), self.noise(1).reshape(-1, SAMPLES)
        for port in 0, 1:
            top.connect(qa.source_of(x), (maps, port))
        power = qa.Sink(top, maps, dtype="f")
        top.run()
        self.assert_near(power.items, qa.run(x, maps_of("fmcw", 1), dtype="f").items)

    def test_each_listed_cell_has_its_own_values(self):
        """The frames fill several chunks, and a stock block puts the values on the host."""
        for by_host in False, *qa.slow(True):
            chain = Chain(self.noise(4, 60), maps_of("fmcw", 4), pfa=0.01)
            chain.cfar.set_max_detections(25)
            values = qa.Sink(chain.top, chain.maps, 1, "F")
            if by_host:
                chain.top.disconnect((chain.maps, 1), (chain.cfar, 1))
                chain.top.connect((chain.maps, 1), blocks.copy(8 * 4 * SAMPLES), (chain.cfar, 1))
            with qa.captured_log():
                chain.run()
            frames = values.items.reshape(-1, PULSES, 4, SAMPLES)
            self.assertEqual(len(chain.detections), 60)
            for frame, found in zip(frames, chain.detections):
                want = frame[found["row"], :, found["col"]]
                np.testing.assert_array_equal(found["channel_values"], want.ravel())

    def test_every_method_holds_its_false_alarm_rate(self):
        x = self.noise(4, 40)
        for method in "ca", "go", "so", "os", "median":
            maps = maps_of("fmcw", 4, range_window="none", doppler_window="none")
            found = Chain(x, maps, method=method, pfa=0.01).run().detections
            self.assertAlmostEqual(
                sum(each["count"] for each in found), 1200, delta=150, msg=method
            )
            noise = np.concatenate([each["floor"][each["peak"] > 0] for each in found])
            self.assertAlmostEqual(noise.mean() * PULSES * SAMPLES / 2, 1, delta=0.03)

    def test_each_target_is_reported_once_at_its_angle(self):
        truth = (4, 10, -80), (22, 32, -25), (10, 55, 3), (26, 75, 60)
        for kind, channels, spacing in ("pulse", 2, 0.5), ("fmcw", 8, 0.5), ("pulse", 5, 0.3):
            x = self.noise(channels) + 300 * sum(echo(kind, channels, *t, spacing) for t in truth)
            (found,) = Chain(x, maps_of(kind, channels), spacing=spacing).run().targets
            got = np.c_[found["row"], found["col"], found["angle_deg"]][np.argsort(found["col"])]
            np.testing.assert_allclose(got, truth, atol=0.2)

    def test_the_stronger_of_two_echoes_in_a_cell_wins(self):
        x = self.noise(8) + 10 * echo("fmcw", 8, 5, 40, -30) + 8 * echo("fmcw", 8, 5, 40, 30)
        (found,) = Chain(x, maps_of("fmcw", 8)).run().targets
        np.testing.assert_allclose(found["angle_deg"], [-30], atol=1.5)

    def test_the_error_is_near_the_cramer_rao_bound(self):
        snr = 0.3**2 / 2 * PULSES * SAMPLES / 1.5**2  # After two Hann windows.
        for n in 2, 8:
            x = self.noise(n, 50) + 0.3 * np.tile(echo("fmcw", n, 5, 40, 0), 50)
            found = Chain(x, maps_of("fmcw", n)).run().targets
            angles, snrs = np.array([(t["angle_deg"][0], t["snr_db"][0]) for t in found]).T
            bound = np.degrees(np.sqrt(6 / (snr * n * (n * n - 1))) / np.pi)
            self.assertLess(np.sqrt(np.mean(angles**2)), 1.4 * bound)
            self.assertAlmostEqual(snrs.mean(), 10 * np.log10(snr + 1), delta=0.7)

    def test_a_frame_without_targets_has_the_vector_too(self):
        (found,) = Chain(self.noise(2), maps_of("fmcw", 2)).run().targets
        self.assertEqual(len(found["angle_deg"]), 0)

    def test_lost_samples_cost_every_channel_the_same_frame_and_tags_pass_once(self):
        x, size = self.noise(3, 4) + 9 * np.tile(echo("fmcw", 3, 5, 40, 20), 4), PULSES * SAMPLES
        tags = qa.radio_tags(0, 0, rx_freq=CARRIER) + qa.radio_tags(size + 5, (size + 82) / RATE)
        chain = Chain(np.delete(x, np.s_[size + 5 : size + 82], 1), maps_of("fmcw", 3), tags=tags)
        sinks = qa.Sink(chain.top, chain.framer, 2, "F"), qa.Sink(chain.top, chain.cfar, dtype="f")
        found = [(t["frame"], *t["col"], *t["angle_deg"].round()) for t in chain.run().targets]
        self.assertEqual(found, [(frame, 40, 20) for frame in (0, 2, 3)])
        for sink in sinks:
            self.assertEqual(
                sorted(str(t.key) for t in sink.block.tags()), ["frame"] * 3 + ["rx_freq"]
            )

    def test_a_real_mover_lies_where_numpy_finds_it(self):
        x = self.recording("fmcw_77ghz/doppler_example_1_8ch.sigmf-data").reshape(-1, 8).T
        maps = gpudsp.range_doppler_fmcw(128, 128, 60e12, 2.5e6, 77.4201e9, 460, channels=8)
        (found,) = Chain(x, maps, (128, 128)).run().targets
        self.assertGreater(np.abs(found["velocity"]).max(), 0.5)
        window = np.outer(np.hanning(128), np.hanning(128))
        cells = np.fft.fftshift(np.fft.fft2(x.reshape(8, 128, 128) * window), 1)
        beams = np.abs(np.fft.fft(cells[:, found["row"], found["col"]], 8192, 0))
        sines = 2 * np.fft.fftfreq(8192)[beams.argmax(0)]
        np.testing.assert_allclose(np.sin(np.radians(found["angle_deg"])), sines, atol=1e-3)

    def test_bad_arguments(self):
        for count in 0, 257:
            rule = f"channels is {count}, but must be from 1 to 256"
            self.assert_refused(rule, gpudsp.pulse_framer, 8, 8, RATE, channels=count)
            self.assert_refused(rule, maps_of, "pulse", count)
            self.assert_refused(rule, gpudsp.cfar_2d, 8, 8, 2, 1, channels=count)
        self.assert_refused("channels times", gpudsp.cfar_2d, 4096, 4096, 2, 1, channels=32)
        self.assert_refused("spacing is 0", gpudsp.target_extractor, spacing=0)


if __name__ == "__main__":
    qa.main()
