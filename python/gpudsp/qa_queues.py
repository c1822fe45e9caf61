# SPDX-License-Identifier: GPL-3.0-or-later
"""How many items queue around our blocks, counted beside stock blocks in their place."""

import time

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

STOCK_BUFFER = 16_384  # Floats.


class Backlog(gr.sync_block):
    """A slow sink that notes the most items that it ever finds waiting."""

    def __init__(self):
        super().__init__("backlog", [np.float32], None)
        self.longest = 0

    def work(self, inputs, _):
        if self.nitems_read(0) > 100_000:  # The density of the tags is known by then.
            self.longest = max(self.longest, len(inputs[0]))
        time.sleep(0.001)
        return min(len(inputs[0]), 8000)


class Queues(qa.Case):
    def queued(self, *chain, source=None, beside=()):
        """The most items between the source and a sink at audio rate, after the chain."""
        top, source, sink = gr.top_block(), source or blocks.null_source(4), qa.paced(4, 48e3)
        top.connect(source, *chain, sink, blocks.null_sink(4))
        if beside:
            top.connect(source, *beside, blocks.null_sink(4))
        return self.longest_queue(top, lambda: source.nitems_written(0) - sink.nitems_read(0), sink)

    def test_a_slow_sink_has_no_more_queued_than_with_stock_blocks(self):
        for length in 1, 8:
            ours, theirs = (
                self.queued(*(module.fir_filter_fff(1, [1] * 64) for _ in range(length)))
                for module in (gpudsp, stock)
            )
            self.assertLessEqual(ours, theirs + 1000)
            self.assertLessEqual(ours - STOCK_BUFFER, 48_000, "a chain adds up to a second")

    def test_the_queues_do_not_compound_when_stock_blocks_alternate_with_ours(self):
        chain = [b for _ in range(4) for b in (gpudsp.fir_filter_fff(1, [1]), blocks.copy(4))]
        self.assertLessEqual(self.queued(*chain), 9 * STOCK_BUFFER + 10_000)

    def test_a_slow_sibling_holds_the_source_back(self):
        self.assertLessEqual(self.queued(beside=[gpudsp.fir_filter_fff(1, [1])]), STOCK_BUFFER)

    def test_a_long_filter_queues_no_more_than_fft_filter(self):
        taps = np.ones(60_000)
        ours, theirs = (
            self.queued(make(1, taps)) for make in (gpudsp.fir_filter_fff, stock.fft_filter_fff)
        )
        self.assertLessEqual(ours, theirs)

    def test_a_rate_tag_that_a_stock_decimator_has_spoiled_opens_no_queue(self):
        source = blocks.vector_source_f([0] * 1000, True, 1, qa.radio_tags(0, rx_rate=56e6))
        top, decimator, sink = gr.top_block(), blocks.integrate_ff(100), qa.paced(4, 48e3)
        top.connect(source, decimator, gpudsp.fir_filter_fff(1, [1]), sink, blocks.null_sink(4))
        queued = self.longest_queue(
            top, lambda: decimator.nitems_written(0) - sink.nitems_read(0), sink
        )
        self.assertLessEqual(queued, 2 * STOCK_BUFFER)

    def test_a_rate_tag_opens_the_queue_for_a_radios_packets_but_not_for_a_file(self):
        def queued(call_size):
            source = blocks.vector_source_f([0] * 2048, True, 1, qa.radio_tags(0, rx_rate=1e6))
            source.set_max_noutput_items(call_size)
            return self.queued(gpudsp.fir_filter_fff(1, [1]), source=source)

        self.assertGreater(queued(2048), 50_000)
        self.assertLessEqual(queued(1_000_000), 2 * STOCK_BUFFER)

    def test_a_join_that_waits_for_an_idle_source_gets_no_longer_queue(self):
        top, source, join = gr.top_block(), blocks.null_source(4), blocks.multiply_ff()
        top.connect(source, gpudsp.fir_filter_fff(1, [1]), join, blocks.null_sink(4))
        top.connect(idle := qa.Gate(), (join, 1))
        self.addCleanup(lambda: idle)
        self.start(top)
        time.sleep(3)
        self.assertLessEqual(source.nitems_written(0), 2 * STOCK_BUFFER)

    def test_the_queue_is_measured_anew_after_unlock(self):
        top, source, sink = gr.top_block(), blocks.null_source(4), blocks.null_sink(4)
        top.connect(source, block := gpudsp.fir_filter_fff(1, [1]), sink)
        self.start(top)
        self.seconds_until(lambda: sink.nitems_read(0) > 1e8)
        top.lock()
        top.connect(block, slow := qa.paced(4, 48e3), blocks.null_sink(4))
        top.unlock()
        self.seconds_until(lambda: slow.nitems_read(0) > 10_000)
        self.assertLessEqual(
            source.nitems_written(0) - slow.nitems_read(0), 2 * STOCK_BUFFER + 1000
        )

    def test_the_queue_stays_short_when_our_block_is_removed(self):
        top, source, sink = gr.top_block(), blocks.null_source(4), qa.paced(4, 48e3)
        top.connect(source, block := gpudsp.fir_filter_fff(1, [1]), sink, blocks.null_sink(4))
        self.start(top)
        top.lock()
        top.disconnect(source, block, sink)
        top.connect(source, sink)
        top.unlock()
        del block
        self.seconds_until(lambda: sink.nitems_read(0) > 10_000)
        self.assertLessEqual(source.nitems_written(0) - sink.nitems_read(0), STOCK_BUFFER)

    def test_dense_tags_do_not_pile_up_for_a_stock_reader(self):
        for reads_our_output in True, False:
            top, reader, ours = gr.top_block(), Backlog(), gpudsp.fir_filter_fff(1, [1])
            tagger = blocks.stream_to_tagged_stream(4, 1, 100, "mark")
            top.connect(
                blocks.null_source(4), blocks.head(4, 3_000_000), tagger, ours, blocks.null_sink(4)
            )
            top.connect(ours if reads_our_output else tagger, reader)
            top.run()
            self.assertLessEqual(reader.longest, STOCK_BUFFER)

    def test_a_stock_decimator_may_fill_a_large_input_buffer(self):
        count = 60_000_000
        for decimation, block, step in (
            (1025, gpudsp.fir_filter_fff(1, [1]), 1),
            (300_000, gpudsp.fir_filter_fff(1, [1]), 1),
            (5000, gpudsp.fir_filter_fff(1, [1] + [0] * 600_000), 1),
            (50_000, gpudsp.integrate_ff(600), 600),
        ):
            top = gr.top_block()
            top.connect(
                blocks.null_source(4), blocks.head(4, count), blocks.integrate_ff(decimation), block
            )
            sink = qa.Sink(top, block)
            top.run()
            self.assertEqual(len(sink.items), count // decimation // step)


if __name__ == "__main__":
    qa.main()
