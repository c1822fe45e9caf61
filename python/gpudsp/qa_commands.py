# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands and the demo, as a shell runs them."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import qa_support as qa
from gnuradio import gpudsp


def call(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Commands(qa.Case):
    def command(self, name, *arguments):
        return call(Path(os.environ["GPUDSP_BIN"], name), *arguments)

    def demo(self, *arguments):
        if not importlib.util.find_spec("matplotlib"):
            self.skipTest("the demo draws with Matplotlib")
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder, "echo.png")
            script = qa.ROOT / "examples" / "radar_echo.py"
            done = call(sys.executable, script, "--picture", picture, *arguments)
            self.assertEqual(picture.exists(), done.returncode == 0)
            return done

    def test_help_version_and_wrong_calls(self):
        for name in "gpudsp_info", "gpudsp_bench":
            self.assertIn(f"Usage: {name}", self.command(name, "--help").stdout)
            self.assertIn(gpudsp.__version__, self.command(name, "--version").stdout)
            for mistake in "--bogus", "bogus":
                done = self.command(name, mistake)
                self.assertEqual((done.returncode, done.stderr.split(":")[0]), (2, name))

    def test_info_names_the_automatic_device(self):
        done = self.command("gpudsp_info")
        self.assertEqual(done.returncode, 0)
        self.assertIn(f'"auto" is {qa.device()}: ', done.stdout)

    def test_the_benchmark_prints_a_figure_beside_its_peers(self):
        done = self.command("gpudsp_bench", "cpu 16 taps")
        self.assertRegex(done.stdout, r"16 taps +\d+ MS/s .* x fir_filter .* x fft_filter")

    def test_the_demo_finds_its_targets_and_nothing_else(self):
        report = self.demo().stdout
        self.assertIn(f"device: {qa.device()}", report)
        rows = re.findall(r"([\d.]+) m +(\d+) dB +([\d.]+) m +([\d.]+) dB", report)
        self.assertEqual((len(rows), "none" in report), (5, False))
        for true_range, true_snr, found_range, found_snr in rows:
            self.assertEqual(true_range, found_range)
            self.assertAlmostEqual(float(true_snr), float(found_snr), delta=2.5)

    def test_the_demo_on_a_recording(self):
        self.recording("sentinel1/echo.sigmf-data")
        files = [qa.RECORDINGS / "sentinel1" / n for n in ("echo.sigmf-meta", "matched_taps.cf32")]
        report = self.demo(*files, "--pfa", "1e-2").stdout
        self.assertIn(f"sample {4839 - 2947}, magnitude 3402.0\n212 detections", report)

    def test_the_demo_names_a_missing_file(self):
        done = self.demo("absent.cf32", "absent_taps.cf32")
        self.assertEqual(done.returncode, 1)
        self.assertIn("absent.cf32", done.stderr)


if __name__ == "__main__":
    qa.main()
