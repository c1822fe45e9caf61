# SPDX-License-Identifier: GPL-3.0-or-later
"""pfb_arb_resampler, beside the stock block and its definition."""

import ctypes

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock


def resampled(taps, x, arms, places):
    """The outputs at these places, which count arms from the first input."""
    whole, fraction = np.divmod(places, 1)
    newest, arm = np.divmod(whole.astype(int), arms)
    length = -(-len(taps) // arms)
    ages = np.arange(length)
    values, slopes = np.zeros((2, length * arms))
    values[: len(taps)], slopes[: len(taps) - 1] = taps, np.diff(taps)
    index = arm[:, None] + arms * ages
    samples = np.pad(x, (length, 0))[newest[:, None] + length - ages]
    return np.sum((values[index] + fraction[:, None] * slopes[index]) * samples, axis=1)


def step_of(rate, arms):
    return float(np.float32(arms) / np.float32(rate))


class BesideStock(qa.Case):
    def test_samples_and_tags(self):
        tags = [qa.make_tag(offset, "mark") for offset in (0, 1, 3, 5, 77, 9999)]
        for kind, rate, arms, length in (
            ("ccf", 0.91, 32, 1024),
            ("fff", 1.5, 32, 333),
            ("ccf", 3.7, 7, 5),
            ("fff", 0.013, 64, 20_000),
            ("ccf", 0.5, 1, 19),
        ):
            with self.subTest(kind, rate=rate):
                x, taps = self.white(kind[0], 30_000), self.white("f", length)
                got, want = (
                    qa.run(x, getattr(m, f"pfb_arb_resampler_{kind}")(rate, taps, arms), tags=tags)
                    for m in (gpudsp, stock)
                )
                # The stock block loses its tail.
                self.assertAlmostEqual(len(got.items), len(x) * rate, delta=rate + 1)
                self.assert_near(got.items[: len(want.items)], want.items)
                self.assertEqual(got.tags, want.tags)

    def test_getters_and_setters(self):
        x, taps = self.white("c", 5000), self.white("f", 250)
        ours, theirs = (m.pfb_arb_resampler_ccf(0.7, taps, 16) for m in (gpudsp, stock))
        for name in "taps", "taps_per_filter", "group_delay", "interpolation_rate":
            self.assertEqual(getattr(ours, name)(), getattr(theirs, name)(), name)
        self.assertAlmostEqual(ours.phase_offset(3, 100), theirs.phase_offset(3, 100), 6)
        self.assertAlmostEqual(ours.phase(), theirs.phase(), 6)
        for block in ours, theirs:
            block.set_rate(0.33)
            block.set_phase(2)
            block.set_taps(taps[:99])
        for name in "phase", "decimation_rate", "fractional_rate", "taps_per_filter":
            self.assertAlmostEqual(getattr(ours, name)(), getattr(theirs, name)(), 6, name)
        got, want = (qa.run(x, block).items for block in (ours, theirs))
        self.assert_near(got[: len(want)], want)

        printed = []
        for block in ours, theirs:
            with qa.captured_log() as text:
                block.print_taps()
                ctypes.CDLL(None).fflush(None)
                printed.append(text())
        self.assertEqual(*printed)


class Streams(qa.Case):
    def test_any_cut_gives_every_output(self):
        for rate, arms, length, count, call_size in (
            (0.77, 32, 200, 3000, 7),
            (0.77, 4096, 9000, 600_000, None),
            (1000, 32, 100, 150, None),
            (1e-5, 4096, 5000, 500_000, None),
            (0.3, 2, 900, 2000, 50),
        ):
            with self.subTest(rate=rate, arms=arms):
                x, taps = self.white("f", count), self.white("f", length)
                block = gpudsp.pfb_arb_resampler_fff(rate, taps, arms)
                places = np.arange(length // 2 % arms, count * arms, step_of(rate, arms))
                want = resampled(taps, x, arms, places)
                self.assert_near(qa.run(x, block, call_size=call_size).items, want)

    def test_changes_while_running(self):
        """The input comes in three parts, each of which meets a rate and taps of its own."""
        parts, arms = ((0.01, 64, 5000), (50, 40, 3000), (0.6, 16, 4000)), 8
        total = sum(count for _, _, count in parts)
        x, taps = self.white("f", total), self.white("f", 64)
        tags = qa.radio_tags(100, rx_rate=1000) + qa.radio_tags(9000, rx_rate=1000)
        top, gate, product = gr.top_block(), qa.Gate(), gpudsp.multiply_ff()
        block = gpudsp.pfb_arb_resampler_fff(parts[0][0], taps, arms)
        top.connect(gate, product, block)
        top.connect(qa.source_of(x, tags), (product, 1))
        sink = qa.Sink(top, block)
        self.gate = gate  # It must outlive the run.
        self.start(top)

        want, place = [], 0
        for rate, length, count in parts:
            block.set_rate(rate)
            block.set_taps(taps[:length])
            gate.allowed += count
            places = np.arange(place, gate.allowed * arms, step_of(rate, arms))
            place = places[-1] + step_of(rate, arms)
            want.extend(resampled(taps[:length], x, arms, places))
            self.seconds_until(lambda: block.nitems_read(0) == gate.allowed)
        self.seconds_until(lambda: sink.block.nitems_read(0) >= len(want))
        self.assert_near(sink.items, np.array(want))
        self.assertEqual([tag[0] for tag in sink.tags], [1, 50 + 150_000 + 600])
        np.testing.assert_allclose([tag[2] for tag in sink.tags], [10, 600], rtol=1e-6)

    def test_rates_that_jump_at_full_speed(self):
        """Every arm is one tap of 1, so any other output is a slip or memory never written."""
        top, probe = gr.top_block(), blocks.probe_signal_f()
        block = gpudsp.pfb_arb_resampler_fff(1e-3, np.ones(4), 4)
        error = blocks.add_const_ff(-1), blocks.abs_ff(), gpudsp.single_pole_iir_filter_ff(1e-9)
        top.connect(qa.source_of(np.ones(1000, np.float32), repeat=True), block, *error, probe)
        self.start(top)
        for rate in 900, 1e-4, 1, 30, 0.02, 1.0001, 1000:
            block.set_rate(rate)
            calls = block.stats()["calls"]
            self.seconds_until(lambda calls=calls: block.stats()["calls"] > calls + 3)
        self.seconds_until(lambda: probe.nitems_read(0) > 0)
        self.assertEqual((block.error(), probe.level()), ("", 0))

    def test_a_restart_begins_afresh(self):
        x, block = self.white("c", 4001), gpudsp.pfb_arb_resampler_ccf(1.3, self.white("f", 300))
        self.assert_near(qa.run(x, block).items, qa.run(x, block).items)

    def test_bad_arguments(self):
        make = gpudsp.pfb_arb_resampler_ccf
        self.assert_refused("rate is 0, but must be from 1e-05 to 1000", make, 0, [1])
        self.assert_refused("filter_size is 0", make, 1, [1], 0)
        self.assert_refused("number of taps is 0", make, 1, [])
        self.assert_refused("ph is 7", make(1, [1]).set_phase, 7)


if __name__ == "__main__":
    qa.main()
