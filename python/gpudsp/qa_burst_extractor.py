# SPDX-License-Identifier: GPL-3.0-or-later
"""burst_extractor, and the extraction that it shares with gpudsp_scan."""

from argparse import Namespace
from unittest import mock

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio.gpudsp.commands import extraction, player, recording
from gnuradio.gpudsp.extract import extractor, history

RATE = 1e6


def burst(start, count, centre, width=20e3, **more):
    edges = {"freq_lower": centre - width / 2, "freq_upper": centre + width / 2}
    time = qa.EPOCH, start / RATE
    return {"sample_start": start, "sample_count": count, "rx_time": time, **edges, **more}


def tone(hertz, count):
    return np.exp(2j * np.pi * hertz / RATE * np.arange(count)).astype(np.complex64)


def pdus_in(store):
    messages = map(store.get_message, range(store.num_messages()))
    return [(pmt.to_python(pmt.car(m)), pmt.to_python(pmt.cdr(m))) for m in messages]


class Reporter(gr.sync_block):
    """Stands in for a detector: sends each (sample, port, message) once that sample has passed."""

    def __init__(self, script):
        super().__init__("reporter", [np.complex64], None)
        self.script = list(script)
        for port in "active", "bursts":
            self.message_port_register_out(pmt.intern(port))

    def work(self, inputs, _):
        while self.script and self.script[0][0] <= self.nitems_read(0) + len(inputs[0]):
            _, port, message = self.script.pop(0)
            self.message_port_pub(pmt.intern(port), pmt.to_pmt(message))
        return len(inputs[0])


