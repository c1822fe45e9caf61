# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_radar, as a shell runs it."""

import importlib.util
import json
import os
import signal
from unittest import mock

import numpy as np
import qa_support as qa
from gnuradio import gpudsp

LIGHT = 299_792_458
RATE, CARRIER, PERIOD, PULSES = 10e6, 5.8e9, 256, 32
FRAME = PERIOD * PULSES
RANGE_BIN, SPEED_BIN = LIGHT / RATE / 2, LIGHT / CARRIER * RATE / FRAME / 2
SHAPE = f"--samples {PERIOD} --pulses {PULSES} --pfa 1e-10"
CHIRP = f"{SHAPE} --bandwidth 8M --chirp-samples 32"
TUNING = "--rate 10M --freq 5.8G"


class RadarCase(qa.CommandCase):
    def radar(self, words, *more, status=0):
        return self.call(qa.program("gpudsp_radar"), *words.split(), *more, status=status)

    def table(self, done):
        """Rows of frame, time, range, velocity and SNR."""
        lines = done.stdout.partition("snr_db\n")[2].splitlines()
        return np.array([line.split() for line in lines], float).reshape(-1, 5)

    def echoes(self, frames, *targets, length=32):
        """Of (delay in samples, velocity, amplitude) each."""
        pulse = gpudsp.chirp(length, 8e6, RATE, PERIOD)
        train, seconds = np.tile(pulse, frames * PULSES), np.arange(frames * FRAME) / RATE
        x = 0.01 * self.white("c", len(train))
        for delay, velocity, amplitude in targets:
            doppler = np.exp(-4j * np.pi * velocity * seconds * CARRIER / LIGHT)
            x += amplitude * np.roll(train, delay) * doppler
        return x

    def assert_found(self, table, targets, bins=(RANGE_BIN, SPEED_BIN)):
        self.assertEqual(len(table), len(targets), table)
        np.testing.assert_array_less(np.abs(table[:, 2:4] - targets) / bins, 0.5)


