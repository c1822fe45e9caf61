# SPDX-License-Identifier: GPL-3.0-or-later
import itertools

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

TYPES = "fff", "ccf", "ccc", "fcc", "scc", "fsf"


def make(kind, *arguments, module=gpudsp):
    return getattr(module, f"fir_filter_{kind}")(*arguments)


class FirFilter(qa.Case):
    def assert_output(self, got, want):
        if got.dtype == np.int16:
            self.assertEqual(got.shape, want.shape)
            self.assertLessEqual(abs(got - np.trunc(want)).max(initial=0), 1)
        else:
            self.assert_near(got, want)

    def test_random_sizes_and_cuts_match_float64(self):
        for kind in TYPES * 8:
            length, decimation = self.size_up_to(30_000), self.size_up_to(400)
            count = 50 * decimation + self.size_up_to(150_000)
            call_size = 20 + self.size_up_to(100_000)
            with self.subTest(kind, taps=length, decimation=decimation, count=count):
                x, taps = self.white(kind[0], count), self.white(kind[2], length)
                block = make(kind, decimation, taps)
                got = qa.run(x, block, call_size=call_size).items
                self.assert_output(got, qa.filtered(taps, x, decimation))
                self.assertEqual(block.error(), "")

    def test_streams_shorter_than_the_filter_or_the_decimation(self):
        taps = self.white("f", 5000)
        for count, decimation in (0, 1), (3, 4), (100, 1), (4999, 7):
            with self.subTest(count=count):
                x = self.white("c", count)
                got = qa.run(x, make("ccf", decimation, taps)).items
                self.assert_near(got, qa.filtered(taps, x, decimation) if count else x)

    def test_samples_and_tags_match_stock(self):
        tags = [qa.make_tag(at, f"at {at}") for at in (0, 1, 2, 3, 1234, 30_001)]
        for kind in TYPES:
            for decimation, delay in (1, 0), (4, 0), (5, 37):
                with self.subTest(kind, decimation=decimation):
                    x, taps = self.white(kind[0], 40_000), self.white(kind[2], 75)
                    pair = [make(kind, decimation, taps, module=m) for m in (gpudsp, stock)]
                    for block in pair:
                        block.declare_sample_delay(delay)
                    ours, theirs = (qa.run(x, block, tags=tags) for block in pair)
                    self.assert_output(ours.items, theirs.items)
                    self.assertEqual(ours.tags, theirs.tags)
                    self.assertEqual(*((b.taps(), b.history(), b.decimation()) for b in pair))

    def test_the_longest_filter(self):
        x, taps = self.white("c", 300_000), self.white("f", 2**22)
        for decimation in 1, 1000:
            with self.subTest(decimation=decimation):
                got = qa.run(x, make("ccf", decimation, taps)).items
                self.assert_near(got, qa.filtered(taps[: len(x)], x, decimation))

    def test_sub_filters_whose_transforms_outgrow_the_cache(self):
        for letters, up, down in ("ff", 1, 1), ("ff", 2, 3), ("cc", 3, 2), ("fc", 1, 2):
            with self.subTest(letters, up=up, down=down):
                x = self.white(letters[0], 1_300_001)
                taps = self.white(letters[1], 70_001 * up * down)
                fir = gpudsp.kernel.fir(taps, down, x.dtype, interpolation=up)
                got = np.r_[fir.push(x[:999]), fir.push(x[999:]), fir.flush()]
                want = qa.upfirdn(taps, x, up)[: (len(x) - 1) * up + len(taps) : down]
                self.assert_near(got, want)

    def test_up_to_64_taps_integers_are_exact(self):
        x = self.rng.integers(-99, 99, 20_000).astype(np.float32)
        for kind, decimation, length in itertools.product(("fff", "fsf"), (1, 3, 40), (40, 64)):
            taps = self.rng.integers(-9, 9, length)
            got = qa.run(x, make(kind, decimation, taps)).items
            np.testing.assert_array_equal(got, qa.filtered(taps, x, decimation))

    def test_long_filters_stay_accurate_at_large_decimations(self):
        for decimation in 2240, 20_001:
            x, taps = self.white("c", 100 * decimation), self.white("f", 20 * decimation)
            self.assert_near(
                qa.run(x, make("ccf", decimation, taps)).items, qa.filtered(taps, x, decimation)
            )

    def test_short_output_truncates_and_saturates(self):
        x = np.array([1.9, -1.9, 1e9, -1e9, np.nan], np.float32)
        self.assertEqual(qa.run(x, make("fsf", 1, [1])).items.tolist(), [1, -1, 32767, -32768, 0])

    def test_a_nan_stays_near(self):
        for kind, length, decimation in ("fff", 65, 1), ("ccf", 700, 9), ("fff", 3000, 2):
            with self.subTest(kind, taps=length):
                x, taps = self.white(kind[0], 300_000), self.white("f", length)
                want = qa.filtered(taps, x, decimation)
                x[150_003] = np.nan
                far = abs(np.arange(len(want)) * decimation - 150_003) > 16384 + 16 * length
                self.assert_near(qa.run(x, make(kind, decimation, taps)).items[far], want[far])

    def test_the_rate_tag_is_rescaled(self):
        tags = [qa.make_tag(0, "rx_rate", pmt.from_uint64(56_000_000))]
        sink = qa.run(self.white("c", 100), make("ccf", 7, [1]), tags=tags)
        self.assertEqual(sink.tags, [(0, "rx_rate", 8e6)])

    def test_tags_can_be_turned_off(self):
        block = make("fff", 1, [1])
        block.set_tag_propagation_policy(gr.TPP_DONT)
        self.assertEqual(qa.run(self.white("f", 100), block, tags=[qa.make_tag(5, "a")]).tags, [])

    def test_a_slider_causes_no_gap_or_slip(self):
        # Every set of taps is the same delay, so the output is that whatever the length.
        x = self.white("f", 100_003)
        top, block = gr.top_block(), make("fff", 2, [0, 0, 0, 1])
        top.connect(qa.source_of(x, repeat=True), blocks.throttle(4, 5e5), block)
        sink = qa.Sink(top, block)
        self.start(top)
        for _ in range(60):
            written = block.nitems_written(0)
            self.seconds_until(lambda before=written: block.nitems_written(0) > before)
            block.set_taps(np.eye(1, 3 + self.size_up_to(9000), 3)[0])
        top.stop()
        top.wait()
        got = sink.items
        self.assert_near(got, qa.filtered([0, 0, 0, 1], np.resize(x, 2 * len(got)), 2))

    def test_new_taps_are_exact_within_their_length(self):
        x, old, new = self.white("c", 400_000), self.white("f", 100), self.white("f", 6000)
        top, block = gr.top_block(), make("ccf", 1, old)
        top.connect(qa.source_of(x), blocks.throttle(8, 4e5), block)
        sink = qa.Sink(top, block)
        top.start()
        self.seconds_until(lambda: block.nitems_written(0) > 0)
        block.set_taps(new)
        top.wait()
        switch = np.flatnonzero(abs(sink.items - qa.filtered(old, x)) > 1e-2)[0]
        self.assertLess(switch, 350_000)
        self.assert_near(sink.items[switch + 6000 :], qa.filtered(new, x)[switch + 6000 :])

    def test_ten_filters_do_not_disturb_each_other(self):
        x, top = self.white("c", 200_000), gr.top_block()
        source, cases = qa.source_of(x), []
        for length in 8, 8, 30, 30, 500, 500, 3000, 3000, 20_000, 20_000:
            taps = self.white("f", length)
            block = make("ccf", 1, taps)
            top.connect(source, block)
            cases.append((taps, qa.Sink(top, block)))
        top.run()
        for taps, sink in cases:
            self.assert_near(sink.items, qa.filtered(taps, x))

    def test_refused_taps_leave_the_old_ones(self):
        block = make("fff", 1, [2])
        self.assert_refused(r"taps\[1\] is inf", block.set_taps, [1, np.inf])
        self.assertEqual(block.taps(), [2])
        self.assertEqual(qa.run(np.ones(3, np.float32), block).items.tolist(), [2, 2, 2])

    def test_bad_arguments(self):
        fff = gpudsp.fir_filter_fff
        self.assert_refused("decimation is -3, but must be from 1", fff, -3, [1])
        self.assert_refused("decimation is 2.5, but must be a whole", fff, 2.5, [1])
        self.assert_refused("decimation is 1099511627776", fff, 2**40, [1])
        self.assert_refused("decimation is 4, but must stay 2", fff(2, [1]).set_decimation, 4)
        self.assert_refused("number of taps is 0", fff, 1, [])
        self.assert_refused("taps is 4194305, .* 4194304", fff, 1, np.ones(2**22 + 1))
        self.assert_refused("taps is .* real", fff, 1, [1j])
        self.assert_refused("taps is .* one-dimensional", fff, 1, [[1, 2]])
        self.assert_refused("taps is 'lowpass'", fff, 1, "lowpass")

    def test_sentinel1_calibration_pulse(self):
        taps = self.recording("sentinel1/matched_taps.cf32")
        y = qa.run(self.recording("sentinel1/txcal.sigmf-data"), make("ccc", 1, taps)).items
        self.assertEqual(abs(y).argmax(), 2976)
        self.assertLess(abs(y[2976] - (-430465.04 - 71651.20j)), 0.5)


if __name__ == "__main__":
    qa.main()
