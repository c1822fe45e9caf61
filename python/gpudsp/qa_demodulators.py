# SPDX-License-Identifier: GPL-3.0-or-later
"""demodulator_bank, and channel_recorder behind it."""

import resource
import signal
import sys
import textwrap
import wave

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio.gpudsp.commands._inbox import MessageQueue

RATE, AUDIO = 16_000, 8000


def station(mode, tone, t, depth):
    """`depth` is AM's, or FM's deviation in Hz. The audio is a cosine."""
    phase = 2 * np.pi * tone * t
    return 1 + depth * np.cos(phase) if mode == "am" else np.exp(1j * depth / tone * np.sin(phase))


def read_wav(path):
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        assert (file.getnchannels(), len(samples)) == (1, file.getnframes())
        return file.getframerate(), samples


class Case(qa.CommandCase):
    def keyed(self, seconds, spans, mode="nfm", snr_db=20):
        t = np.arange(round(seconds * RATE)) / RATE
        is_on = sum((start <= t) & (t < end) for start, end in spans)
        carrier = is_on * 10 ** (snr_db / 20) * station(mode, 800, t, 0.5 if mode == "am" else 2000)
        return (carrier + self.white("c", len(t)) / np.sqrt(2)).astype(np.complex64)

    def demodulate(self, x, mode="nfm", **options):
        """Returns the sink and the messages."""
        top, store = gr.top_block(), blocks.message_debug()
        block = gpudsp.demodulator_bank(x.size // len(x), RATE, AUDIO, mode)
        top.connect(qa.source_of(x, options.get("tags", ())), block)
        sink = qa.Sink(top, block, dtype=np.float32)
        top.msg_connect(block, "activity", store, "store")
        qa.cap_calls([block], options.get("call_size"))
        top.run()
        self.assertEqual(block.error(), "")
        return sink, [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]


class Audio(Case):
    def test_a_tone_comes_out_at_its_level_and_with_no_delay(self):
        for mode, rate, audio, depth, level, tau, options in (
            ("nfm", 32e3, 16e3, 4000, 0.8, 0, {}),
            ("nfm", 16e3, 16e3, 1000, 0.5, 530e-6, {"tau": 530e-6, "max_dev": 2000}),
            ("wfm", 288e3, 48e3, 45e3, 0.6, 75e-6, {}),
            ("am", 22050, 11025, 0.9, 0.9, 0, {}),
        ):
            with self.subTest(mode, rate=rate):
                t, tones = np.arange(int(rate * 0.3)) / rate, [100, 1000, min(0.4 * audio, 15e3)]
                x = np.stack([1e-3 * station(mode, tone, t, depth) for tone in tones], 1)
                block = gpudsp.demodulator_bank(3, rate, audio, mode, **options)
                y = qa.run(x.astype(np.complex64), block, dtype=np.float32).items
                middle = np.arange(int(audio * 0.1), int(audio * 0.2))
                turns = np.exp(-2j * np.pi * np.outer(middle / audio, tones))
                gain = 2 * (y[middle] * turns).mean(0) * (1 + 2j * np.pi * np.array(tones) * tau)
                decibels = np.abs(20 * np.log10(np.abs(gain) / level))
                self.assertTrue((decibels < [0.3, 0.3, 3]).all(), decibels)
                self.assertLess(abs(np.angle(gain[1])), 2 * np.pi * 1000 / rate)

    def test_the_stereo_pilot_and_what_would_alias_are_removed(self):
        t = np.arange(50_000) / 240e3
        x = np.stack([station("wfm", tone, t, 7500) for tone in (19e3, 38e3)], 1)
        block = gpudsp.demodulator_bank(2, 240e3, 48e3, "wfm", tau=0)
        y = qa.run(x.astype(np.complex64), block, dtype=np.float32).items
        self.assertLess(np.abs(y[100:-100]).max(), 0.1 * 10 ** (-45 / 20))

    def test_a_stream_of_any_length_comes_out_whole(self):
        block = gpudsp.demodulator_bank(1, 3 * AUDIO, AUDIO, squelch_db=None)
        for length in 2, 3, 119, 120, 121, 3000, 3001, 3124, 50_000:
            x = np.exp(2j * np.pi * 2500 / (3 * AUDIO) * np.arange(length)).astype(np.complex64)
            y = qa.run(x, block).items
            self.assertEqual(len(y), length // 3)
            np.testing.assert_allclose(y[12:-12], 0.5, atol=1e-4)

    def test_the_size_of_the_calls_changes_nothing(self):
        modes = ["nfm", "am", "wfm"]
        x = np.stack([self.keyed(2.001, [(0.2, 0.7), (1, 3)], mode) for mode in modes], 1)
        (whole, sent), (cut, again) = (self.demodulate(x, modes, call_size=n) for n in (None, 50))
        np.testing.assert_array_equal(whole.items, cut.items)
        self.assertEqual((len(sent), sent), (6, again))

    def test_refusals(self):
        make = gpudsp.demodulator_bank
        self.assert_refused("audio_rate is 16000, but must be channel_rate", make, 1, 25e3, 16e3)
        self.assert_refused("mode is 'usb'", make, 1, RATE, AUDIO, "usb")
        self.assert_refused("length of mode is 2", make, 3, RATE, AUDIO, ["am", "am"])
        self.assert_refused("tau is 75", make, 1, RATE, AUDIO, tau=75)


class Squelch(Case):
    def test_each_transmission_is_one_message_and_two_tags(self):
        fading = [(0.3, 0.6), (0.67, 0.9), (1.2, 1.6)]  # The first pause is bridged.
        for mode in "nfm", "am":
            x = 1e-5 * self.keyed(1.5, fading, mode, 13)
            tags = qa.radio_tags(0, 0) + qa.radio_tags(RATE, 11)
            sink, sent = self.demodulate(x, mode, tags=tags)
            starts = np.array([message["sample_start"] for message in sent])
            ends = starts + [message["sample_count"] for message in sent]
            np.testing.assert_allclose(starts / AUDIO, [0.3 - 0.02, 1.2 - 0.02], atol=0.025)
            np.testing.assert_allclose(ends / AUDIO, [0.9 + 0.02, 1.5], atol=0.025)
            times = [qa.seconds_of(message["rx_time"]) for message in sent]
            np.testing.assert_allclose(times, starts / AUDIO + [0, 10], atol=1e-6)
            self.assertAlmostEqual(sent[1]["snr_db"], 13, delta=1.5)
            heard = np.flatnonzero(sink.items)
            self.assertEqual(set(heard), {*range(starts[0], ends[0]), *range(starts[1], ends[1])})
            marks = sorted((t.offset, str(t.key)[-3:]) for t in sink.block.tags())
            want = [(starts[0], "sob"), (ends[0], "eob"), (starts[1], "sob"), (ends[1] - 1, "eob")]
            self.assertEqual([mark for mark in marks if mark[1] != "ime"], want)

    def test_it_opens_at_its_ratio_and_on_nothing_else(self):
        for mode in "nfm", "am":
            weak, strong = (self.keyed(2, [(0, 2)], mode, snr_db) for snr_db in (2, 9))
            noise = self.keyed(2, [])
            spoilt = np.where(np.arange(len(noise)) % 5000, noise, np.nan)
            x = np.stack([weak, strong, noise * 1e6, noise * 1e-12, noise * 0, spoilt], 1)
            sink, sent = self.demodulate(x.astype(np.complex64), mode)
            self.assertEqual([(m["channel"], round(m["duration"], 1)) for m in sent], [(1, 2)])
            self.assertFalse(np.delete(sink.items, 1, axis=1).any())

    def test_tdma_slots_are_one_transmission_and_a_packet_another(self):
        slots = [(0.2 + 0.06 * n, 0.2275 + 0.06 * n) for n in range(10)]
        _, found = self.demodulate(self.keyed(2, [*slots, (1.5, 1.526)], snr_db=25))
        spans = [(each["sample_start"] / AUDIO, each["duration"]) for each in found]
        margins = (np.cumsum(spans, 1) - [(0.2, 0.7675), (1.5, 1.526)]) * [-1, 1]
        self.assertTrue(((margins >= 0) & (margins < 0.015)).all(), spans)

    def test_the_log_takes_the_messages(self):
        top, block = gr.top_block(), gpudsp.demodulator_bank(1, RATE, AUDIO)
        top.connect(qa.source_of(self.keyed(1, [(0.1, 0.3), (0.7, 1)])), block, blocks.null_sink(4))
        top.msg_connect(block, "activity", gpudsp.detection_log(self.folder / "a.csv"), "in")
        top.run()
        log = np.genfromtxt(self.folder / "a.csv", delimiter=",", names=True)
        np.testing.assert_allclose(
            [log["rx_time"], log["duration"]], [[0.1, 0.7], [0.2, 0.3]], atol=0.02
        )


class Recorder(Case):
    def chain(self, x, *naming, repeat=False):
        self.top, self.store, count = gr.top_block(), blocks.message_debug(), x.size // len(x)
        self.bank = gpudsp.demodulator_bank(count, RATE, AUDIO)
        self.recorder = gpudsp.channel_recorder(self.folder, count, AUDIO, *naming)
        self.top.connect(qa.source_of(x, qa.radio_tags(0, 0), repeat), self.bank, self.recorder)
        self.top.msg_connect(self.recorder, "recorded", self.store, "store")

    def recorded(self):
        return [pmt.to_python(self.store.get_message(i)) for i in range(self.store.num_messages())]

    def test_each_file_holds_its_transmission_and_replaces_none(self):
        spans = [(0.1, 0.3), (0.5, 0.7), (0.9, 2)], [], [(0, 0.6)]
        x = np.stack([self.keyed(1.2, each) for each in spans], 1)
        sink, activity = self.demodulate(x, tags=qa.radio_tags(0, 0))
        audio = np.clip(np.rint(sink.items * 32768), -32768, 32767)
        for ending in ".wav", "-2.wav":
            self.chain(x, [446.00625e6, 1, 2e6], ["../Grüne Wiese:1", "", "é" * 200])
            self.top.run()
            self.assertEqual(self.bank.stats()["bytes_downloaded"], 0)
            sent = sorted(self.recorded(), key=lambda m: (m["sample_start"] + m["sample_count"]))
            self.assertEqual([{k: m[k] for k in activity[0]} for m in sent], activity)
            for message in sent:
                rate, samples = read_wav(self.folder / message["file"])
                want = audio[message["sample_start"] :, message["channel"]]
                self.assertEqual((rate, len(samples)), (AUDIO, message["sample_count"]))
                np.testing.assert_array_equal(samples, want[: len(samples)])
            self.assertRegex(
                sent[0]["file"], rf"^20300317T174640\.\d+Z_446\.006250MHz____Grüne_Wiese_1{ending}$"
            )
        self.assertEqual(len(self.names()), 8)

    def test_a_thousand_open_channels_need_few_descriptors(self):
        self.chain(np.ones((800, 1000), np.complex64))
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        self.addCleanup(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
        self.top.run()
        self.assertEqual([len(read_wav(self.folder / n)[1]) for n in self.names()], [400] * 1000)

    def test_a_file_that_cannot_grow_is_named_and_stays_readable(self):
        self.chain(self.keyed(1, [(0, 1)]), repeat=True)
        self.top.start()
        self.seconds_until(self.names)
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
        try:
            self.top.wait()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        (name,) = self.names()
        self.assertEqual(
            self.recorder.error(), f"cannot write {self.folder / name}: File too large"
        )
        self.assertEqual(read_wav(self.folder / name)[0], AUDIO)

    def test_the_stream_goes_on_while_the_writer_is_held_up(self):
        self.chain(self.keyed(1, [(0.2, 0.4)]), repeat=True)
        queue = MessageQueue(1)  # The writer sends `recorded`, and so waits here.
        self.top.msg_connect(self.recorder, "recorded", queue, "in")
        self.start(self.top)
        self.addCleanup(lambda: (queue.close(), queue.take()))
        self.seconds_until(lambda: len(self.names()) >= 2)
        more = self.recorder.nitems_read(0) + 100 * AUDIO
        self.seconds_until(lambda: self.recorder.nitems_read(0) > more)
        self.assertEqual(len(self.names()), 2)

    def test_the_files_are_readable_after_a_kill(self):
        script = f"""
            from gnuradio import blocks, gpudsp, gr
            top = gr.top_block()
            top.connect(blocks.vector_source_c([1] * 4, True, 4), blocks.throttle(32, 1e5),
                        gpudsp.demodulator_bank(4, {RATE}, {AUDIO}),
                        gpudsp.channel_recorder(".", 4, {AUDIO}))
            top.run()"""
        process = self.spawn(sys.executable, "-c", textwrap.dedent(script))
        self.seconds_until(lambda: sum(p.stat().st_size > 9000 for p in self.folder.iterdir()) == 4)
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)
        for name in self.names():
            self.assertGreater(len(read_wav(self.folder / name)[1]), 0)

    def test_refusals(self):
        make = gpudsp.channel_recorder
        self.assert_refused("length of names is 1", make, self.folder, 2, AUDIO, names=["a"])
        self.assert_refused("audio_rate is nan", make, self.folder, 2, np.nan)
        (self.folder / "taken").touch()
        with self.assertRaisesRegex(RuntimeError, "cannot record in .*taken: "):
            make(self.folder / "taken", 1, AUDIO)


if __name__ == "__main__":
    qa.main()
