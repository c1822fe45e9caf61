# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_scan, as a shell runs it."""

import importlib.util
import json
import os
import pty
import re
import resource
import signal
import sys

import numpy as np
import qa_support as qa
from gnuradio import gpudsp

SMALL = "--fft-size 64 --average 4 --pfa 1e-12"  # A row is 256 samples.
WHOLE = "--extract bursts --extract-rate full --pad 0"


class ScanCase(qa.CommandCase):
    def scan(self, words, *more, status=0):
        return self.call(qa.program("gpudsp_scan"), *words.split(), *more, status=status)

    def table(self, done):
        """Rows of seconds, milliseconds, MHz, kHz and SNR, in the order of time."""
        lines = map(str.split, done.stdout.splitlines()[1:])
        return np.array(sorted(list(map(float, words[:-1])) for words in lines))

    def assert_lists(self, done, want):
        """Seconds and milliseconds to the row, and MHz to a fiftieth of SMALL's bin."""
        got, want = self.table(done), np.array(want)
        np.testing.assert_allclose(got[:, :2], want[:, :2], rtol=0, atol=1e-6)
        np.testing.assert_allclose(got[:, 2], want[:, 2], rtol=0, atol=3e-4)

    def band(self):
        """At 1 MS/s: a tone at 125 kHz from sample 25600 to 30720."""
        x = 0.02 * self.white("c", 51200)
        x[25600:30720] += 0.1 * np.exp(2j * np.pi * np.arange(5120) / 8)
        return x

    def assert_holds_the_tone(self, y, offset):
        """At 125 kS/s."""
        tone = np.exp(2j * np.pi * offset / 125e3 * np.arange(len(y)))
        self.assertAlmostEqual(abs(np.vdot(tone, y)) / len(y), 0.1, delta=0.002)

    def extracted(self):
        """Each burst's samples and capture."""
        return [
            (self.read(path.with_suffix(".sigmf-data"), np.complex64), json.loads(path.read_text()))
            for path in sorted(self.folder.glob("bursts/*.sigmf-meta"))
        ]


