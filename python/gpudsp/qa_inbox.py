# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands' inbox: every message arrives, and few wait in memory. Also its filter."""

import os
import subprocess

import numpy as np
import pmt
import qa_support as qa
from gnuradio import gpudsp, gr
from gnuradio.gpudsp.commands.flowgraph import CAPACITY, Inbox
from gnuradio.gpudsp.commands.scan import Tally


class Talker(gr.sync_block):
    """Sends a message for each item, and counts them."""

    def __init__(self):
        super().__init__("talker", in_sig=[np.float32], out_sig=None)
        self.sent = 0
        self.message_port_register_out(pmt.intern("out"))

    def work(self, input_items, output_items):
        for _ in input_items[0]:
            message = pmt.dict_add(pmt.make_dict(), pmt.intern("n"), pmt.from_long(self.sent))
            self.message_port_pub(pmt.intern("out"), message)
            self.sent += 1
        return len(input_items[0])


class Messages(qa.CommandCase):
    def deliver(self, x, sender, port, reader):
        top, inbox = gr.top_block(), Inbox()
        inbox.readers.append(reader)
        top.connect(qa.source_of(x), sender)
        top.msg_connect(sender, port, inbox, "in")
        top.run()
        inbox.drain()
        inbox.check()

    def test_a_sender_waits_for_a_slow_reader(self):
        talker, count, seen, leads = Talker(), 8 * CAPACITY, [], []

        def read(fields):
            leads.append(talker.sent - len(seen))
            seen.append(fields["n"])
            sum(range(10_000))

        self.deliver(np.zeros(count, np.float32), talker, "out", read)
        self.assertEqual(seen, list(range(count)))
        self.assertLessEqual(max(leads), 2 * CAPACITY)

    def test_a_reader_that_fails_does_not_hold_the_stream(self):
        x = np.ones((2 * 3 * CAPACITY, 8), np.float32)
        x[::2, 4] = 100
        detector = gpudsp.cfar_2d(2, 8, (0, 2), 0, factor=10)
        with self.assertRaisesRegex(KeyError, "absent"):
            self.deliver(x, detector, "detections", lambda fields: fields["absent"])

    def peak_mebibytes(self, frames):
        words = (
            "--simulate --samples 64 --pulses 16 --period 64 --train 2 --guard 1 "
            f"--duration {frames * 64 * 16 / 10e6} --log {frames}.csv"
        )
        process = self.spawn("gpudsp_radar", *words.split(), stdout=subprocess.DEVNULL)
        said = process.stderr.read().decode()
        self.assertIn(f"in {frames} frames", said)
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024

    def test_the_radar_takes_no_more_memory_for_more_frames(self):
        self.assertLess(self.peak_mebibytes(20_000) - self.peak_mebibytes(5_000), 8)


def carrier(megahertz, snr_db=20.0):
    hertz = 1e6 * megahertz
    place = {"frequency": hertz, "freq_lower": hertz - 1e5, "freq_upper": hertz + 1e5}
    levels = {"snr_db": snr_db, "power_db": snr_db - 60}
    return {"kind": "carrier", "sample_start": 0, "bandwidth": 2e5} | place | levels


class Signals(qa.Case):
    def test_forty_carriers_take_one_line_once(self):
        carriers, stations = Tally(), [carrier(88 + n / 2, n) for n in range(40)]
        with qa.captured_log() as log:
            for station in 2 * stations:
                carriers.add(station | {"is_on": True})
            self.seconds_until(lambda: carriers.report() or log())
            carriers.add(stations[0] | {"is_on": True})
            carriers.add(stations[1])
            carriers.flush()
            said = log()
        self.assertRegex(said, r"\A.*40 carriers are on, the strongest at 107.5000, 107.0000.*\n\Z")
        self.assertEqual(len(carriers.on), 39)


if __name__ == "__main__":
    qa.main()
