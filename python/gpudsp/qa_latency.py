# SPDX-License-Identifier: GPL-3.0-or-later
"""How long things take to get through. Each bound lies far from the fault that it guards."""

import time

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr


def passing(rate=0):
    block = gpudsp.fir_filter_fff(1, [1])
    block.set_expected_rate(rate)
    return block


class Gate(gr.sync_block):
    """A source that gives as many ones as it is told to."""

    def __init__(self):
        super().__init__("gate", None, [np.float32])
        self.allowed = 0

    def work(self, _, outputs):
        self.set_blkd_input_timer_value(1)
        count = min(self.allowed - self.nitems_written(0), len(outputs[0]))
        outputs[0][:count] = 1
        return count


class Backlog(gr.sync_block):
    """A slow sink that notes the most items that it ever finds waiting."""

    def __init__(self):
        super().__init__("backlog", [np.float32], None)
        self.maximum = 0

    def work(self, inputs, _):
        self.maximum = max(self.maximum, len(inputs[0]))
        time.sleep(0.001)
        return min(len(inputs[0]), 8000)


class Latency(qa.Case):
    def delay_of(self, first, last, top):
        """Seconds from a trickle entering to its leaving."""
        gate, sink = Gate(), blocks.null_sink(4)
        top.connect(gate, first)
        top.connect(last, sink)
        self.addCleanup(lambda: gate)  # A Python block must outlive its flowgraph's threads.
        self.start(top)
        delays = []
        for _ in range(3):
            gate.allowed += 100
            delays.append(self.seconds_until(lambda: sink.nitems_read(0) == gate.allowed))
        return np.median(delays)

    def test_a_block_waits_for_a_batch_as_long_as_it_may(self):
        for latency in 0.01, 0.2:
            block = passing()
            block.set_max_latency(latency)
            delay = self.delay_of(block, block, gr.top_block())
            self.assertGreater(delay, 0.7 * latency)
            self.assertLess(delay, latency + 0.04)

    def test_a_paced_stream_lags_by_no_more_than_the_latency(self):
        # The test device copies with the CPU, so at a radio's rate its work would be the lag.
        for rate in [48e3] if qa.device().startswith("test") else [48e3, 56e6]:
            top, block, sink = gr.top_block(), passing(rate), blocks.null_sink(4)
            radio = blocks.throttle(4, rate)
            radio.set_max_noutput_items(int(rate / 1000))
            block.set_max_latency(0.02)
            top.connect(blocks.null_source(4), radio, block, sink)
            self.start(top)
            lags = []
            for _ in range(200):
                time.sleep(0.003)
                lags.append((radio.nitems_written(0) - sink.nitems_read(0)) / rate)
            top.stop()
            self.assertGreater(sink.nitems_read(0), rate / 10)
            self.assertLess(np.median(lags), 0.02)

    def test_a_chain_of_eight_waits_once(self):
        top, chain = gr.top_block(), [passing() for _ in range(8)]
        for block in chain:
            block.set_max_latency(0.1)
        top.connect(*chain[:4], blocks.copy(4), *chain[4:])
        self.assertLess(self.delay_of(chain[0], chain[-1], top), 0.17)

    def test_a_block_with_a_bypass_does_not_wait(self):
        top, fork, block, join = gr.top_block(), blocks.copy(4), passing(), blocks.add_ff()
        block.set_max_latency(1)
        top.connect(fork, blocks.copy(4), block, blocks.copy(4), join)
        top.connect(fork, (join, 1))
        self.assertLess(self.delay_of(fork, join, top), 0.1)

    def test_a_fast_stream_is_taken_in_batches(self):
        top, block = gr.top_block(), passing()
        block.set_max_latency(1)
        top.connect(blocks.null_source(4), blocks.head(4, 100_000_000), block, blocks.null_sink(4))
        top.run()
        minimum = 40_000 if block.device() == "cpu" else 1_000_000
        self.assertGreater(100_000_000 / block.stats()["calls"], minimum)

    def test_behind_an_audio_rate_sink_changes_and_stop_are_prompt(self):
        top, chain, probe = gr.top_block(), [passing() for _ in range(2)], blocks.probe_signal_f()
        audio = blocks.throttle(4, 48e3)
        audio.set_max_noutput_items(480)  # As a sound card takes its samples.
        top.connect(qa.source_of(np.ones(512, np.float32), repeat=True), *chain, audio, probe)
        self.start(top)
        time.sleep(0.6)
        chain[0].set_taps([2])
        self.assertLess(self.seconds_until(lambda: probe.level() == 2), 0.5)
        began = time.monotonic()
        top.stop()
        top.wait()
        self.assertLess(time.monotonic() - began, 0.2)

    def test_the_windows_of_a_chain_do_not_add_up_to_a_batch(self):
        top, chain, audio = gr.top_block(), [passing() for _ in range(8)], blocks.throttle(4, 48e3)
        audio.set_max_noutput_items(480)
        top.connect(blocks.null_source(4), *chain, audio, blocks.null_sink(4))
        self.start(top)
        time.sleep(0.3)
        # A throttle begins with a gulp for the time that start() took, which must pass first.
        self.seconds_until(lambda: chain[0].nitems_written(0) - audio.nitems_read(0) < 48_000, 5)

    def test_with_the_rate_known_head_ends_the_run_as_with_stock(self):
        seconds = []
        for block in blocks.copy(4), passing(48e3):
            top = gr.top_block()
            top.connect(blocks.null_source(4), blocks.throttle(4, 48e3), block)
            top.connect(block, blocks.head(4, 4800), blocks.null_sink(4))
            began = time.monotonic()
            top.run()
            seconds.append(time.monotonic() - began)
        self.assertLess(seconds[1], seconds[0] + 0.5)

    def test_without_the_rate_a_slow_stream_gets_one_warning(self):
        top, careless, careful = gr.top_block(), passing(), passing(48e3)
        for block in careless, careful:
            top.connect(blocks.null_source(4), blocks.throttle(4, 48e3), block, blocks.null_sink(4))
        with qa.captured_log() as log:
            self.start(top)
            time.sleep(3)
            self.assertEqual(log().count("set_expected_rate"), 1)
            self.assertIn(careless.alias() + " has an input buffer", log())

    def test_dense_tags_do_not_pile_up_downstream(self):
        top, reader = gr.top_block(), Backlog()
        tagger = blocks.stream_to_tagged_stream(4, 1, 100, "mark")
        top.connect(blocks.null_source(4), blocks.head(4, 3_000_000), tagger, passing(), reader)
        top.run()
        self.assertLessEqual(reader.maximum, 16_384)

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
