#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""The driver compiles a build of PTX before samples flow, since a radio would not wait."""

import os
import tempfile
from pathlib import Path

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

RATE = 56e6


def compiled():
    cache = Path(os.environ["CUDA_CACHE_PATH"])
    return {path for path in cache.rglob("*") if path.is_file()}


class FirstRun(qa.Case):
    def assert_ready(self, block, items):
        top = gr.top_block()
        inputs, outputs = block.input_signature(), block.output_signature()
        for port in range(inputs.min_streams()):
            size = inputs.sizeof_stream_item(port)
            source = qa.source_of(self.white("c", 100 * size // 8).reshape(100, -1), repeat=True)
            top.connect(source, blocks.head(size, items), (block, port))
        for port in range(outputs.min_streams()):
            top.connect((block, port), blocks.null_sink(outputs.sizeof_stream_item(port)))
        before = compiled()
        top.run()
        self.assertEqual(block.error(), "")
        self.assertGreater(block.nitems_written(0), 0)
        self.assertEqual(compiled(), before)
        if not before:
            self.skipTest("the build has machine code for this GPU")

    def test_a_bank(self):
        centres = 12.5e3 * np.arange(40)
        bank = gpudsp.channel_bank_ccf(2240, self.white("f", 67_000), centres, RATE, True)
        self.assert_ready(bank, 1 << 22)

    def test_a_long_filter(self):
        self.assert_ready(gpudsp.fir_filter_ccf(1, self.white("f", 200_000)), 1 << 22)

    def test_transforms(self):
        for size, forward in (1001, True), (1024, False), (1009, True):
            with self.subTest(size=size):
                self.assert_ready(gpudsp.fft_vcc(size, forward, []), 1023)

    def test_a_spectrum_too_long_for_the_fused_kernel(self):
        self.assert_ready(gpudsp.power_spectrum(65536), 1 << 23)

    def test_a_channelizer(self):
        self.assert_ready(gpudsp.channelizer_ccf(4480, vector_output=True), 1 << 22)

    def test_receivers(self):
        bank = gpudsp.receiver_bank(RATE, 25e3, 12.5e3 * np.arange(100), 11e3)
        self.assert_ready(bank, 1 << 23)

    def test_radar_maps(self):
        self.assert_ready(gpudsp.range_doppler_fmcw(700, 154, 60e12, RATE, 77e9), 3 * 154)

    def test_a_canceller(self):
        self.assert_ready(gpudsp.clutter_canceller(1 << 18, 0, 499), 1 << 20)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CUDA_CACHE_PATH"] = folder
        qa.main()
