# SPDX-License-Identifier: GPL-3.0-or-later
"""scanner, with its defaults, on made-up bands and real recordings."""

import re
from typing import NamedTuple

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

RATE = 250e3


class Signal(NamedTuple):
    start: float
    end: float
    frequency: float
    bandwidth: float
    power_db: float


def modulated(hertz, rate=RATE):
    return np.exp(2j * np.pi * np.cumsum(hertz) / rate)


def steady(seconds, rate=RATE):
    return np.ones(round(seconds * rate))


class Case(qa.Case):
    def band(self, seconds, rate=RATE):
        """Noise of power 1."""
        self.rate, self.sent = rate, []
        self.x = (self.rng.normal(0, 0.5**0.5, (round(seconds * rate), 2)) @ [1, 1j]).astype("c8")

    def send(self, y, start, frequency, db):
        y = y * 10 ** (db / 20) * modulated(np.full(len(y), frequency), self.rate)
        self.x[round(start * self.rate) :][: len(y)] += y
        hertz = np.fft.fftshift(np.fft.fftfreq(len(y), 1 / self.rate))
        power = np.fft.fftshift(abs(np.fft.fft(y * np.kaiser(len(y), 1))) ** 2)
        edges = hertz[np.searchsorted(np.cumsum(power), np.array([0.005, 0.995]) * power.sum())]
        level = 10 * np.log10(np.mean(abs(y) ** 2))
        end = start + len(y) / self.rate
        self.sent.append(Signal(start, end, np.average(hertz, weights=power), np.ptp(edges), level))

    def symbols(self, count, samples):
        return np.repeat(self.rng.choice([-1, 1], count), samples)

    def shaped(self, seconds, width, gain=np.ones_like):
        """Noise of power 1 in a band, with a gain at each frequency."""
        hertz = np.fft.fftfreq(round(seconds * self.rate), 1 / self.rate)
        y = np.fft.ifft(self.white("c", len(hertz)) * (abs(hertz) < width / 2) * gain(hertz))
        return y / y.std()

    def scan(self, tags=(), center_freq=0, ignore=()):
        """Leaves each port's messages in an attribute of its name, and the log in `said`."""
        top, block = gr.top_block(), gpudsp.scanner(self.rate, center_freq)
        block.ignore(*ignore)
        top.connect(qa.source_of(self.x, tags), block)
        stores = {port: blocks.message_debug() for port in ("bursts", "active", "floor")}
        for port, store in stores.items():
            top.msg_connect(block, port, store, "store")
        with qa.captured_log() as log:
            top.run()
            self.said = log()
        self.assertEqual(block.error(), "")
        self.left_out = block.left_out()
        for port, store in stores.items():
            messages = map(store.get_message, range(store.num_messages()))
            setattr(self, port, [pmt.to_python(message) for message in messages])
        return self.bursts

    def span_of(self, found):
        start = found["sample_start"] / self.rate
        return start, start + found["duration"]

    def assert_one_each(self, seconds=1e-3, hertz=1e3):
        """Returns the messages in the order of `sent`."""
        found, matched = self.scan(), []
        summary = [(*self.span_of(each), each["frequency"]) for each in found]
        for signal in self.sent:
            errors = abs(np.reshape(summary, (-1, 3)) - signal[:3]) / [seconds, seconds, hertz]
            (near,) = np.nonzero(errors.max(axis=1) <= 1)
            self.assertEqual(len(near), 1, (signal, summary))
            matched.append(found[near[0]])
        self.assertEqual(len(found), len(self.sent), summary)
        return matched


