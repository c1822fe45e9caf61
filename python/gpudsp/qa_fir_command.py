# SPDX-License-Identifier: GPL-3.0-or-later
"""What gpudsp_fir computes, and how it treats pipes, terminals and mishaps."""

import os
import pty
import re
import resource
import select
import signal
import time

import numpy as np
import qa_support as qa


def kept(taps, x, length="same", decimation=1):
    full = qa.upfirdn(taps, x)
    start = (len(taps) - 1) // 2 if length == "same" else 0
    return (full if length == "full" else full[start : start + len(x)])[::decimation]


class Results(qa.CommandCase):
    def test_random_jobs_match_the_convolution(self):
        for _ in range(40):
            letter, tap_letter = self.rng.choice(["f", "c"], 2)
            channels, decimation = self.rng.choice([1, 1, 3]), self.rng.choice([1, 2, 7, 1000])
            length = self.rng.choice(["same", "full", "causal"])
            shift = self.rng.choice([0, 0, -1234.5])
            x = self.white(letter, channels * self.size_up_to(700_000)).reshape(-1, channels)
            taps = self.white(tap_letter, self.size_up_to(3000))
            np.save(self.folder / "in.npy", x)
            np.save(self.folder / "taps.npy", taps)
            with self.subTest(x=x.shape, taps=taps.shape, decimation=decimation, length=length):
                flags = f"--length {length} --decimate {decimation} --shift {shift} --rate 48k"
                self.fir(f"in.npy out.npy --force --taps taps.npy {flags}")
                turn = np.exp(-2j * np.pi * shift / 48e3 * np.arange(len(x))) if shift else 1
                want = np.stack([kept(taps, c * turn, length, decimation) for c in x.T], 1)
                got = np.load(self.folder / "out.npy")
                self.assertEqual(got.shape, want.shape)
                self.assertEqual(np.iscomplexobj(got), np.iscomplexobj(want))
                rms = [np.sqrt(np.mean(abs(values) ** 2)) for values in (got - want, x)]
                self.assertLess(rms[0], 2e-6 * np.linalg.norm(taps) * rms[1])

    def test_a_filter_longer_than_a_window(self):
        x = self.white("f", 3_000_000)
        x.tofile(self.folder / "in.f32")
        self.fir("in.f32 out.f32 --average 600001")
        self.assert_near(self.read("out.f32"), kept(np.full(600_001, 1 / 600_001), x))

    def test_a_loud_channel_leaves_a_silent_one_silent(self):
        x = np.stack([self.white("f", 50_000), np.zeros(50_000, np.float32)], 1)
        x[-1, 0] = np.nan
        x.tofile(self.folder / "in.f32")
        self.fir("in.f32 out.f32 --channels 2 --average 300")
        self.assertFalse(self.read("out.f32")[1::2].any())

    def test_outputs_that_are_not_finite_are_told_once(self):
        for value, warnings in (np.nan, 1), (-np.inf, 1), (1e30, 0):
            x = np.zeros(2_000_000, np.float32)
            x[[5, -1]] = value
            x.tofile(self.folder / "in.f32")
            said = self.fir("in.f32 out.f32 --force --average 3")
            self.assertEqual(said.count("NaN or infinite"), warnings)

    def test_no_samples_give_none(self):
        (self.folder / "in.f32").touch()
        self.assertIn("no samples", self.fir("in.f32 out.f32 --average 5 --length full"))
        self.assertEqual(len(self.read("out.f32")), 0)

    def response(self, flags, name="f32"):
        dtype = {"f32": np.float32, "cf32": np.complex64}[name]
        np.ones(1, dtype).tofile(self.folder / f"in.{name}")
        self.fir(f"in.{name} out.{name} --force --length full --rate 1M {flags}")
        return self.read(f"out.{name}", dtype)

    def test_the_gaussian(self):
        bell = np.exp(-0.5 * (np.arange(-13, 14) / 3.1) ** 2)
        self.assert_near(self.response("--gaussian 3.1"), bell / bell.sum())

    def test_designed_filters_pass_and_stop_their_bands(self):
        hertz = np.fft.fftfreq(1 << 20, 1e-6)
        for flags, name, low, high, transition in (
            ("--lowpass 100k", "f32", -1e6, 100e3, 20e3),
            ("--lowpass 0.4M --transition 150k", "f32", -1e6, 400e3, 150e3),
            ("--lowpass 300", "cf32", -300, 300, 60),
            ("--highpass 5kHz", "f32", 5e3, 1e6, 1e3),
            ("--bandpass 10k:40k", "f32", 10e3, 40e3, 2e3),
            ("--bandpass 200k:201k", "f32", 200e3, 201e3, 500),
            ("--bandpass -30k:-20k --transition 50", "cf32", -30e3, -20e3, 50),
        ):
            with self.subTest(flags):
                gain = abs(np.fft.fft(self.response(flags, name).astype(complex), len(hertz)))
                at = abs(hertz) if name == "f32" else hertz
                depth = np.minimum(at - low, high - at)
                self.assertLess(abs(gain[depth >= transition / 2] - 1).max(), 1e-3)
                self.assertLess(gain[depth <= -transition / 2].max(), 1e-4)

    def test_wrong_calls(self):
        self.white("f", 10).tofile(self.folder / "in.f32")
        (self.folder / "in.pcm").write_bytes(bytes(8))
        for words, cause in (
            ("in.f32 --average 3", "OUT is missing"),
            ("in.f32 out.f32", "exactly one of"),
            ("in.f32 out.f32 --average 3 --gaussian 2", "exactly one of"),
            ("in.f32 out.f32 --average 0", '--average is "0"'),
            ("in.f32 out.f32 --average 2.5", "whole number"),
            ("in.f32 out.f32 --gaussian nan", "finite"),
            ("in.f32 out.f32 --gaussian 1e9", "at most"),
            ("in.f32 out.f32 --lowpass 3k", "give --rate"),
            ("in.f32 out.f32 --lowpass 3m --rate 8k", "such as 440"),
            ("in.f32 out.f32 --lowpass 5k --rate 8k", "half the sample rate"),
            ("in.f32 out.f32 --lowpass 1 --rate 56M", "at most 4194304 taps"),
            ("in.f32 out.f32 --bandpass 2k:1k --rate 8k", "must rise"),
            ("in.f32 out.f32 --average 3 --transition 5", "only for"),
            ("in.f32 out.cf32 --average 3 --shift 100M --rate 2M", "offset from the centre"),
            ("in.f32 out.f32 --average 3 --shift 1k --rate 8k", "complex, as the result is"),
            ("in.f32 out.wav --average 3", "give --rate"),
            ("in.f32 out.f32 --average 3 --length valid", "one of same, full, causal"),
            ("in.f32 out.f32 --average 3 --channels 3 --iq", "two channels"),
            ("in.f32 out.f32 --average 3 --channels 1000 --decimate 1000000", "3815 MiB"),
            ("in.f32 out.f32 --average 3 --device gpu", 'device is "gpu"'),
            ("in.pcm out.f32 --average 3", "give --format"),
            ("in.pcm out.f32 --average 3 --format f24", '--format is "f24"'),
        ):
            with self.subTest(words):
                self.assertIn(cause, self.fir(words, status=2))
                self.assertEqual(self.names(), ["in.f32", "in.pcm"])


