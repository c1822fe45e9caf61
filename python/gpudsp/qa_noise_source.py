# SPDX-License-Identifier: GPL-3.0-or-later
"""noise_source, and with it how a source of ours behaves in a flowgraph."""

import time

import numpy as np
import qa_support as qa
from gnuradio import analog, blocks, gpudsp, gr


def draw(source, count, call_size=10_000_000):
    top = gr.top_block()
    head = blocks.head(source.output_signature().sizeof_stream_item(0), count)
    top.connect(source, head)
    sink = qa.Sink(top, head)
    top.run(call_size)
    return sink.items


class Noise(qa.Case):
    def test_the_distributions_are_stocks(self):
        count = 200_000
        for letter in "fc":
            for kind in analog.GR_GAUSSIAN, analog.GR_UNIFORM:
                ours, theirs = (
                    np.sort(
                        draw(getattr(m, f"noise_source_{letter}")(kind, 2.5, 7), count).view("f")
                    )
                    for m in (gpudsp, analog)
                )
                # Kolmogorov and Smirnov's distance, at a level of one in a million.
                distance = abs(np.searchsorted(theirs, ours) - np.arange(len(ours))).max()
                self.assertLess(distance, 3.8 * np.sqrt(len(ours)))

    def test_it_is_white_and_seeds_are_unrelated(self):
        count = 1 << 18
        a, b = (np.fft.rfft(draw(gpudsp.noise_source_f("gaussian", 1, s), count)) for s in (0, 1))
        for product in a * a.conj(), a * b.conj():
            self.assertLess(abs(np.fft.irfft(product)[1:]).max(), 6 * np.sqrt(count))

    def test_the_stream_does_not_depend_on_the_calls(self):
        first, second = (draw(gpudsp.noise_source_f("gaussian", 1, -3), 9000, n) for n in (7, 9000))
        np.testing.assert_array_equal(first, second)

    def test_the_generator_gives_philoxs_published_words(self):
        words = np.uint32([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]).view(np.int32)
        self.assert_near(draw(gpudsp.noise_source_f("uniform", 1), 4), words / 2**31)

    def test_setters_are_heard_soon_behind_a_slow_reader_and_restarts_do_not_hang(self):
        source = gpudsp.noise_source_f(analog.GR_UNIFORM, 0)
        top, probe = gr.top_block(), blocks.probe_signal_f()
        top.connect(source, gpudsp.multiply_const_ff(1), blocks.throttle(4, 200e3), probe)
        self.start(top)
        for _ in range(5):
            time.sleep(0.05)
            top.lock()
            top.unlock()
        source.set_amplitude(100)
        source.set_type("gaussian")
        self.assertLess(self.seconds_until(lambda: abs(probe.level()) > 100), 5)
        self.assertEqual((source.type(), source.amplitude()), (analog.GR_GAUSSIAN, 100))

    def test_little_is_queued_before_a_join_with_a_slow_stream(self):
        top, source, add = gr.top_block(), gpudsp.noise_source_f("uniform", 1), blocks.add_ff()
        top.connect(blocks.null_source(4), blocks.throttle(4, 32e3), (add, 1))
        top.connect(source, add, blocks.null_sink(4))
        self.start(top)
        self.seconds_until(lambda: add.nitems_written(0) > 32e3)
        self.assertLess(source.nitems_written(0) - add.nitems_written(0), 32e3)

    def test_bad_arguments(self):
        self.assert_refused("GR_GAUSSIAN or", gpudsp.noise_source_c, analog.GR_IMPULSE, 1)
        self.assert_refused("ampl is inf", gpudsp.noise_source_f, "uniform", np.inf)


if __name__ == "__main__":
    qa.main()
