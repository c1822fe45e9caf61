# SPDX-License-Identifier: GPL-3.0-or-later
"""Each example that has a radio, with only its mode and address changed, on the simulated B210."""

import sys

import numpy as np
import pmt
import qa_b210
import qa_examples as examples

LIGHT, RATE, CARRIER = 299_792_458, 56e6, 2.44e9
CYCLE = 2**22


def burst(hertz):
    """From 15 ms into each cycle, for 5 ms."""
    return hertz, 0.01, 840_000, 280_000, CYCLE


def retune(top, hertz):
    top.commands.send(pmt.to_pmt({"freq": hertz}))


def read_bursts_around_a_retune(top):
    def megahertz():
        return examples.numbers_in(top.table_view.text()).reshape(-1, 5)[:, 2]

    before = yield from examples.read_table(top, 2)
    examples.slide(top, "radio_gain", 55)
    retune(top, 915e6)
    while not any(megahertz() < 1000):
        yield
    return examples.numbers_in(before)[-1, 2], min(megahertz())


def read_two_bursts(top):
    return (yield from examples.read_table(top, 2))


def follow_targets_through_a_retune(top):
    def frames(count):
        enough = top.cfar.nitems_read(0) + count * top.pulses
        while top.cfar.nitems_read(0) < enough:
            yield

    yield from frames(3)
    lost = top.framer.lost_frames()
    retune(top, 4e9)
    while top.range_doppler.center_freq() != 4e9:
        yield
    yield from frames(4)
    return lost


def read_a_track(top):
    return (yield from examples.read_table(top, 1))


def filter_two_tones(top):
    """The levels at 3 and 20 MHz, in dB."""
    (power,) = yield from examples.fresh_spectra(top, top.low_pass)
    mhz = np.fft.fftfreq(top.probe_size, 1 / 56)
    return [10 * np.log10(power[abs(mhz - tone) < 0.01].max()) for tone in (3, 20)]


class Examples(examples.ExampleCase):
    def radio(self, mode="receive", **arguments):
        return {"mode": mode, "address": qa_b210.address(report="report", **arguments)}

    def settings(self):
        return qa_b210.settings(self.folder / "report")

    def assert_only_receives(self):
        made = self.settings()
        self.assertEqual((made["num_recv_frames"], float(made["rx0_rate"])), ("512", RATE))
        self.assertNotIn("tx_wire_format", made)

    def test_the_filter_passes_one_tone_of_two(self):
        radio = self.radio(tones0=[(CARRIER + 3e6, 0.3), (CARRIER + 20e6, 0.3)])
        passed, stopped = self.use("wideband_filter", filter_two_tones, **radio)
        self.assertAlmostEqual(passed, 20 * np.log10(0.3 * 0.42 * 131_072), delta=1.2)
        self.assertLess(stopped, passed - 70)
        self.assert_only_receives()

    def test_each_channel_has_its_tone(self):
        tones = [(CARRIER + hertz, 0.1) for hertz in (-20.2e6, -6.9e6, 3.3e6, 18.25e6)]
        peaks = self.use(
            "channel_bank", examples.tune_the_fourth_channel, **self.radio(tones0=tones)
        )
        self.assert_within(peaks, [[-200, 100, 300, 250], [-200, 100, 300, -250]], 0.5)
        self.assert_only_receives()

    def test_the_monitor_follows_a_retune(self):
        radio = self.radio(noise=0.01, tones0=[burst(2430e6), burst(920e6)])
        seen = self.use("burst_monitor", read_bursts_around_a_retune, **radio)
        self.assert_within(seen, [2430, 920], 0.11)
        self.assertEqual(float(self.settings()["rx0_gain"]), 55)
        self.assert_only_receives()

    def test_the_recorders_write_a_file_for_each_station(self):
        for example, stations, *words in (
            ("fm_band_recorder", [87.5, 98.1, 107.9]),
            ("narrowband_recorder", [443.4, 445.0125, 446.5875], "--audio-device=null"),
        ):
            radio = self.radio(noise=0.01, tones0=[(mhz * 1e6, 0.05) for mhz in stations])
            self.use(example, examples.record_three_stations, *words, **radio)
            self.assertEqual(self.recorded_megahertz(), stations)
            for path in self.folder.glob("*/*.wav"):
                path.unlink()

    def test_bursts_cross_zeromq(self):
        address = f"--address=ipc://{self.folder}/samples"
        self.compile("split_receiver", **self.radio(noise=0.01, tones0=[burst(2430e6)]))
        self.spawn(sys.executable, "split_receiver.py", address, stdout=None, stderr=None)
        first = examples.numbers_in(self.use("split_detector", read_two_bursts, address))[-1]
        shown = first[0] % 1 * 1e3 % examples.BURST_CYCLE_MS, first[1], first[2]
        self.assert_within(shown, (15, 5, 2430), (0.3, 0.3, 0.11))
        self.assert_only_receives()

    def assert_follows_its_target(self, kind, amplitude, half_bins):
        """Through late packets in frame 1, and through a retune."""
        radio = self.radio(
            "transmit", noise=0.01, echoes=[(150, amplitude, -40)], underflows=[(1_500_000, 50_000)]
        )
        warners = ["gpudsp_transmit_guard", "gpudsp_pulse_framer", "gpudsp_pulse_framer"]
        lost = self.use(f"{kind}_radar", follow_targets_through_a_retune, warners=warners, **radio)
        log = self.log(f"{kind}_targets.csv")
        self.assertEqual((lost, log["frame"][:2].tolist()), (1, [0, 2]))
        self.assertGreater(len(log), 5)
        found = np.column_stack([log["range"], log["velocity"]])
        self.assert_within(found, [(150 * LIGHT / RATE / 2, -40)] * len(log), half_bins)
        made = self.settings()
        self.assertEqual((float(made["tx0_gain"]), made["tx_wire_format"]), (0, "sc8"))

    def test_the_pulse_radar_follows_its_target(self):
        self.assert_follows_its_target("pulse", 2e-3, (1.34, 0.69))

    def test_the_passive_radar_tracks_an_echo_in_the_second_channel(self):
        sent, cycles = 0.1 * self.white("c", 204_800), np.arange(204_800) / 204_800
        echo = 1e-4 * np.roll(sent, 100) * np.exp(2j * np.pi * 2 * cycles)  # At 20 Hz.
        sent.tofile(self.folder / "reference")
        (0.5 * np.roll(sent, 2) + echo).astype(np.complex64).tofile(self.folder / "heard")
        radio = self.radio(file0="reference", file1="heard", noise=2e-4)
        (track,) = examples.numbers_in(self.use("passive_radar", read_a_track, **radio))
        self.assert_within(track[1:3], (100 * LIGHT / 2.048e9, -20 * LIGHT / 220e6), (0.07, 1.4))

    def test_the_fmcw_radar_follows_its_target(self):
        self.assert_follows_its_target("fmcw", 6e-4, (1.78, 0.69))


if __name__ == "__main__":
    qa_b210.main()