class Radar(RadarCase):
    def test_simulated_sweeps_give_each_target_once_with_its_snr(self):
        targets = "--target 300,20,50 --target 450,4,22 --target 3000,-12,60 --target 5000,5,25"
        table = self.table(self.radar(f"--simulate --slope 190G --pfa 1e-10 {targets}"))
        np.testing.assert_allclose(table[:, 2], [300, 450, 3000, 5000] * 3, atol=15)
        np.testing.assert_allclose(table[:, 4].reshape(3, 4).mean(0), [50, 22, 60, 25], atol=3)

    def test_false_alarms_stay_even_where_a_short_pulse_runs_off_the_row(self):
        self.white("c", 1000 * FRAME).tofile(self.folder / "noise.cf32")
        flags = f"{TUNING} {CHIRP}".replace("1e-10", "1e-4")
        columns = self.table(self.radar(f"noise.cf32 {flags}"))[:, 2] / RANGE_BIN
        counts = np.histogram(columns, PERIOD // 32, (0, PERIOD))[0]
        self.assertTrue(0.5 < counts[-1] / np.median(counts) < 1.5, counts)

    def test_a_target_is_found_where_its_pulse_runs_off_the_row(self):
        self.echoes(1, (PERIOD - 20, 90, 0.02)).tofile(self.folder / "far.cf32")
        table = self.table(self.radar(f"far.cf32 {TUNING} {CHIRP}"))
        self.assert_found(table[-1:], [((PERIOD - 20) * RANGE_BIN, 90)])

    def test_simulated_targets_reach_the_table_and_the_log(self):
        done = self.radar(
            "--simulate --target 900,-20,30 --target 5000,7,25 --pfa 1e-10 --log t.csv"
        )
        table = self.table(done)
        self.assert_found(table, [(900, -20), (5000, 7)] * 3, (RANGE_BIN, 0.98))
        np.testing.assert_allclose(table[:, 4], [30, 25] * 3, atol=3)
        self.assertEqual(done.stdout.split()[0], "frame")
        self.assertIn(f"6 targets in 3 frames, 0 frames lost, on {qa.device()}", done.stderr)
        log = np.genfromtxt(self.folder / "t.csv", delimiter=",", names=True)
        np.testing.assert_allclose(sorted(log["range"]), sorted(table[:, 2]), atol=2e-3)

    def test_the_demo_draws_its_five_targets(self):
        if not importlib.util.find_spec("matplotlib"):
            self.skipTest("Matplotlib is absent")
        done = self.radar("--simulate --pfa 1e-10 --plot map.svg")
        self.assertIn("15 targets in 3 frames", done.stderr)
        for label in "Range (km)", "Velocity (m/s)", "Power (dB)", "peak hold over 3 frames":
            self.assertIn(label, (self.folder / "map.svg").read_text())

    def test_the_movers_in_the_real_frames(self):
        self.recording("fmcw_77ghz/simple_frame_1.sigmf-data")
        (self.folder / "ti.yml").write_text(
            "version: 1\nsamples: 128\npulses: 128\nslope: 60T\nperiod: 460\ngaps_removed: true\n"
            "train: [8, 16]\nmin-speed: 5 # The flag overrides it.\n"
        )
        three = [(2.93, 0.58), (2.98, -0.49), (2.93, -0.82)]
        for name, channel, movers in (
            ("simple_frame_1", 0, [(2.00, -0.66)]),
            ("doppler_example_1_ch0.sigmf-data", 0, three),
            ("doppler_example_1_8ch.sigmf-meta", 3, three),
        ):
            words = f"--settings ti.yml --min-speed 0.2 --channel {channel}"
            table = self.table(self.radar(words, qa.RECORDINGS / "fmcw_77ghz" / name))
            self.assertGreater(np.abs(table[:, 3]).min(), 0.2)
            for mover in movers:
                bins_off = np.abs(table[:, 2:4] - mover) / (0.0488, 0.0822)
                self.assertLess(bins_off.max(axis=1).min(), 0.5, (name, mover, table))

    def test_a_recordings_length_tells_that_its_gaps_are_removed(self):
        self.recording("fmcw_77ghz/simple_frame_1.sigmf-data")
        path = qa.RECORDINGS / "fmcw_77ghz/simple_frame_1.sigmf-meta"
        words = "--samples 128 --slope 60e12 --min-speed 0.2"
        done = self.radar(f"{words} --pulses 128 --period 460", path)
        self.assertIn("assuming --gaps-removed", done.stderr)
        strongest = self.table(done)[self.table(done)[:, 4].argmax()]
        self.assert_found(strongest[None], [(2.00, -0.66)], (0.0488, 0.0822))
        fractional = f"{words} --pulses 32 --period 460.1"
        told = self.radar(f"{fractional} --gaps-removed", path)
        self.assertEqual(self.radar(fractional, path).stdout, told.stdout)
        done = self.radar(f"{words} --pulses 32 --period 460", path)
        self.assertIn("if so, add --gaps-removed", done.stderr)

    def test_a_gap_between_captures_costs_a_frame_and_shifts_no_range(self):
        x, cut, lost = self.echoes(4, (40, 100, 0.01)), FRAME + 1000, 777
        channels = np.stack([np.zeros_like(x), x], axis=1).view(np.float32)
        stored = np.rint(32768 * channels).astype(">i2")
        data = b"abc" + stored[:cut].tobytes() + b"defgh" + stored[cut + lost :].tobytes() + b"end"
        (self.folder / "x.dat").write_bytes(data)
        head = {"datatype": "ci16_be", "sample_rate": RATE, "num_channels": 2}
        head |= {"dataset": "x.dat", "trailing_bytes": 3}
        captures = [
            {"sample_start": 0, "global_index": 5, "header_bytes": 3, "frequency": CARRIER},
            {"sample_start": cut, "global_index": 5 + cut + lost, "header_bytes": 5},
        ]
        head, *captures = ({f"core:{k}": v for k, v in e.items()} for e in (head, *captures))
        (self.folder / "x.sigmf-meta").write_text(
            json.dumps({"global": head, "captures": captures})
        )
        done = self.radar(f"x.sigmf-meta {CHIRP} --channel 1 --log t.sigmf-meta")
        log = json.loads((self.folder / "t.sigmf-meta").read_text())
        self.assertEqual(
            [
                (entry["core:sample_start"], entry["core:sample_count"])
                for entry in log["annotations"]
            ],
            [(0, FRAME), (2 * FRAME - lost, FRAME), (3 * FRAME - lost, FRAME)],
        )
        self.assertEqual(log["global"]["core:sample_rate"], RATE)
        self.assert_found(self.table(done), [(40 * RANGE_BIN, 100)] * 3)
        self.assertEqual(self.table(done)[:, 0].tolist(), [0, 2, 3])
        self.assertIn("3 frames, 1 frame lost", done.stderr)

    def test_a_gap_is_exact_by_index_and_doubted_by_a_coarse_time(self):
        cut, lost = FRAME + 100, 700
        np.delete(self.echoes(4, (40, 100, 0.01)), np.s_[cut : cut + lost]).tofile(
            self.folder / "x.sigmf-data"
        )
        head = {"core:datatype": "cf32_le", "core:sample_rate": RATE}

        def stamp(sample, digits):
            return {"core:datetime": f"2030-01-01T00:00:0{sample / RATE:.{digits}f}Z"}

        for first, second, is_doubted in (
            ({}, {"core:global_index": cut + lost}, False),
            (stamp(0, 9), stamp(cut + lost, 9), False),
            (stamp(0, 6), stamp(cut + lost, 6), True),
            (stamp(0, 0), stamp(cut + lost, 9), True),
        ):
            captures = [{"core:sample_start": 0, **first}, {"core:sample_start": cut, **second}]
            document = json.dumps({"global": head, "captures": captures})
            (self.folder / "x.sigmf-meta").write_text(document)
            done = self.radar(f"x.sigmf-meta {CHIRP} {TUNING}")
            self.assertEqual("ranges may shift" in done.stderr, is_doubted)
            if not is_doubted:
                self.assert_found(self.table(done), [(40 * RANGE_BIN, 100)] * 3)

    def test_a_first_capture_that_starts_late_moves_no_time(self):
        self.echoes(3, (40, 100, 0.01)).tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "cf32_le", "core:sample_rate": RATE}
        for index in 0, 5:
            captures = [{"core:sample_start": FRAME, "core:global_index": index}]
            document = json.dumps({"global": head, "captures": captures})
            (self.folder / "x.sigmf-meta").write_text(document)
            times = self.table(self.radar(f"x.sigmf-meta {CHIRP} {TUNING}"))[:, 1]
            np.testing.assert_allclose(times, np.arange(3) * FRAME / RATE, atol=5e-5)

    def test_single_pulses_without_targets_are_counted(self):
        self.echoes(1).tofile(self.folder / "x.cf32")
        done = self.radar(f"x.cf32 {CHIRP} {TUNING} --pulses 1 --edge shrink")
        self.assertIn(f"0 targets in {PULSES} frames", done.stderr)

    def test_calibration_puts_zero_at_the_leak_despite_mti(self):
        np.save(self.folder / "x.npy", self.echoes(1, (17, 0, 0.3), (117, -200, 0.01)))
        gpudsp.chirp(32, 8e6, RATE).tofile(self.folder / "pulse.cf32")
        done = self.radar(f"x.npy {SHAPE} {TUNING} --reference pulse.cf32 --calibrate --mti mean")
        self.assertEqual(done.stdout.split()[0], "range_offset:")
        self.assertAlmostEqual(float(done.stdout.split()[1]) / RANGE_BIN, 17, delta=0.05)
        self.assert_found(self.table(done), [(100 * RANGE_BIN, -200)])

    def test_a_run_with_no_frame_fails(self):
        self.assertIn("no whole frame", self.radar("--simulate --duration 1e-3", status=1).stderr)

    def start_endless(self, *words):
        process = self.spawn("gpudsp_radar", "--simulate", "--duration", "1e6", *words, text=True)
        for _ in range(30):
            self.assertTrue(process.stdout.readline())
        return process

    def test_ctrl_c_ends_with_the_log_drained(self):
        process = self.start_endless("--log", "t.jsonl")
        process.send_signal(signal.SIGINT)
        self.assertIn("0 frames lost", process.communicate(timeout=20)[1])
        self.assertEqual(process.returncode, 0)
        records = list(map(json.loads, (self.folder / "t.jsonl").read_text().splitlines()))
        self.assertGreaterEqual(len(records), 25)

    def test_it_ends_when_its_reader_leaves(self):
        process = self.start_endless()
        process.stdout.close()
        self.assertEqual(process.wait(20), 0)

    def test_a_log_outlasts_the_reader(self):
        process = self.start_endless("--duration", "1", "--log", "t.jsonl")
        process.stdout.close()
        self.assertEqual(process.wait(20), 0)
        self.assertIn("in 38 frames", process.stderr.read())

    def test_the_live_window_runs_until_it_is_ended(self):
        if not importlib.util.find_spec("pyqtgraph"):
            self.skipTest("pyqtgraph is absent")
        with mock.patch.dict(os.environ, QT_QPA_PLATFORM="offscreen"):
            process = self.start_endless("--gui")
        process.terminate()
        self.assertNotIn("Traceback", process.communicate(timeout=20)[1])
        self.assertEqual(process.returncode, 0)

    def test_a_fault_of_a_block_ends_an_endless_run(self):
        (self.folder / "full.csv").symlink_to("/dev/full")
        done = self.radar("--simulate --duration 1e6 --log full.csv --force", status=1)
        self.assertIn("No space left", done.stderr)

    def test_refusals_name_their_cause_and_change_no_file(self):
        (self.folder / "old.csv").write_text("precious")
        (self.folder / "bad.yml").write_text("samples: 64\npulse: 8\n")
        (self.folder / "tx.yml").write_text("transmit: true\n")
        self.echoes(1).tofile(self.folder / "x.cf32")
        for words, status, cause in (
            ("", 2, "one of a recording, --simulate and --usrp"),
            ("--simulate --log old.csv", 1, "old.csv exists; --force"),
            ("--simulate --log new.csv --mti bogus", 2, "mti is"),
            ("--simulate --settings bad.yml", 2, "line 2: pulse: no such setting (is it pulses?)"),
            ("--simulate --settings tx.yml", 2, "transmit: it can only be given on the command"),
            (f"x.cf32 {CHIRP}", 2, "needs --samp-rate"),
            (f"x.cf32 {CHIRP} {TUNING} --period 512", 1, "add --gaps-removed"),
            (f"x.cf32 {CHIRP} {TUNING} --period 256.5 --pulses 30", 2, "must be whole"),
            (f"x.cf32 {CHIRP} {TUNING} --samples 0", 2, '--samples: "0" must be above 0'),
            ("--simulate --pulses 16", 2, "spans 23; lower --train and --guard"),
            ("--simulate --chirp-samples 600 --samples 512", 2, "at most --samples, 512"),
            ("--simulate --slope=-1G", 2, "--slope is -1e+09; it must be positive"),
            (f"absent.cf32 {CHIRP}", 1, "absent.cf32: No such file"),
        ):
            with self.subTest(words):
                done = self.radar(words, status=status)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertEqual(self.names(), ["bad.yml", "old.csv", "tx.yml", "x.cf32"])
        self.assertEqual((self.folder / "old.csv").read_text(), "precious")

    def test_the_manual_names_every_flag(self):
        for name in "gpudsp_radar", "gpudsp_scan":
            manual = "".join((qa.ROOT / f"docs/{n}.md").read_text() for n in ("gpudsp_radar", name))
            words = self.call(qa.program(name), "--help").stdout.split()
            flags = {word.strip(",;:()") for word in words if word.startswith("--")}
            self.assertGreater(len(flags), 20)
            self.assertEqual([flag for flag in flags if f"`{flag}" not in manual], [])


if __name__ == "__main__":
    qa.main()