class Block(qa.Case):
    def cut(self, x, *bursts, script=(), tags=(), **arguments):
        top, store = gr.top_block(), blocks.message_debug()
        source, block = qa.source_of(x, tags), gpudsp.burst_extractor(RATE, **arguments)
        reporter = Reporter([*script, *((len(x), "bursts", each) for each in bursts)])
        top.connect(source, block)
        top.connect(source, reporter)
        for port in "active", "bursts":
            top.msg_connect(reporter, port, block, port)
        top.msg_connect(block, "pdus", store, "store")
        top.run()
        self.assertEqual((block.error(), block.device()), ("", qa.device()))
        return pdus_in(store)

    def test_a_detectors_bursts_come_out_to_the_last_in_each_run(self):
        x = 0.02 * self.white("c", 51200)
        x[25600:30720] += 0.1 * tone(125e3, 5120)
        x[-2560:] += 0.1 * tone(-250e3, 2560)
        top, store = gr.top_block(), blocks.message_debug()
        source = qa.source_of(x, qa.radio_tags(0, 5, rx_freq=433e6, rx_rate=RATE))
        detector, block = gpudsp.burst_detector(64, 32, 1e-12), gpudsp.burst_extractor(RATE)
        top.connect(source, gpudsp.power_spectrum(64, 4), detector)
        top.connect(source, block)
        top.msg_connect(detector, "bursts", block, "bursts")
        top.msg_connect(block, "pdus", store, "store")
        for run in range(2):
            top.run()
            pdus = pdus_in(store)[2 * run :]
            (meta, y), (last, z) = sorted(pdus, key=lambda pdu: pdu[0]["burst"]["sample_start"])
            centres = meta["rx_freq"], last["rx_freq"]
            np.testing.assert_allclose(centres, [433.125e6, 432.75e6], rtol=0, atol=300)
            self.assertAlmostEqual(qa.seconds_of(meta["rx_time"]), 5.0156, places=9)
            self.assertEqual((meta["burst"]["sample_start"], meta["is_last"]), (25600, True))
            self.assertEqual((meta["rx_rate"], len(y), len(z)), (125e3, 3140, 1570))
            left = tone(8 * (433.125e6 - centres[0]), 640)
            self.assertAlmostEqual(
                abs(np.vdot(left, y[1250:1890])) / 640, 0.1 * (1 + run), delta=0.002
            )
            source.set_data((2 * x).tolist(), qa.radio_tags(0, 5, rx_freq=433e6, rx_rate=RATE))

    def test_a_pulse_keeps_its_time_and_size_at_any_rate(self):
        def pulse(samples):
            return np.exp(-(((samples - 20_001) / 500) ** 2))

        x = (pulse(np.arange(40_000)) * tone(-312_345, 40_000)).astype(np.complex64)
        for rate, decimation in (RATE, 1), (4e5, 2), (RATE / 3, 3), ("auto", 8), (27e3, 37):
            with self.subTest(rate):
                ((meta, y),) = self.cut(x, burst(18_003, 4000, -312_345), rate=rate, pad=0.001)
                self.assertEqual(meta["rx_rate"], RATE / decimation)
                self.assertAlmostEqual(qa.seconds_of(meta["rx_time"]), 0.017003, places=9)
                want = pulse(np.arange(17_003, 23_003, decimation))
                self.assert_near(y * np.exp(-1j * np.angle(y.sum())), want, 1e-4)

    def test_the_band_is_flat_and_a_neighbour_does_not_alias(self):
        for offset, gain in (50e3, 1), (-50e3, 1), (62.5e3, 0), (-64e3, 0), (125e3, 0), (3e5, 0):
            ((_, y),) = self.cut(tone(1e5 + offset, 30_000), burst(12_000, 5000, 1e5))
            np.testing.assert_allclose(abs(y), gain, atol=2e-4 if gain else 1e-4)

    def test_the_width_sets_the_rate_and_measured_values_override_the_edges(self):
        bursts = burst(0, 99, 0, 1e5), burst(0, 99, 0, 101e3), burst(0, 99, 0, 9e5)
        measured = burst(0, 99, 0, 9e5, frequency=7e3, bandwidth=8e4, kind="burst")
        got = [(m["rx_rate"], m["rx_freq"]) for m, _ in self.cut(tone(0, 999), *bursts, measured)]
        self.assertEqual(got, [(RATE / 4, 0), (RATE / 3, 0), (RATE, 0), (RATE / 5, 7e3)])

    def test_nothing_leaks_across_a_gap_or_a_retune(self):
        x = np.ones(12_000, np.complex64)
        x[4000:8000] = 0
        tags = qa.radio_tags(0, 0) + qa.radio_tags(4000, 1) + qa.radio_tags(5000, 1.001)
        tags += qa.radio_tags(8000, rx_freq=1e8)
        ((_, y),) = self.cut(x, burst(6000, 100, 0), tags=tags)
        np.testing.assert_array_equal(y, np.zeros(500))

    def test_behind_a_stock_decimator_the_centre_is_the_argument(self):
        for tagged_rate, want in (RATE, 1e8), (8 * RATE, 1.001e8):
            tags = qa.radio_tags(0, rx_freq=1e8, rx_rate=tagged_rate)
            arguments = {"tags": tags, "center_freq": 1.001e8, "rate": "full"}
            ((meta, _),) = self.cut(tone(0, 999), burst(0, 99, 1e8), **arguments)
            self.assertEqual(meta["rx_freq"], want)

    def test_a_long_signal_comes_in_parts(self):
        x = self.white("c", 2**20 + 500)
        (one, y), (two, z) = self.cut(x, burst(0, len(x), 0), rate="full")
        np.testing.assert_array_equal(np.r_[y, z], x)
        got = [(meta["offset"], meta["is_last"]) for meta in (one, two)]
        self.assertEqual(got, [(0, False), (2**20, True)])
        self.assertAlmostEqual(qa.seconds_of(two["rx_time"]), 2**20 / RATE, places=9)

    def test_an_announced_signal_may_outlast_the_history(self):
        x, whole = self.white("c", 900_000), burst(20_000, 800_000, 1e5)
        ((_, want),) = self.cut(x, whole)
        script = (40_000, "active", burst(20_000, 20_000, 1e5)), (850_000, "bursts", whole)
        with mock.patch.object(history, "MAX_HISTORY", 200_000), qa.captured_log() as log:
            ((meta, y),) = self.cut(x, script=script)
            self.assert_near(y, want)
            self.assertEqual((meta["burst"]["sample_count"], log()), (800_000, ""))

            ((meta, y),) = self.cut(x, whole, rate="full")
            first = round(qa.seconds_of(meta["rx_time"]) * RATE)
            self.assertTrue(600_000 < first <= 750_000, first)  # The reporter may lead the block.
            np.testing.assert_array_equal(y, x[first:830_000])
            self.assertEqual(self.cut(x, burst(0, 99, 0)), [])
            self.assertRegex(log(), "(?s)20000 is no longer.*lacks a part.*is not extracted")

    def test_an_announcement_gives_one_extract_whenever_it_comes(self):
        x, early = self.white("c", 90_000), burst(100, 500, 0)
        active, over = (999, "active", early), (999, "bursts", burst(100, 700, 0))
        for script, end in ([active, over], 800), ([over, active], 800), ([active] * 2, 90_000):
            ((_, y),) = self.cut(x, script=script, rate="full", pad=0)
            np.testing.assert_array_equal(y, x[100:end])

    def test_bursts_are_cut_at_their_samples_after_a_lock(self):
        x = 0.01 * self.white("c", 60_000)
        x[40_000:50_000] += tone(125e3, 10_000)
        top, store = gr.top_block(), blocks.message_debug()
        paced, block = blocks.throttle(8, 3e6), gpudsp.burst_extractor(RATE, rate="full", pad=2e-4)
        detector = gpudsp.scanner(RATE)
        top.connect(qa.source_of(x, repeat=True), paced, detector)
        top.connect(paced, block)
        top.msg_connect(detector, "bursts", block, "bursts")
        top.msg_connect(block, "pdus", store, "store")
        self.alive = block  # Until the flowgraph has stopped.
        self.start(top)
        for _ in range(4):
            top.lock()
            top.unlock()
            count = store.num_messages()
            self.seconds_until(lambda count=count: store.num_messages() >= count + 14)
            lengths = [np.sum(abs(y) > 0.5) for _, y in pdus_in(store)[count : count + 14]]
            # The samples that unlock() drops may cut the burst on either side of them.
            self.assertGreaterEqual(lengths.count(10_000), 12, lengths)

    def test_a_filter_longer_than_a_chunk_loses_no_output(self):
        ((_, y),) = self.cut(np.ones(2**21, np.complex64), burst(10**6, 10**5, 0), pad=0, rate=20)
        self.assertEqual(len(y), 2)

    def test_bad_messages_are_passed_over(self):
        bad = 7, burst(-5, 9, 0), burst(0, 9, np.nan), burst(0, 9, 433e6)
        with qa.captured_log() as log:
            self.assertEqual(len(self.cut(tone(0, 999), *bad, burst(0, 9, 0))), 1)
            self.assertRegex(log(), "(?s)lacks 'sample_start'.*range.*range.*outside the band")

    def test_bad_arguments(self):
        for name, value in (
            ("samp_rate", 0),
            ("center_freq", np.inf),
            ("pad", -1),
            ("rate", "half"),
            ("rate", 2e6),
            ("rate", 1),
        ):
            arguments = {"samp_rate": RATE, name: value}
            self.assert_refused(f"^{name} is {value}", gpudsp.burst_extractor, **arguments)