class Pipes(qa.CommandCase):
    def launch(self, words, **options):
        return self.spawn("gpudsp_fir", *words.split(), bufsize=0, **options)

    def on_terminal(self, words, **options):
        """The process, and a function that reads its terminal until that shows a pattern."""
        ours, theirs = pty.openpty()
        for end in ours, theirs:
            self.addCleanup(os.close, end)

        def wait_for(pattern):
            shown, deadline = "", time.monotonic() + 120
            while not (found := re.search(pattern, shown)):
                self.assertLess(time.monotonic(), deadline, shown[-300:])
                if select.select([ours], [], [], 1)[0]:
                    shown += os.read(ours, 1000).decode()
            return found

        return self.launch(words, stderr=theirs, **options), wait_for

    def zeros(self, name, size):
        with open(self.folder / name, "wb") as file:
            file.truncate(size)

    def receive(self, process, size):
        data = b""
        while len(data) < size:
            self.assertTrue(select.select([process.stdout], [], [], 30)[0], "nothing came")
            data += process.stdout.read(size - len(data))
        return data

    def test_samples_are_passed_on_as_they_arrive_however_they_are_split(self):
        process = self.launch("- - --format ci16 --average 4 --length causal")
        x = self.white("s", 400)
        data, got, sent = x.tobytes(), b"", 0
        while sent < len(data):
            sent += process.stdin.write(data[sent : sent + self.rng.integers(1, 30)])
            got += self.receive(process, sent // 4 * 8 - len(got))
        rest, complaints = process.communicate(b"odd")
        self.assertEqual((process.returncode, rest), (0, b""))
        self.assertIn(b"last 3 bytes make no whole sample", complaints)
        want = kept(np.full(4, 0.25), (x / 32768).view(complex), "causal")
        self.assert_near(np.frombuffer(got, np.complex64), want)

    def test_a_long_filter_does_not_wait_for_the_rest_of_a_split_sample(self):
        process = self.launch("- - --format f32 --average 500000 --length causal")
        data = np.float32([5e5, 5e5]).tobytes()
        got = b""
        for first, then in (data[:4], data[4:6]), (data[6:7], data[7:]):
            process.stdin.write(first)
            time.sleep(0.002)
            process.stdin.write(then)
            got += self.receive(process, 4)
        self.assert_near(np.frombuffer(got, np.float32), [1, 2])

    def test_it_ends_quietly_when_the_reader_leaves_though_its_input_stays_open(self):
        process = self.launch("- - --format f32 --average 1")
        process.stdout.close()
        process.stdin.write(bytes(400))
        self.assertEqual((process.wait(30), process.stderr.read()), (0, b""))

    def test_standard_output_by_its_name(self):
        np.ones(4, np.float32).tofile(self.folder / "in.f32")
        with open(self.folder / "out.f32", "wb") as file:
            self.assertEqual(self.launch("in.f32 /dev/stdout --average 1", stdout=file).wait(30), 0)
        self.assertEqual(self.read("out.f32").tolist(), [1] * 4)

    def test_the_log_stays_out_of_the_samples(self):
        log = {"GR_CONF_LOG_LOG_FILE": "stdout", "GR_CONF_LOG_LOG_LEVEL": "debug"}
        process = self.launch("- - --format f32 --average 1", env=os.environ | log)
        self.assertEqual(process.communicate(bytes(40)), (bytes(40), b""))

    def test_a_file_past_4_gib_is_filtered_to_its_end_in_under_1_gib(self):
        size = (4 << 30) + 4000
        self.zeros("in.f32", size - 4)
        with open(self.folder / "in.f32", "ab") as file:
            file.write(np.float32(512).tobytes())
        process = self.launch("in.f32 - --average 512 --length causal")
        count, last = 0, b""
        while data := process.stdout.read(1 << 20):
            count, last = count + len(data), (last + data[-4:])[-4:]
        with self.subTest("samples"):
            self.assertEqual(count, size)
            self.assert_near(np.frombuffer(last, np.float32), [1])
        _, status, usage = os.wait4(process.pid, 0)
        print(f"at most {usage.ru_maxrss >> 10} MiB resident")
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss, 1 << 20)

    def test_a_terminal_gets_a_bar_and_a_summary(self):
        self.zeros("in.f32", 40_000_000)
        process, wait_for = self.on_terminal("in.f32 - --average 8")
        self.receive(process, 20_000_000)  # The rest waits for its reader.
        wait_for(r"\[#{13,15} {15,17}\] +(4[5-9]|50) %, \d+ s left")
        process.communicate()
        wait_for(r"-: 10000000 samples through 8 taps on \S+ in [\d.]+ s\r\n")

    def test_the_automatic_device_is_the_gpu_only_for_a_long_computation(self):
        unset = {name: value for name, value in os.environ.items() if "GPUDSP_DEVICE" not in name}
        options = {"env": unset, "preexec_fn": lambda: os.sched_setaffinity(0, [core])}
        core = min(os.sched_getaffinity(0))
        cases = [(4000, 8, "cpu"), (40_000_000, 8, "cpu")]
        if qa.device() != "cpu":
            cases += [(4 << 30, 100_000, "cuda"), (4000, 1_000_000, "cuda")]
        for size, taps, want in cases:
            with self.subTest(size=size, taps=taps):
                self.zeros("in.f32", size)
                _, wait_for = self.on_terminal(f"in.f32 /dev/null --average {taps}", **options)
                self.assertEqual(wait_for(r"taps on ([a-z]+)\W")[1], want)

    def test_a_signal_leaves_the_old_file_and_nothing_else(self):
        for number in signal.SIGINT, signal.SIGTERM:
            (self.folder / "out.sigmf-data").write_bytes(b"old")
            process = self.launch(
                "- out.sigmf-meta --format f32 --average 3 --force",
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            process.stdin.write(bytes(4000))
            self.seconds_until(lambda: any(p.stat().st_size for p in self.folder.glob("*.part")))
            process.send_signal(number)
            self.assertEqual(process.wait(30), -number)
            self.assertEqual(self.names(), ["out.sigmf-data"])
            self.assertEqual((self.folder / "out.sigmf-data").read_bytes(), b"old")

    def test_a_full_disk_leaves_no_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

        (self.white("f", 100_000) / 8).tofile(self.folder / "in.f32")
        for name in "out.f32", "out.wav", "out.flac", "out.npy", "out.sigmf-meta":
            with self.subTest(name):
                words = f"in.f32 {name} --average 3 --rate 8k --device cpu"
                process = self.launch(words, preexec_fn=limit)
                self.assertRegex(process.communicate()[1], b"cannot write out.*too large")
                self.assertEqual((process.returncode, self.names()), (1, ["in.f32"]))
        self.assertIn("No space left", self.fir("in.f32 /dev/full --average 3", status=1))

    def test_existing_files_are_kept(self):
        for name in "in.f32", "old.f32", "old.sigmf-data", "taps.f32":
            np.ones(4, np.float32).tofile(self.folder / name)
        os.link(self.folder / "in.f32", self.folder / "hard.f32")
        os.symlink("in.f32", self.folder / "soft.sigmf-data")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        for name in "old.f32", "old.sigmf-meta":
            self.assertIn("--force", self.fir(f"in.f32 {name} --average 2", status=1))
        for name in "./in.f32", "hard.f32", "soft.sigmf-meta", "taps.f32":
            self.assertIn("same file", self.fir(f"in.f32 {name} --taps taps.f32 --force", status=2))
        with open(self.folder / "in.f32", "ab") as appended:
            self.assertEqual(self.launch("in.f32 - --average 2", stdout=appended).wait(30), 2)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_force_keeps_a_link_and_the_permissions(self):
        np.ones(4, np.float32).tofile(self.folder / "in.f32")
        (self.folder / "private.f32").touch(0o600)
        os.symlink("private.f32", self.folder / "out.f32")
        self.fir("in.f32 out.f32 --average 1 --force")
        self.assertEqual(self.read("private.f32").tolist(), [1] * 4)
        self.assertEqual((self.folder / "private.f32").stat().st_mode & 0o777, 0o600)


if __name__ == "__main__":
    qa.main()
