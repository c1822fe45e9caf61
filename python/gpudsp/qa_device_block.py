# SPDX-License-Identifier: GPL-3.0-or-later
"""What every block offers: devices, preferences, statistics."""

import os
import subprocess
import sys
import tempfile
from unittest import mock

import numpy as np
import qa_support as qa
from gnuradio import gpudsp


def in_new_process(code, **preferences):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GR_CONF_GPUDSP")}
    environment.update({f"GR_CONF_GPUDSP_{k.upper()}": v for k, v in preferences.items()})
    script = f"from gnuradio import gpudsp\nmake = gpudsp.fir_filter_fff\n{code}"
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


class DeviceBlock(qa.Case):
    def test_the_automatic_choice_is_logged_once_with_its_reason(self):
        done = in_new_process("print('chose', make(1, [1]).device(), make(1, [1]).device())")
        chosen = done.stdout.split("chose ")[1].split()[0]
        self.assertEqual((done.stdout + done.stderr).count(f"using {chosen}: "), 1)
        self.assertEqual(done.returncode, 0)
        if qa.device() != "cpu":
            self.assertEqual(chosen, "cuda:0")

    def test_a_long_filter_leaves_gnu_radios_fftw_wisdom_readable(self):
        stock = "from gnuradio import filter; filter.fft_filter_fff(1, [1] * 20)"
        with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, HOME=home):
            for code in stock, f"make(1, [1] * 50_000); {stock}", stock:
                done = in_new_process(code, device="cpu")
                self.assertEqual(done.returncode, 0)
                self.assertNotIn("wisdom", done.stdout + done.stderr)

    def test_preferences(self):
        code = "block = make(1, [1]); print('got', block.device(), block.max_latency())"
        self.assertIn("got cpu 0.25", in_new_process(code, device="cpu", max_latency="0.25").stdout)
        self.assertIn("got cpu 0.01", in_new_process(code, device="cpu").stdout)
        self.assertIn('[gpudsp] device is "gpu"', in_new_process(code, device="gpu").stderr)
        self.assertIn('max_latency is "5ms"', in_new_process(code, max_latency="5ms").stderr)

    def test_the_test_device_is_not_for_users(self):
        self.assertIn('device is "test"', in_new_process("make(1, [1], device='test')").stderr)

    def test_a_missing_gpu_is_an_error_that_says_why(self):
        with self.assertRaisesRegex(RuntimeError, '"cuda:77", but .*(driver|GPU|CUDA back end)'):
            gpudsp.cfar_1d(1, 1, device="cuda:77")

    def test_malformed_devices(self):
        for name in "", "gpu", "cuda:", "cuda:-1", "cuda:0x", "cuda:99999999999", "CPU":
            self.assert_refused(f'device is "{name}"', gpudsp.cfar_1d, 1, 1, device=name)

    def test_every_argument_has_a_keyword_and_device_only_that(self):
        block = gpudsp.fir_filter_ccf(taps=np.ones(3), decimation=2.0, device="cpu")
        self.assertEqual((block.device(), block.decimation()), ("cpu", 2))
        with self.assertRaises(TypeError):
            gpudsp.fir_filter_ccf(1, [1], "cpu")

    def test_stats_count_what_crosses(self):
        block = gpudsp.fir_filter_ccf(4, [1])
        self.assertEqual(block.stats(), {"calls": 0, "bytes_uploaded": 0, "bytes_downloaded": 0})
        qa.run(self.white("c", 40_000), block)
        stats, crosses = block.stats(), block.device() != "cpu"
        self.assertGreater(stats["calls"], 0)
        self.assertEqual(stats["bytes_uploaded"], 320_000 * crosses)
        self.assertEqual(stats["bytes_downloaded"], 80_000 * crosses)

    def test_bad_settings(self):
        block = gpudsp.fir_filter_fff(1, [1])
        for value in -1, np.nan, np.inf:
            self.assert_refused("max_latency is", block.set_max_latency, value)
            self.assert_refused("expected_rate is", block.set_expected_rate, value)


if __name__ == "__main__":
    qa.main()
