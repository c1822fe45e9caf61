# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_radar's --passive, angles and tracks, and the passive simulator."""

import importlib.util
import json

import numpy as np
import qa_radar_command as radar
import qa_support as qa
from gnuradio import gpudsp, gr
from qa_radar_command import CHIRP, LIGHT, RANGE_BIN, TUNING

RATE, CARRIER, FRAME = 1e6, 600e6, 50_000
PASSIVE = "--passive --rate 1M --freq 600M --cpi 0.05 --max-doppler 1k --pfa 1e-9"
CELL = LIGHT / RATE, LIGHT / CARRIER * RATE / FRAME


def columns_of(done):
    names, *lines = (line.split() for line in done.stdout.splitlines())
    return dict(zip(names, np.array(lines, float).reshape(-1, len(names)).T))


def narrowed(x, share):
    y = np.fft.ifft(np.fft.fft(x) * (np.abs(np.fft.fftfreq(len(x))) < share / 2))
    return y / y.std()


class PassiveCase(radar.RadarCase):
    def broadcast(self, frames):
        """With rounded band edges, so that it has low sidelobes of its own."""
        return narrowed(np.convolve(self.white("c", frames * FRAME - 1), [1, 1]), 0.8)

    def channels(self, sent, *echoes, direct=0.3):
        """An echo is its delay, its rate in rows, and its SNR on the map."""
        spectrum, freqs = np.fft.fft(sent), np.fft.fftfreq(len(sent))

        def late(delay):
            return np.fft.ifft(spectrum * np.exp(-2j * np.pi * freqs * delay))

        heard = 500 * late(direct) + 60j * late(direct + 7.4) + 30 * late(direct + 11.8)
        heard += self.white("c", len(sent)) / np.sqrt(2)
        for delay, rows, snr_db in echoes:
            doppler = np.exp(-2j * np.pi * rows / FRAME * np.arange(len(sent)))
            heard += np.sqrt(1.5 * 10 ** (snr_db / 10) / FRAME) * late(delay) * doppler
        return np.column_stack([0.2 * sent, 3e-4 * heard]).astype(np.complex64)

    def record(self, x, *captures):
        x.tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "cf32_le", "core:num_channels": x.shape[1]}
        document = {"global": head, "captures": [{"core:sample_start": 0}, *captures]}
        (self.folder / "x.sigmf-meta").write_text(json.dumps(document))


