# SPDX-License-Identifier: GPL-3.0-or-later
"""freq_xlating_fir_filter and channel_bank_ccf."""

from fractions import Fraction

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

TYPES = "ccf", "ccc", "fcf", "fcc", "scf", "scc"
RATE = 56e6


def make(kind, *arguments, module=gpudsp):
    return getattr(module, f"freq_xlating_fir_filter_{kind}")(*arguments)


def translated(taps, x, decimation, hertz):
    turns = hertz / RATE * (np.arange(len(x)) + (len(taps) - 1) / 2)
    return qa.filtered(taps, x * np.exp(-2j * np.pi * turns), decimation)


def radio_tags():
    return qa.radio_tags(0, rx_freq=2.4e9, rx_rate=RATE)


class TranslatingFilter(qa.Case):
    def test_random_sizes_match_float64(self):
        for kind in TYPES * 5:
            length, decimation = self.size_up_to(20_000), self.size_up_to(300)
            hertz = self.rng.uniform(-RATE / 2, RATE / 2)
            with self.subTest(kind, taps=length, decimation=decimation):
                x = self.white(kind[0], 50 * decimation + self.size_up_to(100_000))
                taps = self.white(kind[2], length)
                block = make(kind, decimation, taps, hertz, RATE)
                got = qa.run(x, block, call_size=20 + self.size_up_to(50_000)).items
                self.assert_near(got, translated(taps, x, decimation, hertz))

    def test_samples_and_tags_match_stock(self):
        for kind in TYPES:
            with self.subTest(kind):
                x, taps = self.white(kind[0], 600), self.white(kind[2], 24)
                pair = [make(kind, 3, taps, 1e6, RATE, module=m) for m in (gpudsp, stock)]
                for block in pair:
                    block.set_center_freq(-7e6)
                ours, theirs = (qa.run(x, b, tags=[qa.make_tag(100, "a")]) for b in pair)
                self.assert_near(ours.items, theirs.items, 1e-4)  # Stock's phase is a float.
                self.assertEqual(ours.tags, theirs.tags)

    def test_the_phase_holds_past_2_to_the_32_samples(self):
        if qa.device().startswith("test"):
            self.skipTest("the test device would copy 20 GB")
        decimation, hertz, outputs = 50_000, 12_345_678.9, 200_000
        top, block = gr.top_block(), make("scf", decimation, [1], hertz, RATE)
        ones = blocks.add_const_ss(1)
        ones.set_min_output_buffer(1 << 20)
        source = blocks.null_source(2)
        source.set_min_output_buffer(1 << 20)
        top.connect(source, ones, block, head := blocks.head(8, outputs))
        sink = qa.Sink(top, head)
        top.run()
        last = (outputs - 1) * decimation
        turns = float(Fraction(hertz) / Fraction(RATE) * last % 1)
        self.assertGreater(last, 9.9e9)
        self.assertLess(abs(sink.items[-1] - np.exp(-2j * np.pi * turns)), 1e-5)

    def test_retunes_keep_the_phase_and_are_tagged(self):
        top, block = gr.top_block(), make("ccf", 4, [1], 1e6, RATE)
        top.connect(qa.source_of(np.ones(400_000, np.complex64)), blocks.throttle(8, 2e5), block)
        sink = qa.Sink(top, block)
        port = pmt.intern("freq")
        top.start()
        for hertz, message in (
            (2e6, pmt.to_pmt({"freq": 2e6})),
            (-3e6, pmt.cons(port, pmt.from_double(-3e6))),
            (5e5, pmt.from_long(500_000)),
        ):
            written = block.nitems_written(0)
            self.seconds_until(lambda before=written: block.nitems_written(0) > before)
            block._post(port, pmt.intern("nonsense"))
            block._post(port, pmt.from_double(np.nan))
            block._post(port, message)
            self.seconds_until(lambda wanted=hertz: block.center_freq() == wanted)
        top.wait()

        self.assertEqual([value for _, _, value in sink.tags], [2e6, -3e6, 5e5])
        steps = np.full(100_000, 1e6)
        for offset, _, hertz in sink.tags:
            steps[offset:] = hertz
        self.assert_near(sink.items, np.exp(-2j * np.pi * (np.cumsum(steps) - steps) * 4 / RATE))

    def test_a_message_is_handled_while_the_output_is_full(self):
        top, block, slow = gr.top_block(), make("ccf", 1, [1], 0, RATE), blocks.throttle(8, 2000)
        top.connect(blocks.null_source(8), block, slow, blocks.null_sink(8))
        self.start(top)
        self.seconds_until(lambda: slow.nitems_read(0) > 0 and block.nitems_written(0) > 10_000)
        read = slow.nitems_read(0)
        block._post(pmt.intern("freq"), pmt.from_double(5))
        self.seconds_until(lambda: block.center_freq() == 5)
        self.assertEqual(slow.nitems_read(0), read)

    def test_radio_tags_describe_the_output(self):
        sink = qa.run(self.white("c", 99), make("ccf", 8, [1], -2e6, RATE), tags=radio_tags())
        self.assertEqual(sink.tags, [(0, "rx_freq", 2.398e9), (0, "rx_rate", 7e6)])

    def test_an_offset_beyond_half_the_rate_is_a_warning(self):
        with qa.captured_log() as log:
            block = make("ccf", 1, [1, 1], 27e6, RATE)
            self.assertNotIn("half the sample rate", log())
            block.set_center_freq(100e6)
            self.assertIn("half the sample rate", log())
        x = self.white("c", 1000)
        self.assert_near(qa.run(x, block).items, translated([1, 1], x, 1, 100e6))

    def test_bad_arguments(self):
        self.assert_refused("center_freq is nan", make, "ccf", 1, [1], np.nan, RATE)
        self.assert_refused("sampling_freq is 0", make, "ccf", 1, [1], 0, 0)

    def test_gps_satellite_is_acquired(self):
        x = self.recording("gnss/cttc_l1_4ms.sigmf-data")
        code = np.tile(self.recording("gnss/gps_ca_prn25.f32", np.float32), 4)
        y = qa.run(np.tile(x, 2), make("ccf", 1, code[::-1], 9000, 4e6)).items[15_999:19_999]
        self.assertEqual(abs(y).argmax(), 686)
        self.assertAlmostEqual(abs(y[686]), 717255.82, delta=2)


