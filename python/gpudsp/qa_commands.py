# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_info and gpudsp_bench, as a shell runs them."""

import os
import subprocess
from pathlib import Path

import qa_support as qa
from gnuradio import gpudsp


def call(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Commands(qa.Case):
    def command(self, name, *arguments):
        return call(Path(os.environ["GPUDSP_BIN"], name), *arguments)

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


if __name__ == "__main__":
    qa.main()
