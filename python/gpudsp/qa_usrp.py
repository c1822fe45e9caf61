# SPDX-License-Identifier: GPL-3.0-or-later
"""The usrp block, and our blocks behind gr-uhd's own, on the simulated B210."""

import numpy as np
import pmt
import qa_b210
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

RATE, CARRIER, PERIOD, PULSES, DELAY = 4e6, 2.4e9, 1009, 16, 40
PULSE = np.pad([0.5], (0, PERIOD - 1))
ECHO = [(DELAY, 0.5, 0)]


def usrp(rate=RATE, waveform=None, channels=(0,), **arguments):
    address = qa_b210.address(**arguments)
    return gpudsp.usrp(address, rate, CARRIER, waveform=waveform, channels=channels)


class SlowStarter(gr.sync_block):
    """Starts only when the radio's clock has gone on by more than any lead."""

    def __init__(self, case, receiver):
        super().__init__("slow_starter", [np.complex64], None)
        self.case, self.now = case, lambda: receiver.get_time_now().get_real_secs()

    def start(self):
        end = self.now() + 1.5
        self.case.seconds_until(lambda: self.now() > end)
        return True

    def work(self, inputs, _):
        return len(inputs[0])


class Radio(qa.CommandCase):
    def receive(self, radio, count, ports=1):
        top = gr.top_block()
        heads = [blocks.head(8, count) for _ in range(ports)]
        for port, head in enumerate(heads):
            top.connect((radio, port), head)
        sinks = [qa.Sink(top, head) for head in heads]
        top.run()
        return sinks

    def frame(self, source):
        self.top, self.framer = gr.top_block(), gpudsp.pulse_framer(64, PULSES, RATE, PERIOD)
        self.top.connect(source, self.framer)
        self.sink = qa.Sink(self.top, self.framer, dtype=np.complex64)

    def start_radar(self, **arguments):
        self.radio = usrp(waveform=PULSE, echoes=ECHO, **arguments)
        self.frame(self.radio)
        self.top.msg_connect(self.radio, "start_time", self.framer, "start_time")
        self.commands = qa.Sender(self.top, self.radio, "command")
        self.tunings = blocks.message_debug()
        self.top.msg_connect(self.radio, "freq", self.tunings, "store")
        self.start(self.top)

    def await_frames(self, count=3):
        self.seconds_until(lambda: self.sink.block.nitems_read(0) >= count * PULSES, 60)

    def assert_every_row_has_the_echo(self):
        self.top.stop()
        self.top.wait()
        rows = {tuple(np.flatnonzero(row > 0.1)) for row in abs(self.sink.items)}
        self.assertEqual(rows, {(DELAY,)})

    def test_two_channels_give_their_own_signals_from_one_time(self):
        (x := 0.1 * self.white("c", 1000)).tofile(self.folder / "x")
        radio = usrp(channels=(0, 1), file0=self.folder / "x", tones1=[(CARRIER + RATE / 8, 0.5)])
        first, second = self.receive(radio, 5000, ports=2)
        np.testing.assert_allclose(first.items, np.tile(x, 5), rtol=0, atol=1 / 32767)
        tone = 0.5 * np.exp(2j * np.pi * np.arange(5000) / 8)
        np.testing.assert_allclose(second.items, tone, rtol=0, atol=1 / 32767)
        for sink in first, second:
            self.assertIn((0, "rx_time", (radio.start_time(), 0)), sink.tags)

    def test_what_the_radio_cannot_do_is_refused_at_once(self):
        for pattern, options in (
            ("maximum tick rate", {"rate": 62e6}),
            ("30.72", {"rate": 31e6, "channels": (0, 1)}),
            ("out of range", {"channels": (2,)}),
        ):
            with self.subTest(pattern), self.assertRaisesRegex(RuntimeError, pattern):
                usrp(**options)
        self.assert_refused("peak", usrp, waveform=[2])
        self.assert_refused("peak", usrp, waveform=[])
        self.assert_refused("channels", usrp, channels=())

    def test_restarts_and_unlocks_shift_no_range(self):
        self.start_radar(in_flight=300)
        self.await_frames()
        self.top.lock()
        self.top.unlock()
        self.await_frames()
        self.assert_every_row_has_the_echo()
        self.sink.block.reset()
        self.top.start()
        self.await_frames()
        queue = self.radio._waveform.max_output_buffer(0)
        self.assertEqual(self.framer.lost_frames(), 0)
        self.assert_every_row_has_the_echo()
        self.assertGreaterEqual(queue, 0.1 * RATE)

    def test_frames_that_lack_pulses_or_samples_are_dropped_and_counted(self):
        self.start_radar(underflows=[(200_000, 30_000)], overflows=[(400_000, 777)])
        self.await_frames(30)
        self.assert_every_row_has_the_echo()
        numbers = [tag["frame"] for _, key, tag in self.sink.tags if key == "frame"]
        self.assertEqual(sorted(set(range(30)) - set(numbers)), [11, 12, 13, 14, 15, 24])
        self.assertEqual(self.framer.lost_frames(), 6)

    def test_after_a_late_start_the_receiver_joins_the_transmitter_on_a_pulse(self):
        self.start_radar(late_starts=1)
        self.await_frames()
        self.assert_every_row_has_the_echo()

    def test_a_block_that_starts_slowly_makes_no_start_late(self):
        top, radio = gr.top_block(), usrp(waveform=PULSE)
        starter, head = SlowStarter(self, radio.receiver), blocks.head(8, 1000)
        top.connect(radio, head, starter)
        with qa.captured_log() as log:
            top.run()
            self.assertNotRegex(log(), "missed|behind")
        self.assertEqual(head.nitems_written(0), 1000)

    def test_a_radio_that_never_starts_ends_the_flowgraph(self):
        radio = usrp(waveform=PULSE, late_starts=3)
        self.assertEqual(len(self.receive(radio, 1)[0].items), 0)
        self.assertIn("no samples after 3 start commands", radio.error())

    def test_each_form_of_retune_is_tagged_and_moves_the_transmitter(self):
        self.start_radar(report=self.folder / "report")
        freq, command, tunings = pmt.intern("freq"), self.commands.send, self.tunings

        def is_told(hertz):
            tagged = [value for _, key, value in self.sink.tags if key == "rx_freq"]
            sent = [tunings.get_message(n) for n in range(tunings.num_messages())]
            return tagged[-1] == hertz and [pmt.to_python(m) for m in sent[-1:]] == [
                ("freq", hertz)
            ]

        for hertz, retune in (
            (1e9, lambda: command(pmt.to_pmt({"freq": 1e9, "gain": 10.0}))),
            (2e9, lambda: self.radio.set_center_freq(2e9)),
            (1e9, lambda: command(pmt.cons(freq, pmt.to_pmt(1e9)))),
            (3e9, lambda: command(pmt.make_tuple(freq, pmt.to_pmt(3e9), pmt.to_pmt(0)))),
        ):
            self.await_frames()
            retune()
            self.seconds_until(lambda hertz=hertz: is_told(hertz), 60)
            made = qa_b210.settings(self.folder / "report")
            self.assertEqual((float(made["rx0_freq"]), float(made["tx0_freq"])), (hertz, hertz))
        self.assertEqual((float(made["rx0_gain"]), float(made["tx0_gain"])), (10, 0))

    def test_stock_blocks_keep_their_ranges_with_a_start_time_and_a_guard(self):
        from gnuradio import uhd

        address = qa_b210.address(echoes=ECHO, in_flight=300, underflows=[(100_000, 9000)])
        stream = uhd.stream_args("fc32", channels=[0])
        source, sink = uhd.usrp_source(address, stream), uhd.usrp_sink(address, stream, "")
        guard, pulses = gpudsp.transmit_guard(8, RATE), blocks.vector_source_c(PULSE, True)
        self.frame(guard)
        self.top.connect(source, guard)
        self.top.connect(pulses, sink)
        self.top.msg_connect(sink, "async_msgs", guard, "async_msgs")
        for block in source, sink:
            block.set_samp_rate(RATE)
        for _ in range(2):
            start = source.get_time_now().get_full_secs() + 2
            source.set_start_time(uhd.time_spec(start))
            sink.set_start_time(uhd.time_spec(start))
            self.framer.set_start_time(start)
            pulses.rewind()
            self.start(self.top)
            self.await_frames(20)
            self.assertGreater(self.framer.lost_frames(), 0)
            self.assert_every_row_has_the_echo()
            self.sink.block.reset()


if __name__ == "__main__":
    qa_b210.main()
