# SPDX-License-Identifier: GPL-3.0-or-later

import numpy as np
import qa_support as qa
from gnuradio import gpudsp, gr
from gnuradio.filter import pfb


def channels_of(x, taps, count, step, wanted):
    """Mixes, filters and decimates each wanted channel, and gives it a column."""
    clock = np.arange(len(x)) + step + 1
    mixed = (x * np.exp(-2j * np.pi * (k * clock % count) / count) for k in wanted)
    return np.stack([qa.upfirdn(taps, one)[step - 1 : len(x) : step] for one in mixed], 1)


def vectors(x, block, **options):
    return qa.run(x, block, dtype=np.complex64, **options).items


class Channelizer(qa.Case):
    def test_vectors_follow_the_definition_however_the_stream_is_cut(self):
        shapes = (16, 16, 256), (7, 7, 3), (6, 2, 125), (9, 6, 80), (12, 1, 30), (600, 300, 5000)
        for count, step, length in *shapes, (1, 1, 5):
            x, taps = self.white("c", 80 * count + 5), self.white("f", length)
            wanted = [0, 1 % count, count // 2, count - 1]
            want = channels_of(x, taps, count, step, wanted)
            for call_size in None, 3:
                with self.subTest(count=count, step=step, call_size=call_size):
                    block = gpudsp.channelizer_ccf(count, taps, count / step, vector_output=True)
                    y = vectors(x, block, call_size=call_size).reshape(-1, count)
                    self.assert_near(y[:, wanted], want)

    def test_the_most_channels(self):
        x, taps = self.white("c", 3 << 16), self.white("f", 100_000)
        y = vectors(x, gpudsp.channelizer_ccf(65536, taps, vector_output=True))
        self.assert_near(y[:, [54321]], channels_of(x, taps, 65536, 65536, [54321]))

    def test_ports_and_vectors_follow_the_channel_map(self):
        x, taps = self.white("c", 12_000), self.white("f", 700)
        plain = vectors(x, gpudsp.channelizer_ccf(300, taps, vector_output=True))
        order = [*self.rng.integers(300, size=280), *range(280, 300)]
        one, many = (gpudsp.channelizer_ccf(300, taps, vector_output=v) for v in (True, False))
        for block in one, many:
            block.set_channel_map(order[:280])
            self.assertEqual(block.channel_map(), order)
        self.assert_near(vectors(x, one), plain[:, order])
        ports = np.stack([sink.items for sink in qa.run_ports(x, many, ports=300)], 1)
        self.assert_near(ports, plain[:, order])

    def test_it_gives_the_stock_blocks_taps_and_samples(self):
        x = self.white("c", 6000)
        for count, oversample_rate, atten in (2, 1, 100), (5, 2.5, 100), (12, 2, 100), (8, 1, 60):
            with self.subTest(count=count):
                ours, stock = (
                    module.channelizer_ccf(count, None, oversample_rate, atten)
                    for module in (gpudsp, pfb)
                )
                self.assert_near(np.array(ours.taps()), np.array(stock.taps()))
                got, want = (
                    qa.run_ports(x, block, ports=count)[1].items for block in (ours, stock)
                )
                self.assertEqual(len(got), len(x) * oversample_rate // count)
                self.assert_near(got[: len(want)], want)

    def test_the_default_taps_where_the_stock_design_fails(self):
        for count, atten in (
            (2, 28),
            (8, 78),
            (11, 80),
            (28, 100),
            (80, 100),
            (101, 20),
            (128, 60),
            (1000, 100),
            (101, 140),
        ):
            with self.subTest(count=count, atten=atten):
                block = gpudsp.channelizer_ccf(count, atten=atten, vector_output=True)
                gain = abs(np.fft.rfft(np.array(block.taps()).T.ravel(), 500 * count))
                self.assertLess(abs(gain[:201] - 1).max(), 0.005)
                self.assertLess(20 * np.log10(gain[300:].max()), -atten)

    def test_new_taps_take_over_with_the_stream_in_place(self):
        top, block = gr.top_block(), gpudsp.channelizer_ccf(4, [1] * 24, 2, vector_output=True)
        x, taps = self.white("c", 400), self.white("f", 9)
        top.connect(qa.source_of(x, repeat=True), qa.paced(8, 1e5), block)
        sink = qa.Sink(top, block, dtype=np.complex64)
        self.start(top)
        self.seconds_until(lambda: block.nitems_written(0) > 100)
        block.set_taps(taps)
        calls = block.stats()["calls"]
        self.seconds_until(lambda: block.stats()["calls"] > calls + 4)
        top.stop()
        top.wait()
        y = sink.items
        old, new = (
            channels_of(np.resize(x, 2 * len(y)), h, 4, 2, range(4)) for h in ([1] * 24, taps)
        )
        change = np.argmax(abs(y - old).max(1) > 1e-3)
        self.assertGreater(change, 100)
        self.assert_near(y[change:], new[change:])

    def test_refusals(self):
        make = gpudsp.channelizer_ccf
        self.assert_refused("numchans is 1025.*vector_output", make, 1025)
        self.assert_refused("numchans is 65537", make, 65537, vector_output=True)
        for rate in 0.5, 3, 16:
            self.assert_refused("oversample_rate is .* 8 / i", make, 8, [1], rate)
        self.assert_refused("atten is 200", make, 8, atten=200)
        block = make(4, [1, 2])
        self.assert_refused("channel in the map is 4", block.set_channel_map, [1, 4])
        self.assert_refused("channel map is 5", block.set_channel_map, [0] * 5)
        self.assert_refused("number of taps is 0", block.set_taps, [])
        self.assertEqual((block.channel_map(), block.taps()), ([0, 1, 2, 3], [[1], [2], [0], [0]]))


if __name__ == "__main__":
    qa.main()
