# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_receive, its channel lists, and band_receiver."""

import importlib.util
import json
import os

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio.gpudsp.commands.band_simulation import STATIONS
from gnuradio.gpudsp.commands.channel_list import Channel, channels_or_path, read_chirp
from gnuradio.gpudsp.commands.command import Failure
from qa_demodulators import read_wav, station

CHIRP = """Location,Name,Frequency,Duplex,Offset,Mode,Comment
0,"Tower, east",100.210000,,0.000000,AM,
1,PMR 1,99.806250,,0.000000,NFM,"a ""quoted"" word"
2,Radio,100.000000,,0.000000,WFM,
3,Digital,100.300000,,0.000000,DMR,
4,Far,145.500000,,0.000000,FM,
5,PMR 1 again,99.806250,,0.000000,FM,
"""


def tone_in(path):
    rate, samples = read_wav(path)
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), rate)).argmax()


class Lists(qa.CommandCase):
    def read_list(self, text, encoding="utf-8"):
        (path := self.folder / "list.csv").write_bytes(text.encode(encoding))
        return read_chirp(path)

    def test_a_range_includes_both_ends(self):
        airband = channels_or_path("118M:118.025M:8.333333k")
        self.assertEqual(
            [round(c.freq / 100) for c in airband], [1180000, 1180083, 1180167, 1180250]
        )
        self.assertEqual(channels_or_path("1M, 2.5k"), [Channel(1e6), Channel(2500)])

    def test_a_list_reads_the_same_as_a_spreadsheet_saves_it(self):
        clean = self.read_list(CHIRP)
        self.assertEqual(
            clean[:2], [(100.21e6, "am", "Tower, east", np.inf), (99806250, "nfm", "PMR 1", np.inf)]
        )
        german = CHIRP.replace(", e", "@").replace(",", ";").replace(".", ",").replace("@", ", e")
        for text in german, "\ufeff" + CHIRP.replace("\n", "\r\n"), f"My list\n\n{CHIRP},,,\n":
            self.assertEqual(self.read_list(text), clean)

    def test_a_broken_list_is_refused_with_its_cause(self):
        for text, encoding, cause in (
            (CHIRP.replace("Frequency", "MHz"), "utf-8", "no Frequency column"),
            (CHIRP, "utf-16", "not UTF-8"),
            (CHIRP.replace("145.5", "14x.5"), "utf-8", 'line 6: the Frequency in MHz "14x.5'),
            (CHIRP.replace("145.5", "145,5"), "utf-8", "line 6: it has 8 cells"),
            (CHIRP.replace('word"', "word"), "utf-8", "line 7: unexpected end"),
        ):
            with self.subTest(cause), self.assertRaisesRegex(Failure, cause):
                self.read_list(text, encoding)