class ChannelBank(qa.Case):
    def test_random_banks_match_float64(self):
        for trial in range(14):
            channels, vector = self.size_up_to(12), trial % 2 == 1
            length, decimation = self.size_up_to(9000), self.size_up_to(300)
            with self.subTest(channels=channels, taps=length, decimation=decimation):
                x = self.white("c", 50 * decimation + self.size_up_to(60_000))
                taps, centres = self.white("f", length), self.rng.uniform(-28e6, 28e6, channels)
                bank = gpudsp.channel_bank_ccf(decimation, taps, centres, RATE, vector)
                sinks = qa.run_ports(x, bank, ports=1 if vector else channels, dtype=np.complex64)
                got = np.column_stack([sink.items for sink in sinks])
                for y, hertz in zip(got.T, centres):
                    self.assert_near(y, translated(taps, x, decimation, hertz))

    def test_the_most_channels_come_from_one_upload(self):
        x, taps = self.white("c", 24_000), self.white("f", 40)
        centres = np.linspace(-27e6, 27e6, 1024)
        bank = gpudsp.channel_bank_ccf(20, taps, centres, RATE, vector_output=True)
        got = qa.run(x, bank, dtype=np.complex64).items
        for channel in 0, 127, 128, 1023:
            self.assert_near(got[:, channel], translated(taps, x, 20, centres[channel]))
        self.assertLess(bank.stats()["bytes_uploaded"], 1.5 * x.nbytes)

    def test_each_port_has_its_own_tags(self):
        x, taps = self.white("c", 3000), self.white("f", 50)
        bank = gpudsp.channel_bank_ccf(10, taps, [1e6, 2e6], RATE)
        bank.set_center_freq(1, -5e6)
        first, second = qa.run_ports(x, bank, ports=2, tags=radio_tags())
        self.assertEqual(first.tags, [(0, "rx_freq", 2.401e9), (0, "rx_rate", 5.6e6)])
        self.assertEqual(second.tags[:2], [(0, "freq", -5e6), (0, "rx_freq", 2.395e9)])
        self.assert_near(second.items, translated(taps, x, 10, -5e6))

    def test_a_flood_of_messages_to_a_large_bank_shares_a_few_retunes(self):
        top, bank = (
            gr.top_block(),
            gpudsp.channel_bank_ccf(280, np.ones(8192), [1] * 64, RATE, True),
        )
        top.connect(blocks.null_source(8), blocks.throttle(8, 1e5), bank)
        sink = qa.Sink(top, bank, dtype=np.complex64)
        self.start(top)
        self.seconds_until(lambda: bank.nitems_written(0) > 0)
        for hertz in range(640):
            bank._post(pmt.intern("freq"), pmt.to_pmt({"freq": hertz, "index": hertz % 64}))
        self.seconds_until(lambda: bank.center_freqs() == list(range(576, 640)))
        written = bank.nitems_written(0)
        self.seconds_until(lambda: bank.nitems_written(0) > written + 100)
        top.stop()
        top.wait()
        tags = sorted(sink.block.tags(), key=lambda tag: tag.offset)
        self.assertEqual(pmt.to_python(tags[-1].value).tolist(), list(range(576, 640)))
        self.assertLess(len(tags), 64)

    def test_a_message_retunes_one_channel(self):
        top, bank = gr.top_block(), gpudsp.channel_bank_ccf(10, [1], [1e6, 2e6], RATE, True)
        top.connect(blocks.null_source(8), blocks.throttle(8, 1e6), bank, blocks.null_sink(16))
        self.start(top)
        for message in {"freq": 9e6}, {"freq": 9e6, "index": 2}, {"freq": 3e6, "index": 1}:
            bank._post(pmt.intern("freq"), pmt.to_pmt(message))
        self.seconds_until(lambda: bank.center_freq(1) == 3e6)
        self.assertEqual(bank.center_freqs(), [1e6, 3e6])

    def test_bad_arguments(self):
        make_bank = gpudsp.channel_bank_ccf
        self.assert_refused("center_freqs is 0", make_bank, 1, [1], [], RATE)
        self.assert_refused("center_freqs is 1025, .* 1024", make_bank, 1, [1], [0] * 1025, RATE)
        self.assert_refused(r"center_freqs\[1\] is inf", make_bank, 1, [1], [0, np.inf], RATE)
        bank = make_bank(1, [1], [0, 1], RATE)
        self.assert_refused("index is 2", bank.set_center_freq, 2, 0)
        self.assert_refused("center_freqs is 3, but must stay 2", bank.set_center_freqs, [0] * 3)


if __name__ == "__main__":
    qa.main()
