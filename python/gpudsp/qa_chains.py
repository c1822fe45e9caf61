# SPDX-License-Identifier: GPL-3.0-or-later
"""Our blocks next to each other: what crosses to the host, and reconfiguration."""

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr


class Wrapper(gr.hier_block2):
    def __init__(self, inner):
        super().__init__("wrapper", inner.input_signature(), inner.output_signature())
        self.connect(self, inner, self)


class Chains(qa.Case):
    def assert_crossings(self, chain, *wanted):
        """Each wish is 'u' if the block uploads, and 'd' if it downloads."""
        for block, wish in zip(chain, wanted):
            stats = block.stats()
            got = "u" * (stats["bytes_uploaded"] > 0) + "d" * (stats["bytes_downloaded"] > 0)
            self.assertEqual((got, block.error()), ("" if block.device() == "cpu" else wish, ""))

    def test_a_chain_stays_on_the_gpu_as_its_buffers_wrap(self):
        x, taps = self.white("c", 4_500_000), [self.white("f", n) for n in (5, 2500, 31, 200)]
        chain = [
            gpudsp.fir_filter_ccf(1, taps[0]),
            gpudsp.fir_filter_ccf(1, taps[1]),
            gpudsp.fir_filter_ccf(3, taps[2]),
            gpudsp.interp_fir_filter_ccf(2, taps[3]),
        ]
        wrapped = [chain[0], Wrapper(chain[1]), Wrapper(Wrapper(chain[2])), chain[3]]
        sink = qa.run(x, *wrapped, tags=[qa.make_tag(3_000_000, "late")])
        middle = qa.filtered(taps[2], qa.filtered(np.convolve(taps[0], taps[1]), x), 3)
        self.assert_near(sink.items, qa.upfirdn(taps[3], middle, 2)[:3_000_000])
        self.assertEqual(sink.tags, [(2_000_000, "late", True)])
        self.assert_crossings(chain, "u", "", "", "d")

    def test_vectors_and_two_outputs_stay_on_the_gpu(self):
        frames, settings = self.powers(60, 37, 2001), (37, 2001, 2, 1, "cross", "ca", 1e-2)
        chain = [gpudsp.cfar_2d(*settings) for _ in range(3)]
        top, sinks = gr.top_block(), []
        top.connect(qa.source_of(frames.reshape(-1, 2001)), chain[0])
        for port, block in enumerate(chain[1:]):
            top.connect((chain[0], port), block)
            sinks.append(qa.Sink(top, block, dtype=np.float32))
        top.run()
        kernel = gpudsp.kernel.cfar_2d(*settings)
        for sink, middle in zip(sinks, (kernel.detect(frames), kernel.threshold(frames))):
            np.testing.assert_array_equal(sink.items.reshape(frames.shape), kernel.detect(middle))
        self.assert_crossings(chain, "u", "d", "d")

    def test_fan_out_to_both_kinds_of_reader_downloads_once(self):
        x, taps = self.white("f", 4_500_000), self.white("f", 40)
        chain = [gpudsp.fir_filter_fff(d, taps) for d in (1, 50, 60)]
        top = gr.top_block()
        top.connect(qa.source_of(x), chain[0])
        for reader in chain[1:]:
            top.connect(chain[0], reader)
        sinks = [qa.Sink(top, block) for block in chain]
        top.run()
        middle = qa.filtered(taps, x)
        self.assert_near(sinks[0].items, middle)
        self.assert_near(sinks[1].items, qa.filtered(taps, middle, 50))
        self.assert_near(sinks[2].items, qa.filtered(taps, middle, 60))
        self.assert_crossings(chain, "ud", "d", "d")
        self.assertIn(chain[0].stats()["bytes_downloaded"], (0, x.nbytes))

    def test_another_device_in_the_middle(self):
        x = self.white("f", 300_000)
        for other in "cpu", "test:1":
            devices = "auto", "auto", other, "auto"
            chain = [gpudsp.fir_filter_fff(1, [0, 2], device=name) for name in devices]
            np.testing.assert_array_equal(qa.run(x, *chain).items, np.pad(16 * x[:-4], (4, 0)))
            self.assert_crossings(chain, "u", "d", "ud", "ud")

    def test_every_run_starts_afresh(self):
        x, taps = self.white("f", 20_000), self.white("f", 3000)
        chain = [gpudsp.fir_filter_fff(1, taps), gpudsp.fir_filter_fff(1, [1, 1])]
        top, source = gr.top_block(), qa.source_of(x)
        top.connect(source, *chain)
        sink = qa.Sink(top, chain[1])
        for _ in range(3):
            top.run()
            self.assert_near(sink.items, qa.filtered(np.convolve(taps, [1, 1]), x))
            source.rewind()
            sink.block.reset()
        self.assert_crossings(chain, "u", "d")

    def test_routes_follow_changes_under_lock(self):
        first, second, third = (gpudsp.fir_filter_fff(1, [2 / n] * n) for n in (4, 512, 4096))
        top, probe, tap = gr.top_block(), blocks.probe_signal_f(), blocks.probe_signal_f()
        ones = qa.source_of(np.ones(4096, np.float32), repeat=True)
        top.connect(ones, blocks.throttle(4, 2e6), first, second, probe)
        self.start(top)
        self.seconds_until(lambda: abs(probe.level() - 4) < 1e-4)
        self.assert_crossings([first, second], "u", "d")

        top.lock()
        top.connect(first, tap)
        top.disconnect(second, probe)
        top.connect(second, third, probe)
        top.unlock()
        downloaded = second.stats()["bytes_downloaded"]
        self.seconds_until(lambda: abs(probe.level() - 8) < 1e-4 and tap.level() == 2)
        self.assert_crossings([first, third], "ud", "d")
        self.assertEqual(second.stats()["bytes_downloaded"], downloaded)

    def test_after_unlock_tags_stay_on_their_samples(self):
        x = np.zeros(1000, np.float32)
        x[0] = 1
        chain = [gpudsp.fir_filter_fff(1, [1] + [0] * 20) for _ in range(2)]
        top, old_sink = gr.top_block(), blocks.null_sink(4)
        source = qa.source_of(x, [qa.make_tag(0, "one")], repeat=True)
        top.connect(source, blocks.throttle(4, 1e5), *chain, old_sink)
        self.start(top)
        self.seconds_until(lambda: old_sink.nitems_read(0) > 0)
        top.lock()
        top.disconnect(chain[1], old_sink)
        sink = qa.Sink(top, chain[1])
        top.unlock()
        self.seconds_until(lambda: sink.block.nitems_read(0) > 5000)
        top.stop()
        top.wait()
        self.assertEqual([at for at, _, _ in sink.tags], np.flatnonzero(sink.items).tolist())

    def add_under_lock(self, first, block):
        """Returns what the block makes of a stream of ones."""
        top, beside, probe = gr.top_block(), blocks.probe_signal_f(), blocks.probe_signal_f()
        top.connect(qa.source_of(np.ones(4096, np.float32), repeat=True), first, beside)
        self.start(top)
        top.lock()
        top.connect(first, block, probe)
        top.unlock()
        self.seconds_until(lambda: probe.nitems_read(0) > 2 and beside.nitems_read(0) > 1e7)
        top.stop()
        self.assertEqual((beside.level(), block.error()), (1, ""))
        return probe.level()

    def test_a_block_added_under_lock_gets_the_buffer_that_it_needs(self):
        for first in lambda: blocks.copy(4), lambda: gpudsp.fir_filter_fff(1, [1]):
            self.assertEqual(self.add_under_lock(first(), gpudsp.integrate_ff(5_000_000)), 5e6)
            self.assertEqual(self.add_under_lock(first(), gpudsp.fir_filter_fff(100_000, [3])), 3)

    def test_any_max_output_buffer_will_do(self):
        x = self.powers(8 * 512)
        for maximum in 1, 7, 1000, 10**9:
            for make, rows in (
                (lambda: gpudsp.fir_filter_fff(3, [1, 2]), x),
                (lambda: gpudsp.interp_fir_filter_fff(20, [1] * 50), x),
                (lambda: gpudsp.rational_resampler_fff(9, 2), x),
                (lambda: gpudsp.cfar_2d(128, 8, 2, 1, factor=2), x.reshape(-1, 8)),
            ):
                block = make()
                block.set_max_output_buffer(maximum)
                got, want = (qa.run(rows, b, dtype=np.float32).items for b in (block, make()))
                self.assert_near(got, want)

    def test_a_reader_that_needs_more_than_it_declares_gets_it(self):
        x, packets = self.white("c", 100_000), blocks.stream_to_tagged_stream(8, 1, 20_000, "len")
        mux = blocks.tagged_stream_mux(8, "len")
        mux.set_min_output_buffer(0, 50_000)
        np.testing.assert_array_equal(
            qa.run(x, packets, gpudsp.fir_filter_ccf(1, [1]), mux).items, x
        )

    def test_a_join_of_long_packets_gets_them_at_once(self):
        x, top, mux = self.white("f", 400_000), gr.top_block(), blocks.tagged_stream_mux(4, "len")
        mux.set_min_output_buffer(0, 500_000)
        for port in 0, 1:
            packets, ours = blocks.stream_to_tagged_stream(4, 1, 50_000, "len"), gpudsp.add_ff()
            top.connect(qa.source_of(x), packets, ours, (mux, port))
        sink = qa.Sink(top, mux)
        top.run()
        np.testing.assert_array_equal(sink.items, np.tile(x.reshape(8, -1), 2).ravel())

    def test_a_bypass_may_wait_out_a_long_filters_delay(self):
        x = self.white("c", 90_000)
        for first in blocks.copy(8), gpudsp.fir_filter_ccf(1, [1]):
            top, join = gr.top_block(), blocks.add_cc()
            delay = gpudsp.fir_filter_ccf(1, [0] * 20_000 + [1])
            delay.set_expected_rate(48e3)
            top.connect(qa.source_of(x), first, delay, blocks.skiphead(8, 20_000), join)
            top.connect(first, (join, 1))
            sink = qa.Sink(top, join)
            top.run()
            self.assert_near(sink.items, 2 * x[:70_000])

    def test_a_join_may_lag_by_more_than_a_stock_buffer(self):
        x, lag = self.white("f", 400_000), 50_000
        for forks_before_our_block in False, True:
            top, ours, join = gr.top_block(), gpudsp.fir_filter_fff(1, [1]), blocks.sub_ff()
            top.connect(source := qa.source_of(x), ours, join)
            top.connect(
                source if forks_before_our_block else ours, blocks.skiphead(4, lag), (join, 1)
            )
            sink = qa.Sink(top, join)
            top.run()
            np.testing.assert_array_equal(sink.items, x[:-lag] - x[lag:])

    def test_a_reader_that_needs_a_large_chunk_gets_it(self):
        x, block = self.white("f", 600_000), gpudsp.fir_filter_fff(1, [1])
        got = qa.run(x, block, blocks.stream_to_vector(4, 200_000), dtype=np.float32).items
        np.testing.assert_array_equal(got, x.reshape(3, -1))


if __name__ == "__main__":
    qa.main()
