# SPDX-License-Identifier: GPL-3.0-or-later
import itertools

import numpy as np
import qa_cfar_model as model
import qa_support as qa
from gnuradio import blocks, gpudsp, gr


class Cfar1d(qa.Case):
    def test_random_windows_and_cuts_match_the_definition(self):
        for method in ("ca", "go", "so", "os") * 5:
            train, guard = self.size_up_to(200), self.size_up_to(30) - 1
            call_size, delay = 5 + self.size_up_to(20_000), train + guard
            with self.subTest(method, train=train, guard=guard, call_size=call_size):
                x = self.powers(2 * delay + 50 + self.size_up_to(20_000))
                want = 2 * model.noise(x[None], (0, train), (0, guard), method=method)[0, :-delay]
                block = gpudsp.cfar_1d(train, guard, method, factor=2)
                verdict, threshold = qa.run_ports(x, block, ports=2, call_size=call_size)
                np.testing.assert_allclose(threshold.items, np.pad(want, (delay, 0)), rtol=5e-6)
                self.assertFalse(verdict.items[:delay].any())
                model.assert_verdicts(verdict.items[delay:], x[:-delay], want)

    def test_a_long_stream_is_judged_as_one_row_is(self):
        x = self.powers(5_000_000)
        for method in "go", "os":
            row = gpudsp.kernel.cfar_2d(1, len(x), (0, 10), (0, 2), method=method, pfa=1e-3)
            got = qa.run(x, gpudsp.cfar_1d(10, 2, method, pfa=1e-3)).items
            model.assert_verdicts(got[12:], x[:-12], row.threshold(x[None])[0, :-12])

    def test_a_stream_shorter_than_the_window_is_zeros(self):
        got = qa.run(self.powers(10), gpudsp.cfar_1d(16, 2)).items
        self.assertEqual(got.tolist(), [0] * 10)

    def test_messages_cover_the_stream_to_its_last_cell(self):
        for length, method in itertools.product((1, 5, 24, 25, 26, 400), ("ca", "go", "os")):
            with self.subTest(method, length=length):
                x = self.powers(length)
                x[-1] = 1e4
                row = gpudsp.kernel.cfar_2d(1, length, (0, 10), (0, 2), "cross", method, pfa=0.3)
                want = np.flatnonzero(row.detect(x[None]))
                block = gpudsp.cfar_1d(10, 2, method, pfa=0.3)
                got = qa.messages(x, block, tags=qa.radio_tags(0, 0, rx_rate=100))
                self.assertEqual([at for m in got for at in m["offset"]], want.tolist())
                times = [qa.seconds_of(m["rx_time"]) + t for m in got for t in m["time_offset"]]
                np.testing.assert_allclose(times, want / 100, atol=1e-9)

    def test_tags_move_with_their_cells(self):
        x = np.ones(1000, np.float32)
        x[400] = 100
        sink = qa.run(x, gpudsp.cfar_1d(8, 3), tags=[qa.make_tag(400, "echo")])
        self.assertEqual(np.flatnonzero(sink.items).tolist(), [411])
        self.assertEqual(sink.tags, [(411, "echo", True)])

    def test_the_threshold_follows_its_setters_while_running(self):
        top, block, probe = gr.top_block(), gpudsp.cfar_1d(4, 1, factor=3), blocks.probe_signal_f()
        ones = qa.source_of(np.ones(100, np.float32), repeat=True)
        top.connect(ones, blocks.throttle(4, 1e6), block, blocks.null_sink(4))
        top.connect((block, 1), probe)
        self.start(top)
        self.seconds_until(lambda: probe.level() == 3)
        block.set_pfa(1e-8)
        self.assertAlmostEqual(block.factor(), 72, places=9)
        self.seconds_until(lambda: probe.level() == 72)
        self.assert_refused("pfa is 0", block.set_pfa, 0)
        block.set_factor(5)
        self.seconds_until(lambda: probe.level() == 5)
        block.set_factor(0)
        self.assertAlmostEqual(block.factor(), 72, places=9)

    def test_bad_arguments(self):
        self.assert_refused("train is 0", gpudsp.cfar_1d, 0, 1)
        self.assert_refused("guard is 2000000000", gpudsp.cfar_1d, 1, 2_000_000_000)
        self.assert_refused("method is 'CA'", gpudsp.cfar_1d, 1, 1, "CA")
        self.assert_refused("pfa is 1", gpudsp.cfar_1d, 1, 1, pfa=1)

    def test_sentinel1_echo(self):
        taps = self.recording("sentinel1/matched_taps.cf32")
        chain = gpudsp.fir_filter_ccc(1, taps), blocks.complex_to_mag_squared()
        x = self.recording("sentinel1/echo.sigmf-data")
        verdicts = qa.run(x, *chain, gpudsp.cfar_1d(16, 2, pfa=1e-2)).items[18:]
        hits = 2965 + np.flatnonzero(verdicts[2965:])
        self.assertEqual((len(hits), hits.sum()), (212, 2500577))
        self.assertEqual([*hits[:4], hits[-1]], [3007, 3097, 3098, 3133, 21509])


if __name__ == "__main__":
    qa.main()