class Shared(qa.CommandCase):
    def options(self):
        flags = {"pad": 0, "extract_rate": "full", "device": "auto", "force": False, "gui": False}
        return Namespace(extract=self.folder, samp_rate=RATE, center_freq=0, duration=None, **flags)

    def test_a_radios_bursts_beyond_the_backlog_are_dropped_and_fail_the_run(self):
        radio = mock.Mock(samp_rate=RATE, center_freq=0)
        files = extraction.Extraction(mock.Mock(), radio, None, self.options())
        with qa.captured_log() as log:
            with self.assertRaisesRegex(extraction.Failure, "lacks 3 bursts"), files:
                for _ in range(4096 + 3):
                    files.add(burst(0, 9, 0))
            self.assertEqual(log().count("being dropped"), 1)

    def test_a_recording_waits_for_its_extracts(self):
        samples = recording.Recording(99, lambda first, count: tone(0, 99)[first:][:count])
        source = player.Player("x", samples, self.options())
        graph, top = mock.Mock(callbacks=[]), gr.top_block()
        self.alive = block = source.attach(graph)[0][0]
        files = extraction.Extraction(graph, source, block, self.options())
        for n in range(extractor.MAX_BACKLOG):
            files.add(burst(0, 9, n, snr_db=9))
        source.must_wait = mock.Mock(wraps=source.must_wait)
        sink = qa.Sink(top, block)
        self.start(top)
        self.seconds_until(lambda: source.must_wait.call_count > 2)
        self.assertEqual(len(sink.items), 0)
        graph.callbacks[0]()
        self.seconds_until(lambda: len(sink.items) == 99)
        self.assertEqual(len(self.names()), 2 * extractor.MAX_BACKLOG)

    def test_the_stream_is_held_until_signals_and_samples_are_dealt_with(self):
        ring, settings = history.Ring(800), extractor.Settings(RATE, 0, "full", "auto")
        ring.segments, outputs = history.Segments(RATE, 0), mock.Mock()
        shared = extractor.Extractor(ring, settings, outputs, self.fail)
        ring.add(tone(0, 101))
        self.assertTrue(shared.is_behind())
        shared.advance()
        for _ in range(extractor.MAX_BACKLOG):
            self.assertFalse(shared.is_behind())
            shared.backlog.append(extractor.Signal(burst(0, 9, 0), is_over=True))
        self.assertTrue(shared.is_behind())
        shared.advance()
        self.assertEqual((shared.is_behind(), outputs.call_count), (False, extractor.MAX_BACKLOG))

    def test_the_kernel_translates_as_the_block_does(self):
        x, taps = self.white("c", 7000), self.white("f", 91)
        want = qa.run(x, gpudsp.freq_xlating_fir_filter_ccf(7, taps, 123e3, RATE)).items
        fir = gpudsp.kernel.fir(taps, 7, center_freq=123e3, sampling_freq=RATE)
        self.assert_near(np.concatenate([fir.push(part) for part in np.split(x, [3, 1234])]), want)
        self.assert_refused("output is real", gpudsp.kernel.fir, [1], 1, "f4", center_freq=0.1)


if __name__ == "__main__":
    qa.main()
