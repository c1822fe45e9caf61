# SPDX-License-Identifier: GPL-3.0-or-later

import numpy as np
import pmt
import qa_support as qa
from gnuradio import gpudsp, gr


def tones(freqs, count, rate):
    """A column for each frequency."""
    return np.exp(2j * np.pi * np.outer(np.arange(count) / rate, freqs))


def receive(x, block, **options):
    return qa.run(x.astype(np.complex64), block, dtype=np.complex64, **options)


class ReceiverBank(qa.Case):
    def test_the_passband_is_flat_and_the_stopband_80_db_down(self):
        places = np.concatenate([np.linspace(-0.5, 0.5, 21), [0.6, -0.6, 0.61, -0.63, 0.8, -3.3]])
        for samp_rate, rate, widest in (96e3, 8e3, 5e3), (100e3, 44.1e3, 9e3), (9e3, 9e3, 900):
            with self.subTest(samp_rate=samp_rate, rate=rate):
                widths = np.resize([widest, 0.7 * widest], len(places))
                tone, count = 0.1234567 * samp_rate, 30_001
                block = gpudsp.receiver_bank(samp_rate, rate, tone - places * widths, widths)
                y = receive(tones([tone], count, samp_rate)[:, 0], block).items
                want = tones(places * widths, int(count * rate // samp_rate), rate)
                edge = int(32 * rate / min(widths))
                error = y - want * (abs(places) < 0.6)
                self.assertLess(abs(error[edge:-edge]).max(), 1e-4)

    def test_the_widest_channel_reaches_across_the_edge_of_the_band(self):
        block = gpudsp.receiver_bank(40e3, 10e3, [20e3, -20e3, -17e3], 8e3)
        y = receive(tones([19e3], 8000, 40e3)[:, 0], block).items
        self.assert_near(y[200:-200], tones([-1e3, -1e3, -4e3], 2000, 10e3)[200:-200], 1e-4)

    def test_any_length_ends_as_if_zeros_followed(self):
        block = gpudsp.receiver_bank(30e3, 20e3, [0, 4321], 15e3)
        step = 3 * (128 - 2 * 20)
        for count in 0, 1, 2, 59, 61, step - 1, step, step + 1, 2 * step, 9 * step + 250:
            x = self.white("c", count)
            want = receive(np.pad(x, (0, 1000)), block).items[: count * 2 // 3]
            for call_size in None, 1:
                with self.subTest(count=count, call_size=call_size):
                    fresh = gpudsp.receiver_bank(30e3, 20e3, [0, 4321], 15e3)
                    self.assert_near(receive(x, fresh, call_size=call_size).items, want)

    def test_an_impulse_comes_out_with_no_delay_and_so_do_the_radios_tags(self):
        x = np.zeros(50_000)
        x[[0, 12_340, 49_990]] = 1
        tags = qa.radio_tags(12_340, 2.5, rx_rate=1e5, rx_freq=1e8)
        sink = receive(x, gpudsp.receiver_bank(1e5, 1e4, [3e4], 5e3), tags=tags)
        self.assertEqual(sorted(np.argsort(abs(sink.items))[-3:]), [0, 1234, 4999])
        want = {"rx_freq": 1e8, "rx_rate": 1e4, "rx_time": (qa.EPOCH + 2, 0.5)}
        self.assertEqual(sink.tags, [(1234, *item) for item in want.items()])

    def test_thousands_of_channels_each_get_their_own_bins(self):
        centers = (np.arange(2500) - 1250) * 100.0
        x = tones(centers[[7, 1250, 2499]] + 20, 400_000, 250e3) @ [1, 2, 3]
        y = receive(x, gpudsp.receiver_bank(250e3, 125, centers, 100)).items
        want = np.zeros((200, 2500), complex)
        want[:, [7, 1250, 2499]] = tones([20], 200, 125) * [1, 2, 3]
        self.assertLess(abs(y - want)[40:-40].max(), 3e-4)

    def test_a_message_retunes_one_channel_while_running(self):
        top, block = gr.top_block(), gpudsp.receiver_bank(1e5, 1e4, [1e4, -2e4], 2e3)
        x = tones([10_500, 33_000], 200, 1e5).sum(1).astype(np.complex64)
        top.connect(qa.source_of(x, repeat=True), qa.paced(8, 1e5), block)
        sink, sender = qa.Sink(top, block, dtype=np.complex64), qa.Sender(top, block, "freq")
        with qa.captured_log() as log:
            self.start(top)
            self.seconds_until(lambda: block.nitems_written(0) > 500)
            for bad in 3, {"index": 2, "freq": 0}, {"index": 0, "freq": 0, "bandwidth": "wide"}:
                sender.send(pmt.to_pmt(bad))
            sender.send(pmt.to_pmt({"index": 1, "freq": 3e4, "bandwidth": 7000}))
            self.seconds_until(lambda: block.center_freqs() == [1e4, 3e4])
            goal = block.nitems_written(0) + 3000
            self.seconds_until(lambda: block.nitems_written(0) > goal)
            top.stop()
            top.wait()
            self.assertEqual(log().count("ignored a message"), 3)
        y = sink.items
        want = tones([500, 3000], len(y), 1e4)
        self.assertEqual(block.bandwidths(), [2e3, 7e3])
        self.assert_near(y[200:, 0], want[200:, 0], 1e-4)
        self.assertLess(abs(y[200:500, 1]).max(), 1e-4)
        self.assert_near(y[-500:, 1], want[-500:, 1], 1e-4)

    def test_refusals(self):
        make = gpudsp.receiver_bank
        self.assert_refused(r"nearest is 25000 \(1/40\)", make, 1e6, 25000.01, [0], 1e4)
        self.assert_refused("channel_rate is 2000000", make, 1e6, 2e6, [0], 1e4)
        self.assert_refused("bandwidth is 20001", make, 1e6, 25e3, [0, 0], [1e4, 20001])
        self.assert_refused("bandwidth is 1, but must be wider", make, 56e6, 25e3, [0], 1)
        self.assert_refused("center_freq is 446000000", make, 1e6, 25e3, [446e6], 1e4)
        self.assert_refused("number of bandwidths is 2", make, 1e6, 25e3, [0] * 3, [1e4] * 2)
        self.assert_refused("center_freqs is 16385", make, 1e6, 25e3, [0] * 16385, 1e4)
        block = make(1e5, 25e3, [0, 0], [1e4, 2e4])
        self.assert_refused("bandwidth is 9000.*narrowest", block.set_channel, 1, 5, 9e3)
        self.assert_refused("index is 2", block.set_channel, 2, 5)
        block.set_channel(0, 7)
        self.assertEqual((block.center_freqs(), block.bandwidths()), ([7, 0], [1e4, 2e4]))


if __name__ == "__main__":
    qa.main()
