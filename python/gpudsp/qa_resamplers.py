# SPDX-License-Identifier: GPL-3.0-or-later
"""interp_fir_filter and rational_resampler."""

import threading

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

TYPES = "fff", "ccf", "ccc"


def resampled(taps, x, up, down):
    skipped = -(-len(taps) // up) - 1
    return qa.upfirdn(taps, x, up)[skipped * up : len(x) * up : down]


class Resamplers(qa.Case):
    def test_random_interpolators_match_float64(self):
        for kind in TYPES * 7:
            length, up = self.size_up_to(20_000), self.size_up_to(60)
            with self.subTest(kind, taps=length, interpolation=up):
                x = self.white(kind[0], 50 + self.size_up_to(200_000 // up))
                taps = self.white(kind[2], length)
                block = getattr(gpudsp, f"interp_fir_filter_{kind}")(up, taps)
                got = qa.run(x, block, call_size=20 + self.size_up_to(50_000)).items
                self.assert_near(got, qa.upfirdn(taps, x, up)[: len(x) * up])

    def test_random_resamplers_match_float64(self):
        for kind in TYPES * 12:
            length, up, down = self.size_up_to(8000), self.size_up_to(50), self.size_up_to(50)
            with self.subTest(kind, taps=length, interpolation=up, decimation=down):
                x = self.white(kind[0], (length + 60 * down + self.size_up_to(200_000)) // up + 1)
                taps = self.white(kind[2], length)
                block = getattr(gpudsp, f"rational_resampler_{kind}")(up, down, taps)
                got = qa.run(x, block, call_size=20 + self.size_up_to(50_000)).items
                self.assert_near(got, resampled(taps, x, up, down))

    def test_a_stream_shorter_than_the_resampler_gives_nothing(self):
        block = gpudsp.rational_resampler_fff(2, 3, np.ones(100))
        self.assertEqual(len(qa.run(self.white("f", 49), block).items), 0)
        self.assertEqual(len(qa.run(self.white("f", 50), block).items), 1)

    def test_samples_and_tags_match_stock(self):
        tags = [qa.make_tag(at, f"at {at}") for at in (0, 1, 2, 777, 4001)]
        for kind in TYPES:
            x, taps = self.white(kind[0], 5000), self.white(kind[2], 101)
            for family, arguments in (
                ("interp_fir_filter", (7, taps)),
                ("rational_resampler", (4, 6, taps)),
                ("rational_resampler", (48_000, 44_100)),
                ("rational_resampler", (2, 25, [], 0.45)),
            ):
                with self.subTest(kind, family=family, first=arguments[0]):
                    pair = [getattr(m, f"{family}_{kind}")(*arguments) for m in (gpudsp, stock)]
                    ours, theirs = (qa.run(x, block, tags=tags) for block in pair)
                    self.assertEqual(*((b.taps(), b.interpolation()) for b in pair))
                    self.assertEqual(ours.tags, theirs.tags)
                    common = min(len(ours.items), len(theirs.items))  # Stock's tail varies.
                    self.assertAlmostEqual(len(ours.items), len(theirs.items), delta=10)
                    self.assert_near(ours.items[:common], theirs.items[:common])

    def test_no_tag_is_lost_from_a_trickle(self):
        block, drip = gpudsp.rational_resampler_fff(2, 3, [1, 1]), blocks.throttle(4, 2000)
        block.set_max_latency(0)
        drip.set_max_noutput_items(2)
        tags = [qa.make_tag(at, "mark") for at in range(150)]
        self.assertEqual(len(qa.run(self.white("f", 200), drip, block, tags=tags).tags), 150)

    def test_the_rate_tag_is_rescaled(self):
        tags = [qa.make_tag(0, "rx_rate", pmt.from_double(44_100))]
        sink = qa.run(self.white("f", 500), gpudsp.rational_resampler_fff(160, 147), tags=tags)
        self.assertEqual(sink.tags, [(0, "rx_rate", 48_000)])

    def test_new_taps_of_another_length_shift_nothing(self):
        x, taps = self.white("f", 300_000), self.white("f", 12)
        for block, want in (
            (gpudsp.rational_resampler_fff(3, 5, taps), resampled(taps, x, 3, 5)),
            (gpudsp.interp_fir_filter_fff(3, taps), qa.upfirdn(taps, x, 3)[: 3 * len(x)]),
        ):
            top = gr.top_block()
            top.connect(qa.source_of(x), blocks.throttle(4, 5e5), block)
            sink = qa.Sink(top, block)
            running = threading.Thread(target=top.run)
            running.start()
            self.seconds_until(lambda b=block: b.nitems_written(0) > 0)
            while running.is_alive():
                block.set_taps(np.pad(taps, (0, self.size_up_to(4000))))
                running.join(0.01)
            self.assert_near(sink.items, want)

    def test_no_taps_are_the_default_ones_while_running_too(self):
        block = gpudsp.rational_resampler_ccf(3, 2, [1, 2, 3], 0.3)
        block.set_taps([])
        self.assertEqual(block.taps(), gpudsp.rational_resampler_ccf(3, 2, [], 0.3).taps())

    def test_bad_arguments(self):
        resampler = gpudsp.rational_resampler_ccf
        self.assert_refused("interpolation is 0", gpudsp.interp_fir_filter_fff, 0, [1])
        self.assert_refused("interpolation is -1", resampler, -1, 2)
        self.assert_refused("decimation is 0", resampler, 1, 0)
        self.assert_refused("fractional_bw is 0.5", resampler, 1, 2, fractional_bw=0.5)
        self.assert_refused("fractional_bw is nan", resampler, 1, 2, fractional_bw=np.nan)
        self.assert_refused("number of taps .* 4194304", resampler, 1_000_003, 1_000_000)


if __name__ == "__main__":
    qa.main()