class Receive(qa.CommandCase):
    def receive(self, words, status=0):
        done = self.call(qa.program("gpudsp_receive"), *words.split(), status=status)
        return [line.split() for line in done.stdout.splitlines()[1:]], done.stderr

    def band(self, rate):
        t = np.arange(int(rate * 0.5)) / rate
        x = self.white("c", len(t)) * 0.01
        for offset, *sent in (
            (210e3, "am", 500, 0.5),
            (-193_750, "nfm", 700, 2e3),
            (0, "wfm", 900, 4e4),
        ):
            x += 0.2 * station(*sent[:2], t, sent[2]) * np.exp(2j * np.pi * offset * t)
        return x

    def test_the_simulation_gives_a_line_a_file_and_an_annotation_for_each_station(self):
        rows, said = self.receive("--simulate --out calls --log log.sigmf-meta")
        self.assertIn("6 transmissions in 5 channels, 0 gaps", said)
        rows.sort(key=lambda row: (float(row[2]), float(row[0])))
        self.assertEqual(
            [tone_in(self.folder / "calls" / row[4]) for row in rows], [s[4] for s in STATIONS]
        )
        want = [
            (4 * start, 4 * (end - start), 446 + offset) for offset, _, start, end, *_ in STATIONS
        ]
        shown = np.array([row[:3] for row in rows], float) / [1, 1e3, 1]
        self.assertTrue((np.abs(shown - want) < [0.04, 0.08, 1e-6]).all(), shown)
        notes = json.loads((self.folder / "log.sigmf-meta").read_text())["annotations"]
        starts = sorted(note["core:sample_start"] for note in notes)
        np.testing.assert_allclose(starts, np.sort(shown[:, 0]) * 1e6, atol=1e3)

    def test_the_live_window_runs_until_it_is_ended(self):
        if not importlib.util.find_spec("pyqtgraph"):
            self.skipTest("pyqtgraph is absent")
        offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        words = "--simulate", "--out", "calls", "--gui"
        process = self.spawn("gpudsp_receive", *words, env=offscreen, text=True)
        process.stdout.readline()  # The header.
        name = process.stdout.readline().split()[4]
        process.terminate()
        self.assertRegex(process.communicate(timeout=20)[1], r"in 5 channels, 0 gaps")
        self.assertEqual(process.returncode, 0)
        self.assertIn(tone_in(self.folder / "calls" / name), [s[4] for s in STATIONS])

    def test_a_list_of_mixed_modes(self):
        self.band(500e3).tofile(self.folder / "band.cf32")
        (self.folder / "list.csv").write_text(CHIRP)
        rows, said = self.receive("band.cf32 --rate 500k --freq 100M --channels list.csv --out o")
        heard = {row[4].split("MHz_")[1]: tone_in(self.folder / "o" / row[4]) for row in rows}
        self.assertEqual(heard, {"Tower__east.wav": 500, "PMR_1.wav": 700, "Radio.wav": 900})
        for cause in "1 channel of other modes: DMR", "1 channel outside", "listed twice":
            self.assertEqual(said.count(cause), 1, said)

    def test_mistakes_are_named_and_leave_no_folder(self):
        self.band(1e3).tofile(self.folder / "band.cf32")
        for words, status, cause in (
            (
                "band.cf32 --rate 1M --channels 446M --out o",
                1,
                "whole width lies within the band, -0.5 to 0.5",
            ),
            ("--simulate --channels 2M:1M:5k --out o", 2, "must be LO:HI:STEP"),
            ("--simulate", 2, "give --out"),
            ("band.cf32 --rate 1M --out o", 2, "give --channels"),
            ("--simulate --out o --audio-rate 1G", 2, "from 0 to samp_rate"),
        ):
            self.assertIn(cause, self.receive(words, status)[1])
        self.assertEqual(self.names(), ["band.cf32"])

    def test_the_block_takes_a_rate_that_is_no_simple_multiple_of_the_audios(self):
        top, rate = gr.top_block(), 499_999.87
        receiver = gpudsp.band_receiver(
            rate, 1e6, [1.21e6, 1.1e6], self.folder, "am", audio_rate=8e3
        )
        store = blocks.message_debug()
        top.connect(qa.source_of(self.band(rate)), receiver)
        top.msg_connect(receiver, "active", store, "store")
        top.run()
        on = pmt.to_python(store.get_message(0))
        self.assertEqual((on["is_on"], on["freq_lower"], on["freq_upper"]), (True, 1206e3, 1214e3))
        (name,) = (name for name in self.names() if "1.210000MHz" in name)
        self.assertEqual(
            (read_wav(self.folder / name)[0], tone_in(self.folder / name)), (8000, 500)
        )
        self.assertEqual((receiver.error(), receiver.dropped()), ("", 0))
        make = gpudsp.band_receiver
        self.assert_refused("length of mode is 2", make, rate, 0, [0], self.folder, ["am"] * 2)

    def heard(self, x, freqs, mode, tags=(), gain=1):
        """The MHz, start, end and tone of each file, from 100 kS/s around 1 MHz."""
        top, store = gr.top_block(), blocks.message_debug()
        receiver = gpudsp.band_receiver(1e5, 1e6, freqs, self.folder, mode)
        noisy = (gain * (x + self.white("c", len(x)))).astype(np.complex64)
        top.connect(qa.source_of(noisy, tags), receiver)
        top.msg_connect(receiver, "recorded", store, "store")
        top.run()
        self.assertEqual(receiver.error(), "")
        calls = (pmt.to_python(store.get_message(i)) for i in range(store.num_messages()))
        return sorted(
            (
                call["frequency"] / 1e6,
                round(call["sample_start"] / 1e5, 1),
                round((call["sample_start"] + call["sample_count"]) / 1e5, 1),
                tone_in(self.folder / call["file"]),
            )
            for call in calls
        )

    def test_a_dc_spike_opens_no_channel_and_hides_no_station(self):
        t = np.arange(100_037) / 1e5
        is_on = (t > 0.3) & (t < 0.7)
        for mode, depth in ("nfm", 2000), *qa.slow(("am", 0.7)):
            with self.subTest(mode):
                for spike in 5j, *qa.slow(1, 2, 1e3):
                    self.assertEqual(self.heard(0 * t + spike, [1e6, 1.002e6, 0.996e6], mode), [])
                self.assertEqual(self.heard(0 * t + 5, [1e6], mode, gain=1 + 9 * is_on), [])
                x = 2 + 30 * is_on * station(mode, 600, t, depth)
                self.assertEqual(self.heard(x, [1e6], mode), [(1, 0.3, 0.7, 600)])
                x = 5 * station(mode, 600, t, depth)
                self.assertEqual(self.heard(x, [1e6], mode), [(1, 0, 1, 600)])
                self.assertEqual(
                    [c[:3] for c in self.heard(9 * is_on, [1e6], mode)], [(1, 0.3, 0.7)]
                )

    def test_a_band_narrower_than_the_modes_usual_width(self):
        x = 30 * station("wfm", 600, np.arange(50_000) / 1e5, 2e4)
        self.assertEqual(self.heard(x, [1e6], "wfm"), [(1, 0, 0.5, 600)])

    def test_tags_that_a_stock_decimator_left_stale_are_no_retune(self):
        x = 30 * station("nfm", 600, np.arange(50_000) / 1e5, 2e3)
        tags = qa.radio_tags(0, rx_rate=1e6, rx_freq=1.3e6)
        self.assertEqual(self.heard(x, [1e6], "nfm", tags), [(1, 0, 0.5, 600)])

    def test_the_channels_stay_put_when_the_radio_is_retuned(self):
        t = np.arange(100_000) / 1e5
        shift = np.where(t < 0.5, 0, 25e3)
        tags = qa.radio_tags(0, rx_freq=1e6) + qa.radio_tags(50_000, rx_freq=1.025e6)
        freqs = [0.96e6, 0.985e6, 1e6, 1.01e6, 1.025e6, 1.035e6]
        for mode, depth in ("nfm", 1000), ("am", 0.7):
            x = 5 + 9 * station(mode, 600, t, depth) * np.exp(2j * np.pi * (35e3 - shift) * t)
            x += 9 * (t < 0.5) * station(mode, 400, t, depth) * np.exp(2j * np.pi * -40e3 * t)
            want = [(0.96, 0, 0.5, 400), (1.035, 0, 1, 600)]
            np.testing.assert_allclose(self.heard(x, freqs, mode, tags), want, 0.01)


if __name__ == "__main__":
    qa.main()