class Scan(ScanCase):
    def test_each_simulated_signal_is_one_line_and_one_record(self):
        done = self.scan("--simulate --freq 2.4G --log a.jsonl")
        table = self.table(done)
        starts = 0, 0.10, 0.18, 0.24, 0.30, 0.38, 0.42, 0.46, 0.54, 0.66, 0.86
        lengths = 1000, 120, 20, 98, 30, 30, 400, 30, 30, 80, 10
        offsets = -1.76, -1.2, 0.6, 1.24, -0.4, 0.2, 1.52, -0.8, 0.88, -1.32, 0.32
        np.testing.assert_allclose(table[:, 0], starts, atol=0.0005)
        np.testing.assert_allclose(table[:, 1], lengths, atol=1)
        np.testing.assert_allclose(table[:, 2] - 2400, offsets, atol=0.002)
        np.testing.assert_allclose(table[[2, 4, 9, 10], 3], [800, 120, 400, 1200], rtol=0.03)
        self.assertIn(f"10 bursts and 1 carrier, 0 gaps, on {qa.device()}", done.stderr)
        records = list(map(json.loads, (self.folder / "a.jsonl").read_text().splitlines()))
        kinds = [line.split()[-1] for line in done.stdout.splitlines()]
        self.assertEqual(kinds, ["kind", *(record["kind"] for record in records)])
        (carrier,) = (record for record in records if record["kind"] == "carrier")
        self.assertAlmostEqual(carrier["power_db"], -35, delta=0.5)
        self.assertAlmostEqual(carrier["frequency"], 1e6 * table[0, 2], delta=1)
        self.assertAlmostEqual(carrier["bandwidth"], 1e3 * table[0, 3], delta=1)

    def test_each_override_reaches_the_scanner(self):
        self.band().tofile(self.folder / "x.cf32")
        given = {"fft_size": 64, "average": 4, "window": "blackman", "train": 16, "pfa": 1e-9}
        given |= {"looks": 3, "min_rows": 21, "max_gap": 50, "relearn_rows": 900}
        script = (
            "import sys; from unittest import mock; from gnuradio import gpudsp\n"
            "from gnuradio.gpudsp.commands import scan\n"
            "gpudsp.scanner = mock.Mock(wraps=gpudsp.scanner); scan.main()\n"
            "print(gpudsp.scanner.call_args.kwargs)"
        )
        for wanted, count in ({}, "1 burst"), (given, "0 bursts"):
            flags = (f"--{name.replace('_', '-')}={value}" for name, value in wanted.items())
            done = self.call(sys.executable, "-c", script, "x.cf32", "--rate", "1M", *flags)
            self.assertEqual(done.stdout.splitlines()[-1], str({"device": "auto"} | wanted))
            self.assertIn(count, done.stderr)

    def test_a_change_of_gain_is_a_warning_and_no_signal(self):
        x = 0.02 * self.white("c", 200_000)
        x[100_000:] *= 2
        x.tofile(self.folder / "x.cf32")
        done = self.scan("x.cf32 --rate 250k")
        self.assertEqual(done.stdout.count("\n"), 1)
        self.assertRegex(done.stderr, r"gain changed by \+[56]\.\d dB at 0\.(39|40)")

    def test_a_carrier_is_named_while_it_is_on_and_listed_at_its_end(self):
        turns = 2j * np.pi * np.arange(500_000)
        x = 0.02 * self.white("c", 500_000) + 0.1 * np.exp(0.2 * turns) + 0.1 * np.exp(-0.3 * turns)
        words = "- --format cf32 --rate 250k --freq 100M --ignore 99M:100M --log a.csv"
        process = self.spawn("gpudsp_scan", *words.split())
        process.stdin.write(x.astype(np.complex64).tobytes())
        process.stdin.flush()
        while b"carrier" not in (line := process.stderr.readline()):
            self.assertTrue(line)
        self.assertIn(b"a carrier is on at 100.0500 MHz", line)
        self.assertEqual((self.folder / "a.csv").read_text(), "")
        out, said = process.communicate(timeout=60)
        self.assertRegex(out, rb"\A.*kind\n +0\.000000 +(1999|2000)\.\d+ +100\.0\d+ .* carrier\n\Z")
        self.assertIn(b"1 carrier (1 left out)", said)

    def test_what_is_left_out_is_in_no_result(self):
        every = self.table(self.scan("--simulate --freq 0"))
        is_ignored = (every[:, 2] <= -1) | (abs(every[:, 2] - 0.2) <= 0.01)
        want = every[~is_ignored & (every[:, 4] >= 28.5)]
        self.assertTrue(is_ignored.sum() == 4 and 0 < len(want) < 7, every)
        (self.folder / "a.yml").write_text("ignore: [-2M:-1M, 190k:210k]\nmin_snr_db: 28.5")
        plot = "--plot a.svg" if importlib.util.find_spec("matplotlib") else ""
        for words in "--ignore -2M:-1M --ignore 190k:210k --min-snr-db 28.5", "--settings a.yml":
            outputs = f"--log a.jsonl --extract bursts {plot} --force"
            done = self.scan(f"--simulate --freq 0 {words} {outputs}")
            np.testing.assert_array_equal(self.table(done), want)
            self.assertIn(f"{len(want)} bursts ({11 - len(want)} left out), 0 gaps", done.stderr)
            self.assertEqual((self.folder / "a.jsonl").read_text().count("\n"), len(want))
            centres = [meta["captures"][0]["core:frequency"] for _, meta in self.extracted()]
            np.testing.assert_allclose(centres, 1e6 * want[:, 2], atol=1)
            if plot:
                self.assertIn(f"{len(want)} bursts in", (self.folder / "a.svg").read_text())

    def test_a_real_capture_needs_only_its_rate(self):
        for name in "enocean.cf32", "homematic.ci16", "ook_overshoot.ci8":
            self.recording(f"iq/{name}")
            lines = map(str.split, (qa.RECORDINGS / "iq/bursts.tsv").read_text().splitlines())
            want = np.array([line[3:5] for line in lines if line[0] == name], float) / 1e6
            table = self.table(self.scan("--rate 1M", qa.RECORDINGS / "iq" / name))
            got = np.column_stack([table[:, 0], table[:, 0] + table[:, 1] / 1e3])
            with self.subTest(name):
                np.testing.assert_array_less(abs(got[:, None] - want).max(axis=2).min(axis=0), 2e-3)

    def test_captures_keep_their_own_time_and_frequency(self):
        x = np.concatenate([self.band(), self.band()])
        stored = np.rint(128 * x.view(np.float32) + 128).astype(np.uint8)
        stored.tofile(self.folder / "x.sigmf-data")
        captures = [
            {"core:sample_start": start, "core:frequency": hertz, "core:datetime": time}
            for start, hertz, time in (
                (0, 433e6, "2030-01-01T00:00:00.25Z"),
                (51200, 868e6, "2030-01-01T00:00:07.25Z"),
            )
        ]
        head = {"core:datatype": "cu8", "core:sample_rate": 1e6, "core:version": "1.2.0"}
        meta = self.folder / "x.sigmf-meta"
        meta.write_text(json.dumps({"global": head, "captures": captures, "annotations": []}))
        self.assertIn("is the input", self.scan(f"x --log {meta} --force", status=2).stderr)

        plot = "--plot x.svg" if importlib.util.find_spec("matplotlib") else ""
        done = self.scan(f"x {SMALL} {WHOLE} --log {meta} --append {plot}")
        want = [(0.0256, 5.12, 433.125), (7.0256, 5.12, 868.125)]
        self.assert_lists(done, want)
        self.assertIn("2 bursts, 1 gap (6948800 samples lost)", done.stderr)
        annotations = json.loads(meta.read_text())["annotations"]
        self.assertEqual([entry["core:sample_start"] for entry in annotations], [25600, 76800])
        samples, document = self.extracted()[1]
        quantised = ((stored - np.float32(128)) / 128).view(np.complex64)
        np.testing.assert_array_equal(samples, quantised[76800:81920])
        self.assertEqual(document["captures"][0]["core:frequency"], 868e6)
        self.assertEqual(document["captures"][0]["core:datetime"], "2030-01-01T00:00:07.275600000Z")
        if plot:
            self.assertIn("centre frequency (kHz)", (self.folder / "x.svg").read_text())
        self.assertIn("--force", self.scan(f"x {SMALL} --extract bursts", status=1).stderr)

    def test_each_kind_of_file_gives_the_burst_and_its_samples(self):
        x = self.band()
        (self.folder / "x.cf32").write_bytes(x.tobytes() + b"odd")
        self.fir("x.cf32 x.wav --average 1 --rate 1M")
        np.save(self.folder / "x.npy", x.astype(">c16").reshape(4, 8, -1))
        frames = np.stack([0 * x, x], 1).astype(">c8")
        parts = b"head", frames[:28000].tobytes(), b"second", frames[28000:].tobytes()
        (self.folder / "x.sigmf-data").write_bytes(b"".join(parts))
        captures = [
            {"core:sample_start": 100, "core:header_bytes": 4},
            {"core:sample_start": 28100, "core:header_bytes": 6},
        ]
        head = {"core:datatype": "cf32_be", "core:num_channels": 2, "core:offset": 100}
        (self.folder / "x.sigmf-meta").write_text(
            json.dumps({"global": head, "captures": captures})
        )
        for words in "x.cf32 --rate 1M", "x.wav", "x.npy --rate 1M", "x --rate 1M --channel 1":
            with self.subTest(words):
                done = self.scan(f"{words} {SMALL} {WHOLE} --force")
                self.assertEqual(done.stderr.count("last 3 bytes"), "cf32" in words)
                self.assert_lists(done, [(0.0256, 5.12, 0.125)])
                np.testing.assert_array_equal(self.extracted()[0][0], x[25600:30720])

    def test_captures_may_count_from_the_offset_or_from_the_file(self):
        np.tile(self.band(), 2).tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "cf32_le", "core:offset": 10**6, "core:sample_rate": None}
        for first in 10**6, 0:
            captures = [
                {"core:sample_start": first + 51200 * n, "core:frequency": 1e8 * (n + 1)}
                for n in range(2)
            ]
            meta = json.dumps({"global": head, "captures": captures})
            (self.folder / "x.sigmf-meta").write_text(meta)
            self.fir("x.sigmf-meta y.sigmf-meta --average 1 --force")
            for name in "x", "y":
                done = self.scan(f"{name} --rate 1M {SMALL}")
                self.assert_lists(done, [(0.0256, 5.12, 100.125), (0.0768, 5.12, 200.125)])

    def test_an_extracts_index_continues_its_sources(self):
        np.tile(self.band(), 2).tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "cf32_le", "core:sample_rate": 1e6, "core:collection": "all"}
        captures = [
            {"core:sample_start": start, "core:global_index": index}
            for start, index in ((0, 7000), (51200, 10**6))
        ]
        (self.folder / "x.sigmf-meta").write_text(
            json.dumps({"global": head, "captures": captures})
        )
        self.scan(f"x {SMALL} {WHOLE} --log found.sigmf-meta")
        self.fir("x.sigmf-meta y.sigmf-meta --average 1")
        indices = [meta["captures"][0]["core:global_index"] for _, meta in self.extracted()]
        self.assertEqual(indices, [7000 + 25600, 10**6 + 25600])
        for path in {*self.folder.rglob("*.sigmf-meta")} - {self.folder / "x.sigmf-meta"}:
            about = json.loads(path.read_text())["global"]
            self.assertEqual((about["core:version"], about.get("core:collection")), ("1.2.0", None))
            if importlib.util.find_spec("sigmf"):
                importlib.import_module("sigmf").sigmffile.fromfile(str(path)).validate()

    def scan_on_a_full_disk(self, words):
        self.band().tofile(self.folder / "x.cf32")
        process = self.spawn(
            "gpudsp_scan",
            *f"x.cf32 --rate 1M {SMALL} {words}".split(),
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**15, 2**15)),
        )
        self.assertRegex(process.communicate(timeout=60)[1], "cannot write .*File too large")
        self.assertEqual(process.returncode, 1)

    def test_a_full_disk_leaves_no_half_extract(self):
        self.scan_on_a_full_disk("--extract bursts --extract-rate 500k")
        self.assertEqual(list((self.folder / "bursts").iterdir()), [])

    def test_a_full_disk_spares_an_older_picture(self):
        if not importlib.util.find_spec("matplotlib"):
            self.skipTest("Matplotlib is absent")
        (self.folder / "x.svg").write_text("older")
        self.scan_on_a_full_disk("--plot x.svg --force")
        self.assertEqual(self.names(), ["x.cf32", "x.svg"])
        self.assertEqual((self.folder / "x.svg").read_text(), "older")

    def test_a_signal_leaves_each_burst_in_the_table_and_the_log(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            words = "--simulate --duration 1e6 --log a.sigmf-meta --force"
            process = self.spawn("gpudsp_scan", *words.split(), text=True)
            lines = [process.stdout.readline() for _ in range(5)]
            process.send_signal(number)
            lines += process.stdout.readlines()
            self.assertEqual(process.wait(60), 0)
            log = json.loads((self.folder / "a.sigmf-meta").read_text())
            self.assertEqual(len(log["annotations"]), len(lines) - 1)

    def test_a_closed_terminal_ends_the_run_with_its_results(self):
        screen, terminal = pty.openpty()
        words = "--simulate --duration 1e6 --log a.sigmf-meta"
        process = self.spawn("gpudsp_scan", *words.split(), stdout=terminal, stderr=terminal)
        os.close(terminal)
        with open(screen) as shown:
            rows = (line for line in shown if re.match(r" *[\d.]+ ", line))  # Not the messages.
            for _ in range(4):
                next(rows)
        process.send_signal(signal.SIGHUP)
        self.assertEqual(process.wait(60), 0)
        log = json.loads((self.folder / "a.sigmf-meta").read_text())
        self.assertGreaterEqual(len(log["annotations"]), 4)

    def test_a_name_need_not_be_utf_8(self):
        name = os.fsdecode(b"caf\xe9.raw")
        words = f"{name} --rate 1M --format FC32 {SMALL}"
        self.assertIn("No such file", self.scan(words, status=1).stderr)
        (self.folder / name).write_bytes(self.band().tobytes() + b"odd")
        words += " --plot x.png" if importlib.util.find_spec("matplotlib") else ""
        self.assertRegex(self.scan(words).stderr, "(?s)last 3 bytes.*1 burst")

    def test_the_live_window_runs_until_it_is_ended(self):
        if not importlib.util.find_spec("pyqtgraph"):
            self.skipTest("pyqtgraph is absent")
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        process = self.spawn("gpudsp_scan", "--simulate", "--gui", env=offscreen, text=True)
        for _ in range(4):
            self.assertTrue(process.stdout.readline())
        process.terminate()
        self.assertRegex(process.communicate(timeout=20)[1], r"\d+ bursts and 1 carrier, 0 gaps")
        self.assertEqual(process.returncode, 0)

    def test_refusals_name_their_cause(self):
        self.band().tofile(self.folder / "x.raw")
        (self.folder / "real.sigmf-meta").write_text('{"global": {"core:datatype": "ri16_le"}}')
        for words, status, cause in (
            ("x.raw --rate 1M", 2, "give --format"),
            ("x.raw --rate 1M --format f32", 1, "its samples are real, but must be complex"),
            ("x.raw --rate 1M --format cf32 --channel 3e9", 2, "no channel 3000000000"),
            ("x.raw --rate 1m", 2, '"1m" must be a frequency'),
            ("x.raw --rate 1M --format cf32 --fft-size 32768", 1, "lower --fft-size"),
            ("--simulate --ignore 5M", 2, '"5M" must be a range from low to high'),
            ("--simulate --ignore 5M:4M", 2, '"5M:4M" must be a range from low to high'),
            ("--simulate --ignore 5M:x", 2, '"x" must be a frequency'),
            ("--simulate --pad -1", 2, '--pad: "-1" must be 0 or more'),
            ("--simulate --extract-rate half", 2, "must be auto, full or a rate"),
            ("--simulate --extract a --extract-rate 5M", 2, "to the sample rate, 4000000"),
            ("real.sigmf-meta", 1, "its samples are missing"),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.scan(words, status=status).stderr)
        self.assertEqual(self.scan("--version").stdout, f"gr-gpudsp {gpudsp.__version__}\n")


class Extracts(ScanCase):
    def test_a_file_and_a_pipe_give_the_burst_narrow_padded_and_dated(self):
        self.band().tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        capture = {"core:sample_start": 0, "core:datetime": "2030-01-01T00:00:00Z"}
        meta = {"global": head, "captures": [capture | {"core:frequency": 433e6}]}
        (self.folder / "x.sigmf-meta").write_text(json.dumps(meta))
        self.scan(f"x {SMALL} --extract bursts")
        ((y, document),) = self.extracted()
        self.assertEqual(document["global"]["core:sample_rate"], 125e3)
        date = "2030-01-01T00:00:00.015600000Z"
        centre = document["captures"][0].pop("core:frequency")
        self.assertAlmostEqual(centre, 433.125e6, delta=300)
        want = {"core:sample_start": 0, "core:datetime": date}
        self.assertEqual(document["captures"], [want])
        (note,) = document["annotations"]
        self.assertEqual((note["core:sample_start"], note["core:sample_count"]), (1250, 640))
        self.assertEqual(len(y), 1250 + 640 + 1250)
        self.assert_holds_the_tone(y[1250:1890], 433.125e6 - centre)
        self.assertLess(abs(np.r_[y[:1248], y[1892:]]).max(), 0.05)

        words = f"- --format cf32 --rate 1M {SMALL} --extract piped"
        self.spawn("gpudsp_scan", *words.split()).communicate(self.read("x.sigmf-data").tobytes())
        name = f"burst_000000025600_{centre - 433e6:.0f}Hz.sigmf-data"
        self.assert_near(self.read(f"piped/{name}", np.complex64), y)

    def test_a_pad_stops_at_an_end_a_retune_and_a_gap_but_not_at_any_capture(self):
        x = np.tile(self.band(), 3)
        x.tofile(self.folder / "x.sigmf-data")
        captures = [
            {"core:sample_start": start, "core:global_index": index, "core:frequency": hertz}
            for start, index, hertz in (
                (0, 0, 1e8),
                (20480, 20480, 1e8),
                (51200, 51200, 2e8),
                (102400, 200000, 2e8),
            )
        ]
        head = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        meta = json.dumps({"global": head, "captures": captures})
        (self.folder / "x.sigmf-meta").write_text(meta)
        self.scan(f"x {SMALL} --extract bursts --extract-rate full --pad 1")
        np.testing.assert_array_equal([y for y, _ in self.extracted()], x.reshape(3, -1))
        got = [document["captures"][0] for _, document in self.extracted()]
        self.assertEqual(got, [captures[n] | {"core:sample_start": 0} for n in (0, 2, 3)])

    def test_a_rate_from_a_settings_file_is_raised_to_a_whole_fraction(self):
        (self.folder / "a.yml").write_text("extract_rate: 900k\npad: 0")
        done = self.scan("--simulate --settings a.yml --extract bursts")
        self.assertIn("extracts have 1000000 S/s", done.stderr)
        extracts = self.extracted()
        self.assertEqual({meta["global"]["core:sample_rate"] for _, meta in extracts}, {1e6})
        np.testing.assert_allclose(
            [len(y) for y, _ in extracts], 1e3 * self.table(done)[:, 1], atol=1
        )

    def test_a_piped_carrier_may_outlast_the_samples_in_memory(self):
        x = 0.02 * self.white("c", 3_000_000) + 0.1 * np.exp(0.25j * np.pi * np.arange(3_000_000))
        x = x.astype(np.complex64)
        script = (
            "from gnuradio.gpudsp.commands import recording, scan\n"
            "recording.LONG_HISTORY = 2**22; scan.main()"
        )
        words = f"- --format cf32 --rate 250k {WHOLE}".split()
        process = self.spawn(sys.executable, "-c", script, *words)
        said = process.communicate(2 * x.tobytes())[1]
        self.assertNotIn(b"warning", said)
        ((y, _),) = self.extracted()
        self.assertGreater(len(y), 2 * len(x) - 1000)
        np.testing.assert_array_equal(y, np.tile(x, 2)[: len(y)])

    def test_more_bursts_than_may_wait_are_all_written(self):
        x = np.tile(self.band()[22016:26368], 1200)  # At this rate the pauses are 14 ms.
        x.tofile(self.folder / "x.cf32")
        self.assertIn("1200 bursts", self.scan(f"x.cf32 --rate 250k {SMALL} {WHOLE}").stderr)
        self.assertEqual(len(os.listdir(self.folder / "bursts")), 2400)


if __name__ == "__main__":
    qa.main()