class OneMessageEach(Case):
    def test_noise_gives_none(self):
        for seconds, rate in (20, 8e3), (10, 48e3), (0.01, 1e6), (0.5, 2e6):
            self.band(seconds, rate)
            tilt = 1 / (1 + (2.5 * np.fft.fftfreq(len(self.x))) ** 10)
            self.x = (np.fft.ifft(np.fft.fft(self.x) * tilt) + 2 - 1j).astype("c8")
            self.assertEqual((self.scan(), self.said), ([], ""))

    def test_centre_width_and_power(self):
        self.band(0.9)
        self.send(steady(0.05), 0.02, -80_300, -3)
        self.send(self.shaped(0.3, 40e3), 0.15, 60e3, 10)
        self.send(modulated(6e3 * self.symbols(900, 50)), 0.5, -30e3, 20)
        for got, want in zip(self.assert_one_each(hertz=500), self.sent):
            self.assertAlmostEqual(got["power_db"], want.power_db, delta=0.4)
            self.assertAlmostEqual(got["bandwidth"], max(want.bandwidth, 2.8e3), delta=1e3)
            self.assertAlmostEqual(got["freq_upper"] - got["freq_lower"], got["bandwidth"])
            self.assertEqual(got["kind"], "burst")

    def test_ends_of_short_bursts(self):
        self.band(0.5, 1e6)
        for index in range(20):
            y = self.shaped((2e-4, 5e-4, 2e-3)[index % 3], 1e6)
            self.send(modulated(2e4 * y.real, 1e6), 0.01 + 0.02413 * index, 2e5, 10 + index)
        self.assert_one_each(1e-4, 5e3)

    def test_only_a_pause_of_over_10_ms_ends_a_signal(self):
        self.band(1.2)
        for index, db in enumerate((-3, 15, 40)):
            self.send(np.r_[steady(0.02), 0 * steady(0.009), steady(0.02)], 0.4 * index, 5e4, db)
            for start in 0.17, 0.2015:
                self.send(steady(0.02), start + 0.4 * index, 5e4, db)
        self.assert_one_each()

    def test_on_off_keying(self):
        self.band(0.9)
        for index, db in enumerate((0, 20, 40)):
            pulses = [np.arange(n) < 100 for n in [*self.rng.choice([200, 500, 900], 80), 100]]
            self.send(np.concatenate(pulses), 0.02 + 0.3 * index, -4e4, db)
        self.assert_one_each()

    def test_the_tones_of_fsk(self):
        self.band(1.5)
        manchester = np.outer(self.symbols(200, 1), [1, -1]).repeat(12)
        shifts = 3e4 * manchester, 4e4 * self.symbols(300, 150), 2e4 * np.repeat([1, -1, 1], 5000)
        for index, shift in enumerate(2 * shifts):
            self.send(modulated(shift), 0.03 + 0.24 * index, 2e4, (10, 30)[index // 3])
        self.assert_one_each(hertz=3e3)

    def test_long_and_slow_fsk(self):
        even = (10, 3e4, 0), (50, 5e3, 0), (200, 3e4, 0)
        for baud, shift, tilt_db in *even, (20, 9e3, 10), (200, 3e4, 10):
            with self.subTest(baud=baud, shift=shift, tilt_db=tilt_db):
                self.band(2, 1e5)
                keys = self.symbols(round(1.5 * baud), round(1e5 / baud))
                hertz, power = shift / 2 * keys, 10 ** (tilt_db * keys / 20)
                self.send(modulated(hertz, 1e5) * power**0.5, 0.23, 2e4, 15)
                # The window in send() weighs a few long symbols unequally.
                centre = 2e4 + np.average(hertz, weights=power)
                self.sent[0] = self.sent[0]._replace(frequency=centre)
                self.assert_one_each()

    def test_fsk_on_neighbouring_channels(self):
        self.band(1.5)
        for channel, samples in enumerate((488, 1250, 5501)):
            keys = self.symbols(250_000 // samples, samples)
            self.send(modulated(4.5e3 * keys), 0.1 + 0.1037 * channel, 2e4 + 25e3 * channel, 12)
        self.assert_one_each()

    def test_short_packets_of_fsk(self):
        self.band(0.5)
        for index in range(12):
            shift = 4e4 * self.symbols((60, 100)[index % 2], 25)
            self.send(modulated(shift), 0.02 + 0.04 * index, 3e4, 5 + 2 * index)
        self.assert_one_each(hertz=6e3)

    def test_lines_of_regular_keying_and_the_bands_edge(self):
        self.band(0.2, 1e6)
        for start, frequency in (0.02, 1e5), (0.1, 4.6e5):
            chips = np.outer(self.symbols(200, 1), [1, -1]).repeat(30) > 0
            self.send(chips, start, frequency, 20)
        self.assertEqual([each["bandwidth"] < 3e5 for each in self.scan()], [True, True])
        np.testing.assert_allclose(
            [each["frequency"] for each in self.bursts], [1e5, 4.6e5], atol=5e3
        )

    def test_a_reply_on_the_next_channel(self):
        self.band(0.2)
        for turn in 0, 1:
            self.send(self.shaped(0.05, 1e4), 0.05 + 0.05 * turn, 2e4 + 25e3 * turn, 15)
        self.assert_one_each()

    def test_carriers_that_take_turns_with_a_pause_or_an_overlap(self):
        self.band(0.7)
        for turn, start in enumerate((0.05, 0.203, 0.35, 0.503)):
            self.send(steady(0.15), start, 2e4 + 12.5e3 * (turn % 2), 15)
        self.assert_one_each()

    def test_sweeps_sidelobes_and_dips(self):
        self.band(1.6, 5e5)
        self.send(modulated(np.linspace(-1e5, 1e5, 25_000), 5e5), 0.02, 5e4, 15)
        chirp = np.linspace(-6e4, 6e4, 4096)
        lora = [np.roll(chirp, shift) for shift in self.rng.integers(4096, size=30)]
        self.send(modulated(np.concatenate(lora), 5e5), 0.3, -1e5, 10)
        self.send(self.symbols(1000, 50), 0.7, 3e4, 25)
        self.send(self.shaped(0.05, 15e4, lambda f: abs(np.cos(f / 16e3))), 1.1, 1e5, 15)
        self.assert_one_each(2e-3, 8e3)

    def test_neighbours_stay_apart(self):
        self.band(0.5)
        for channel, db in enumerate((0, 12, 2, 15, 5)):
            voice = self.shaped(0.1, 5e3).real
            y = modulated(1.5e3 * voice) * np.kaiser(len(voice), 0.5)
            self.send(y, 0.05, 2e4 + 12.5e3 * channel, db)
        self.send(steady(0.2), 0.25, 6e4, 45)
        self.send(steady(0.04), 0.3, -6e4, -3)
        self.assert_one_each()

    def test_wide_bursts_cross_a_carrier(self):
        self.band(0.7, 1e6)
        self.send(steady(0.7, 1e6), 0, 1e5, 0)
        for index, db in enumerate((5, 25, 12, 18)):
            self.send(self.shaped(0.012, 4e5), 0.04 + 0.17 * index, 15e4, db)
        kinds = [each["kind"] for each in self.assert_one_each(hertz=1e4)]
        self.assertEqual(kinds, ["carrier"] + 4 * ["burst"])

    def test_a_clipped_packet_has_no_harmonics(self):
        self.band(0.4)
        self.send(np.repeat(np.r_[1, self.rng.random(150) < 0.6, 1], 200), 0.1, 15e3, 50)
        self.x = np.clip(self.x.view("f4"), -100, 100).view("c8")
        self.assert_one_each()
        self.assertEqual(self.said, "")


class Carriers(Case):
    def test_they_are_announced_and_end_once(self):
        self.band(2.6, 1e5)
        self.send(steady(2.6, 1e5), 0, -3e4, -13)
        self.send(self.shaped(2.3, 8e3), 0.2, 2e4, 10)
        ended = self.assert_one_each(0.02)
        self.assertEqual([each["kind"] for each in ended + self.active], 6 * ["carrier"])
        for final in ended:
            own = [each for each in self.active if each["sample_start"] == final["sample_start"]]
            np.testing.assert_allclose([each["duration"] for each in own], [1.15, 2.25], atol=0.2)

    def test_ranges_and_weak_signals_are_left_out(self):
        self.band(1.6, 1e5)
        for frequency, db in (-3e4, 10), (1e4, 10), (3e4, -8):
            self.send(steady(1.4, 1e5), 0.1, frequency, db)
        ended = self.scan(center_freq=1e6, ignore=([(0, 0.98e6)], 22))
        self.assertEqual(
            [round(each["frequency"], -3) for each in ended + self.active], 2 * [1.01e6]
        )
        self.assertEqual(["is_on" in each for each in ended + self.active], [False, True])
        self.assertEqual(self.left_out, 2)
        with self.assertRaisesRegex(ValueError, r"\(2, 1\).*rise"):
            gpudsp.scanner(1e5).ignore([(2, 1)])
        with self.assertRaisesRegex(ValueError, r"entry of ranges.*\(low, high\)"):
            gpudsp.scanner(1e5).ignore([(1, 2, 3)])

    def test_one_that_was_sent_is_ended_though_it_drifts_into_an_ignored_range(self):
        self.band(3, 1e5)
        self.send(modulated(np.linspace(0, 4e3, 280_000), 1e5), 0.1, 2e4, 10)
        ended = self.scan(ignore=([(21.2e3, 3e4)],))
        self.assertEqual((len(ended), len(self.active), self.left_out), (1, 2, 0))
        self.assertGreater(min(ended[0]["frequency"], self.active[1]["frequency"]), 21.2e3)

    def test_a_full_band_from_the_first_sample(self):
        self.band(0.3, 2e6)
        for station in range(8):
            programme = self.shaped(0.3, 2e4).real
            y = modulated(2.5e4 * programme, 2e6)
            self.send(y, 0, -7e5 + 2e5 * station, self.rng.uniform(0, 15))
        for got, want in zip(self.assert_one_each(), self.sent):
            self.assertEqual(got["kind"], "carrier")
            self.assertAlmostEqual(got["bandwidth"] / want.bandwidth, 1, delta=0.12)

    def test_one_outlasts_a_long_burst_that_hides_it(self):
        self.band(2, 1e5)
        self.send(steady(1.6, 1e5), 0.2, 2e4, 0)
        self.send(self.shaped(0.6, 2e4), 0.7, 2e4, 25)
        self.assert_one_each(2e-3)

    def test_a_signal_on_the_dc_spike(self):
        self.band(1.4)
        self.x += 3
        self.send(self.shaped(0.3, 8e3), 0.5, 0, 20)
        self.assert_one_each()

    def test_packets_at_zero_that_leave_no_quiet_stretch(self):
        self.band(0.6)
        self.x += 10
        for packet in range(40):
            self.send(self.shaped(0.003, 4e4), 0.002 + 0.015 * packet, 0, 25)
        self.assert_one_each(2e-3)

    def test_an_am_station_tuned_to_zero(self):
        self.band(1.8, 1e5)
        self.send(1 + 0.2 * self.shaped(1.4, 4e3).real, 0.2, 0, 15)
        self.assert_one_each()
        self.assertEqual(len(self.active), 1)

    def test_a_long_and_wide_one_does_not_become_the_floor(self):
        self.band(14, 32e3)
        self.send(self.shaped(12, 12e3), 1, 7.5e3, 15)
        self.assert_one_each(2e-3)

    def test_sidelobes_across_the_band_hide_no_older_carrier(self):
        self.band(1.5)
        self.send(steady(1.5), 0, -7e4, 8)
        self.send(self.symbols(9000, 25), 0.3, 5e4, 30)
        self.sent[1] = self.sent[1]._replace(frequency=5e4)  # Not moved by the aliased lobes.
        self.assert_one_each()

    def test_too_many_are_cut_short_with_a_warning(self):
        self.band(0.02, 20e6)
        lines = np.zeros(len(self.x), complex)
        lines[100::250] = np.geomspace(0.1, 1, 1600) * np.exp(7j * self.rng.random(1600))
        self.x += np.fft.ifft(lines, norm="forward").astype("c8")
        self.assertAlmostEqual(len(self.scan()), 1024, delta=24)
        self.assertRegex(self.said, r"over 1024 signals at once.*up to \d+ dB are left out")


class TheReceiver(Case):
    def test_a_change_of_gain_is_logged_and_hides_nothing(self):
        for db in 6, -25:
            self.band(0.8)
            self.send(steady(0.8), 0, 7e4, 5)
            for start in 0.25, 0.36, 0.6:
                self.send(steady(0.02), start, -5e4, 0)
            self.x[round(0.31 * RATE) :] *= 10 ** (db / 20)
            self.assert_one_each()
            (step,) = re.findall(r"gain changed by (\S+) dB at (\S+) s", self.said)
            self.assertAlmostEqual(float(step[0]), db, delta=1.2)
            self.assertAlmostEqual(float(step[1]), 0.31, delta=0.008)

    def test_retunes_every_100_ms(self):
        self.band(1)
        tags = qa.radio_tags(0, 7)
        for hop in range(10):
            tags += qa.radio_tags(round(hop * RATE / 10), rx_freq=1e8 + hop * RATE)
            self.send(steady(0.1), hop / 10, 1e5 - 1.9e4 * hop, 20)
        found = self.scan(tags)
        got = [(qa.seconds_of(each["rx_time"]) - 7, each["duration"]) for each in found]
        np.testing.assert_allclose(got, [(hop / 10, 0.1) for hop in range(10)], atol=1e-3)
        want = [1e8 + hop * RATE + signal.frequency for hop, signal in enumerate(self.sent)]
        np.testing.assert_allclose([each["frequency"] for each in found], want, atol=50, rtol=0)

    def test_the_floor_is_the_noise_per_hertz(self):
        self.band(1)
        self.send(steady(1), 0, 5e4, 20)
        self.scan(center_freq=1e8)
        last = self.floor[-1]
        self.assertEqual((len(self.floor), last["col_axis"]["start"]), (5, 1e8 - RATE / 2))
        np.testing.assert_allclose(10 * np.log10(last["density"] * RATE), 0.3, atol=1.2)

    def test_dropouts_and_nans(self):
        self.band(0.6)
        self.x[:30_000] = 0
        self.x[50_000:50_100] = np.nan
        self.x[70_000] = np.inf
        self.send(steady(0.03), 0.4, 5e4, 0)
        self.assert_one_each()

    def test_a_signal_is_sent_while_the_stream_waits(self):
        self.band(0.7)
        self.send(steady(0.05), 0.1, 5e4, 10)
        top, block, store = gr.top_block(), gpudsp.scanner(RATE), blocks.message_debug()
        stream = blocks.stream_mux(8, [len(self.x), 1])
        top.connect(qa.source_of(self.x, repeat=True), stream, block)
        top.connect(blocks.null_source(8), shut := blocks.copy(8))
        top.connect(shut, (stream, 1))
        shut.set_enabled(False)
        top.msg_connect(block, "bursts", store, "store")
        self.start(top)
        self.seconds_until(lambda: store.num_messages() == 1)

    def test_bad_arguments(self):
        self.assert_refused("samp_rate is 0", gpudsp.scanner, 0)
        self.assert_refused("fft_size is 2", gpudsp.scanner, 1e6, fft_size=2)
        self.assert_refused("train is -1", gpudsp.scanner, 1e6, train=-1)


class Recordings(Case):
    def test_remote_controls(self):
        for name, dtype in (
            ("enocean.cf32", np.float32),
            ("homematic.ci16", np.int16),
            ("ook_overshoot.ci8", np.int8),
        ):
            with self.subTest(name):
                self.x = self.recording(f"iq/{name}", dtype).astype("f4").view("c8")
                self.rate = 1e6
                table = map(str.split, (qa.RECORDINGS / "iq/bursts.tsv").read_text().splitlines())
                want = [(int(row[3]) / 1e6, int(row[4]) / 1e6) for row in table if row[0] == name]
                # The radios have narrow lines of their own.
                got = [self.span_of(each) for each in self.scan() if each["bandwidth"] > 1e4]
                np.testing.assert_allclose(sorted(got), want, atol=5e-4)

    def test_the_slots_of_a_call(self):
        self.x, self.rate = self.recording("sigmf/dmr_call_48k.sigmf-data"), 48e3
        starts, ends = np.transpose(sorted(map(self.span_of, self.scan())))
        np.testing.assert_allclose(np.diff(starts), 25 * [0.06], atol=5e-4)
        np.testing.assert_allclose(ends - starts, 0.0288, atol=1e-3)
        self.assertEqual(self.said, "")


if __name__ == "__main__":
    qa.main()