class Passive(PassiveCase):
    def test_echoes_within_the_limits_are_found_once_and_the_others_not(self):
        seen = (30.5, 2.4, 24), (80.3, -49, 24), (199.4, 20.5, 22)
        self.record(
            self.channels(self.broadcast(2), *seen, (50, 53, 30), (203, 9, 24), (70, 0, 30))
        )
        done = self.radar(f"x {PASSIVE} --clutter-range 15000")
        self.assert_found(self.table(done), np.multiply(seen * 2, [*CELL, 1])[:, :2], CELL)
        self.assertAlmostEqual(self.table(done)[1::3, 4].mean(), 24 - 0.9 - 0.8, delta=1.5)
        self.assertNotIn("warning", done.stderr)

    def test_an_echo_of_fm_is_one_line_though_it_is_wide(self):
        audio = narrowed(self.white("c", 3 * FRAME), 0.03).real
        x = self.channels(np.exp(0.25j * np.cumsum(audio)), (90.5, 17.5, 35))
        np.save(self.folder / "x.npy", x.T)
        done = self.radar(f"x.npy {PASSIVE}")
        self.assert_found(self.table(done), [np.multiply((90.5, 17.5), CELL)] * 3, (3 * CELL[0], 5))
        self.assertNotIn("warning", done.stderr)

    def test_an_echo_of_a_flat_spectrum_is_one_line_beside_a_weaker_one(self):
        echoes = (60.5, 17.5, 38), (110.2, 17.5, 22), (150.3, -8.2, 35)
        for share in 0.25, 0.75:
            self.record(self.channels(narrowed(self.white("c", 3 * FRAME), share), *echoes))
            table = self.table(self.radar(f"x {PASSIVE}"))
            self.assert_found(table, np.multiply(echoes * 3, [*CELL, 1])[:, :2], CELL)

    def test_false_alarms_are_no_denser_beside_the_notch(self):
        self.record(self.channels(self.broadcast(50)))
        rows = np.abs(self.table(self.radar(f"x {PASSIVE} --pfa 3e-3"))[:, 3]) / CELL[1]
        within, beside, far = np.histogram(rows, (0, 1.5, 11.5, 41.5))[0]
        self.assertEqual(within, 0)
        self.assertAlmostEqual(3 * beside / far, 1, delta=0.15)

    def test_dc_offsets_hide_no_echo(self):
        self.record(self.channels(self.broadcast(2), (40, 3.3, 22)) + np.complex64([0.03, 0.01j]))
        done = self.radar(f"x {PASSIVE}")
        self.assert_found(self.table(done), [np.multiply((40, 3.3), CELL)] * 2, CELL)
        self.assertIn("to 60000 m and 500 m/s", done.stderr)

    def test_a_plain_carrier_gets_a_warning(self):
        self.record(self.channels(np.exp(0.2j * np.arange(2 * FRAME))))
        self.assertIn("almost a plain carrier", self.radar(f"x {PASSIVE}").stderr)

    def test_a_gap_costs_one_frame(self):
        x = np.delete(self.channels(self.broadcast(4), (40, 3.3, 24)), np.s_[60_000:77_777], 0)
        self.record(x, {"core:sample_start": 60_000, "core:global_index": 77_777})
        done = self.radar(f"x {PASSIVE}")
        self.assert_found(self.table(done), [np.multiply((40, 3.3), CELL)] * 3, CELL)
        self.assertIn("3 frames, 1 frame lost", done.stderr)

    def test_each_warning_comes_once(self):
        x = self.channels(self.broadcast(4))
        self.record(np.column_stack([x, self.white("c", len(x)), 0 * x[:, 0]]))
        for reference, channel, swapped, poor in (1, 0, 1, 0), (2, 1, 0, 1), (3, 1, 0, 1):
            words = f"x {PASSIVE} --reference-channel {reference} --channel {channel}"
            said = self.radar(words).stderr
            self.assertEqual((said.count("swapped"), said.count("suppression")), (swapped, poor))

    def test_simulated_targets_from_a_settings_file(self):
        (self.folder / "s.yml").write_text(
            "passive: true\ncpi: 0.1\npfa: 1e-9\ntarget: [[9000, 150, 30], [40000, -90, 25]]\n"
        )
        table = self.table(self.radar("--simulate --settings s.yml"))
        self.assert_found(table, [(9000, 150), (40000, -90)] * 3, (146, 13))
        np.testing.assert_allclose(table[:, 4].reshape(3, 2).mean(0), [30, 25], atol=3)

    def test_the_scenes_echo_has_the_delay_and_the_phase_of_its_path(self):
        top, place, velocity = gr.top_block(), 3e3 + 4e3j, 100 - 200j
        scene = gpudsp.passive_scene(RATE, CARRIER, [(3e3, 4e3, 100, -200, 130)], 9e3, length=FRAME)
        sinks = [qa.Sink(top, scene, port, np.complex64) for port in (0, 1)]
        top.run()
        reference, heard = (np.convolve(sink.items, [1, 4, 6, 4, 1], "same") for sink in sinks)
        places = place + velocity * np.arange(FRAME) / RATE
        paths = np.abs(places) + np.abs(places + 9e3) - 9e3
        delay = np.exp(-2j * np.pi * np.fft.fftfreq(FRAME) * paths.mean() / CELL[0])
        want = np.fft.ifft(np.fft.fft(reference) * delay) * np.exp(
            -2j * np.pi * paths * CARRIER / LIGHT
        )
        self.assert_near((heard / heard.std())[99:-99], (want / want.std())[99:-99], 0.05)
        self.assert_refused("targets is", gpudsp.passive_scene, RATE, CARRIER, [(1, 2, 3)])
        self.assert_refused("center_freq is", gpudsp.passive_scene, RATE, 0)

    def test_refusals_name_their_cause(self):
        self.white("c", 1000).tofile(self.folder / "one.cf32")
        self.record(self.channels(self.broadcast(1))[:-1])
        for words, status, cause in (
            (f"one.cf32 {PASSIVE}", 2, "has 1 channel, so there is no channel 1"),
            (f"x {PASSIVE}", 1, "a frame takes 50000; lower --cpi"),
            (f"x {PASSIVE} --channel 0", 2, "are both 0"),
            (f"x {PASSIVE} --channel all", 2, "takes one --channel"),
            (f"x {PASSIVE} --mti mean", 2, "--mti is not for --passive"),
            (f"x {PASSIVE} --cpi 1e9", 2, "--cpi is 1e+09"),
            (f"x {PASSIVE} --clutter-range 1e6", 2, "at most 608878"),
            ("--simulate --reference-channel 0", 2, "--reference-channel needs --passive"),
            ("--simulate --channel all", 2, "one antenna"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.radar(words, status=status).stderr)


class AnglesAndTracks(PassiveCase):
    def test_the_channels_order_and_spacing_give_the_angle(self):
        line = [self.echoes(3, (40, 100, 0.05 * np.exp(0.25j * np.pi * n))) for n in range(3)]
        self.record(np.column_stack(line))
        for words, sine in ("all", 0.25), ("2,1 --spacing 0.25 --track", -0.5):
            found = columns_of(self.radar(f"x {CHIRP} {TUNING} --channel {words}"))
            np.testing.assert_allclose(found["range_m"], 40 * RANGE_BIN, atol=RANGE_BIN / 2)
            np.testing.assert_allclose(found["angle_deg"], np.degrees(np.arcsin(sine)), atol=1)
        self.assertEqual((list(found)[-2:], list(found["id"])), (["angle_deg", "id"], [1]))
        done = self.radar(f"x {CHIRP} {TUNING}")
        self.assertIn("using channel 0 of the 3", done.stderr)
        self.assertNotIn("angle_deg", done.stdout)

    def test_unequal_channels_hold_pfa_and_a_silent_one_is_refused(self):
        x = np.column_stack([self.white("c", 100 * 64 * 64) * gain for gain in (1, 3, 0)])
        self.record(x)
        words = f"x {TUNING} --samples 64 --pulses 64 --slope 1T --pfa 1e-4 --channel"
        self.assertAlmostEqual(
            len(columns_of(self.radar(f"{words} 0,1"))["frame"]) / 41, 1, delta=0.5
        )
        self.assertIn("antenna 3 of 3 is silent", self.radar(f"{words} all", status=1).stderr)

    def test_both_demos_track_their_five_targets(self):
        plot = "--plot map.svg" if importlib.util.find_spec("matplotlib") else ""
        for words in "", f"--passive --rate 512k {plot}":
            done = self.radar(f"--simulate --track --log t.csv --force {words}")
            self.assertIn("5 tracks in 20 frames", done.stderr)
            log = np.genfromtxt(self.folder / "t.csv", delimiter=",", names=True)
            self.assertEqual(sorted(log["id"]), sorted(columns_of(done)["id"]))
            self.assertEqual(sum(log["frame"] == 19), 5)
        if plot:
            self.assertIn("<!-- 3 -->", (self.folder / "map.svg").read_text())


if __name__ == "__main__":
    qa.main()
