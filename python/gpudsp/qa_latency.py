# SPDX-License-Identifier: GPL-3.0-or-later
"""When a block waits for a batch, and when it must not. gpudsp_bench measures the delays."""

import itertools
import time

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

FOREVER = 3600


def passing(max_latency=0.01):
    block = gpudsp.fir_filter_fff(1, [1])
    block.set_max_latency(max_latency)
    return block


class Latency(qa.Case):
    def delay_of(self, first, last, top):
        """Seconds from a trickle entering to its leaving."""
        gate, sink = qa.Gate(), blocks.null_sink(4)
        top.connect(gate, first)
        top.connect(last, sink)
        self.addCleanup(lambda: gate)  # A Python block must outlive its flowgraph's threads.
        self.start(top)
        began, gate.allowed = time.monotonic(), 100
        self.seconds_until(lambda: sink.nitems_read(0) == 100)
        return time.monotonic() - began

    def test_a_block_waits_for_a_batch_until_its_deadline(self):
        block = passing(0.3)
        self.assertGreaterEqual(self.delay_of(block, block, gr.top_block()), 0.3)

    def test_a_chain_shares_the_deadline_of_its_first_block(self):
        top, chain = gr.top_block(), [passing(), *(passing(FOREVER) for _ in range(7))]
        top.connect(*chain[:4], blocks.copy(4), *chain[4:])
        self.assertLess(self.delay_of(chain[0], chain[-1], top), 10)

    def test_a_block_with_a_small_bypass_does_not_wait(self):
        top, fork, block, join = gr.top_block(), blocks.copy(4), passing(FOREVER), blocks.add_ff()
        top.connect(fork, blocks.copy(4), block, blocks.copy(4), join)
        top.connect(fork, (join, 1))
        self.assertLess(self.delay_of(fork, join, top), 10)

    def items_per_call(self, top, block):
        """Once the queues have grown to the stream's rate. Also returns that rate."""
        self.start(top)
        marks = []
        for items in 50_000_000, 150_000_000:
            self.seconds_until(lambda items=items: block.nitems_read(0) > items, 60)
            marks.append((block.nitems_read(0), block.stats()["calls"], time.monotonic()))
        top.stop()
        items, calls, seconds = np.subtract(marks[1], marks[0])
        return items / calls, items / seconds

    def test_a_fast_stream_is_taken_in_batches_whatever_joins_it(self):
        for joined in None, "an unrelated stream", "a sibling", "a sibling behind a stock fork":
            top, source, join = gr.top_block(), blocks.null_source(4), blocks.add_ff()
            block, other = passing(1), passing(1)
            first = [blocks.copy(4)] if joined == "a sibling behind a stock fork" else []
            top.connect(source, *first, block, join, blocks.null_sink(4))
            if joined:
                second = blocks.null_source(4) if joined == "an unrelated stream" else source
                top.connect(second, *(blocks.copy(4) for _ in first), other, (join, 1))
            with self.subTest(joined):
                minimum = 40_000 if block.device() == "cpu" else 1_000_000
                batch, rate = self.items_per_call(top, block)
                # Queues are sized in time, so a slow host has smaller batches.
                self.assertGreater(batch, min(minimum, 0.005 * rate))

    def test_a_lagging_bypass_does_not_make_each_call_wait(self):
        for lag, ours_in_bypass in itertools.product((14_000, 16_000, 30_000), (False, True)):
            top, fork, join = gr.top_block(), blocks.head(4, 5_000_000), blocks.add_ff()
            top.connect(
                blocks.null_source(4), fork, passing(FOREVER), blocks.skiphead(4, lag), join
            )
            top.connect(fork, *(passing(0) for _ in range(ours_in_bypass)), (join, 1))
            top.connect(join, sink := blocks.null_sink(4))
            self.start(top)
            self.seconds_until(lambda sink=sink, lag=lag: sink.nitems_read(0) == 5_000_000 - lag)

    def test_a_long_filter_gets_long_calls_behind_any_block(self):
        for before in blocks.copy(4), passing():
            top, block = gr.top_block(), gpudsp.fir_filter_fff(1, np.ones(100_000))
            block.set_max_latency(1)
            top.connect(blocks.null_source(4), before, block, blocks.null_sink(4))
            self.assertGreater(self.items_per_call(top, block)[0], 1_000_000)

    def test_a_starved_or_blocked_block_uses_no_processor(self):
        top, starved, blocked = gr.top_block(), passing(), passing()
        slow = blocks.throttle(4, 10)
        slow.set_max_noutput_items(1)
        top.connect(blocks.null_source(4), blocked, slow, blocks.keep_one_in_n(4, 1000), starved)
        top.connect(starved, blocks.null_sink(4))
        self.start(top)
        time.sleep(0.5)
        before = time.process_time()
        time.sleep(1)
        self.assertLess(time.process_time() - before, 0.05)


if __name__ == "__main__":
    qa.main()
