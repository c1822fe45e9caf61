# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands' --usrp, on the simulated B210."""

import signal
import time

import numpy as np
import qa_b210
import qa_passive_command as passive
import qa_radar_command as radar
import qa_scan_command as scan
from qa_radar_command import CHIRP, FRAME, PERIOD, RANGE_BIN, RATE, SHAPE, TUNING

SWEEP = f"{SHAPE} --slope {8e6 * RATE / PERIOD}"
BAND = f"{scan.SMALL} --rate 1M --freq 433M"


class Radar(radar.RadarCase):
    def receive(self, words, frames, status=0, **arguments):
        address = qa_b210.address(**{"report": "report", "noise": 0.014} | arguments)
        duration = f"--duration {frames * FRAME / RATE}"
        return self.radar(f"--usrp {address} {TUNING} {duration} {words}", status=status)

    def play(self, x, words, frames, **arguments):
        x.tofile(self.folder / "air")
        return self.receive(words, frames, file0="air", noise=0, **arguments)

    def assert_settings(self, **wanted):
        made = qa_b210.settings(self.folder / "report")
        self.assertEqual({name: made.get(name) for name in wanted}, wanted)

    def test_it_only_receives_unless_told(self):
        self.echoes(2, (40, 100, 0.01)).tofile(self.folder / "air")
        words = f"{CHIRP} --antenna TX/RX --channel 1 --gain 90"
        done = self.receive(words, 2, file1="air", noise=0)
        self.assert_found(self.table(done), [(40 * RANGE_BIN, 100)] * 2)
        self.assert_settings(num_recv_frames="512", rx1_antenna="TX/RX", tx_wire_format=None)
        self.assertIn("nearest --gain, which is used, is 76 dB", done.stderr)

    def test_a_packet_left_from_calibration_shifts_no_range(self):
        words = f"{CHIRP} --transmit --tx-gain 20 --calibrate --mti mean"
        done = self.receive(words, 4, echoes=[(17, 0.4, 0), (117, 0.015, -200)], in_flight=300)
        self.assertAlmostEqual(float(done.stdout.split()[1]) / RANGE_BIN, 17, delta=0.05)
        # The packet counts towards the duration, so the fourth frame is not whole.
        self.assert_found(self.table(done), [(100 * RANGE_BIN, -200)] * 3)
        self.assertEqual(self.table(done)[0, :2].tolist(), [0, 0])
        self.assert_settings(num_send_frames="512", tx_wire_format="sc8", tx0_gain="20.000000")

    def test_late_packets_cost_frames_and_make_no_false_target(self):
        late = [(10 * FRAME + 3000, 9000)]
        done = self.receive(f"{CHIRP} --transmit", 20, echoes=[(40, 0.02, 100)], underflows=late)
        self.assert_found(self.table(done), [(40 * RANGE_BIN, 100)] * 19)
        self.assertEqual(self.table(done)[:, 0].tolist(), [*range(8), *range(14, 25)])
        self.assertRegex(done.stderr, "(?s)transmitter fell behind.*6 frames lost")

    def test_sweeps_are_sent_and_received_from_one_moment(self):
        words = f"{SWEEP} --transmit --calibrate --min-speed 50"
        table = self.table(self.receive(words, 2, echoes=[(5, 0.14, 0), (45, 0.014, 100)]))
        self.assert_found(table, [(40 * RANGE_BIN, 100)] * 2)

    def test_continuous_sweeps_leave_no_ghost_and_stay_aligned_past_an_overflow(self):
        x = self.echoes(4, (45, 100, 0.1), length=PERIOD)
        done = self.play(x, SWEEP, 4, overflows=[(FRAME + 1000, 777)])
        self.assert_found(self.table(done), [(45 * RANGE_BIN, 100)] * 3)
        self.assertEqual(self.table(done)[:, 0].tolist(), [0, 2, 3])
        self.assertIn("1 frame lost", done.stderr)

    def test_a_strong_leak_leaves_no_ghost_and_hides_no_far_target(self):
        for share in 0.2, 0.5, 0.8, 1:
            sweep = f"{SHAPE} --slope {share * RATE**2 / PERIOD} --transmit --calibrate"
            done = self.receive(sweep, 2, echoes=[(20, 0.7, 0), (20 + PERIOD // 3, 0.03, 100)])
            want = [(0, 0), (PERIOD // 3 * RANGE_BIN, 100)] * 2
            with self.subTest(share):
                self.assert_found(self.table(done), want, (RANGE_BIN / share, radar.SPEED_BIN))

    def test_both_channels_keep_their_angle_through_late_packets(self):
        words = f"{SWEEP} --slope {4e6 * RATE / PERIOD} --transmit --channel all"
        late = [(10 * FRAME + 3000, 9000)]
        done = self.receive(words, 20, echoes=[(40, 0.02, 100)], underflows=late)
        np.testing.assert_allclose(passive.columns_of(done)["angle_deg"], [0] * 19, atol=2)
        self.assertIn("6 frames lost", done.stderr)

    def test_ctrl_c_ends_a_transmitting_run(self):
        address = qa_b210.address(noise=0.014, echoes=[(40, 0.02, 100)])
        words = f"--usrp {address} {TUNING} {CHIRP} --transmit"
        process = self.spawn("gpudsp_radar", *words.split(), text=True)
        for _ in range(5):
            self.assertTrue(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        self.assertIn("0 frames lost", process.communicate(timeout=60)[1])
        self.assertEqual(process.returncode, 0)


class Passive(passive.PassiveCase):
    def test_either_channel_is_the_reference_and_an_overflow_costs_a_frame(self):
        for name, x in zip("rs", self.channels(self.broadcast(4), (40, 5, 24)).T):
            x.tofile(self.folder / name)
        address = qa_b210.address(file0="s", file1="r", overflows=[(60_000, 17_777)])
        words = f"{passive.PASSIVE} --reference-channel 1 --channel 0 --duration 0.19"
        table = self.table(self.radar(f"--usrp {address} {words}"))
        self.assert_found(table, [np.multiply((40, 5), passive.CELL)] * 3, passive.CELL)
        self.assertEqual(table[:, 0].tolist(), [0, 2, 3])


class Scan(scan.ScanCase):
    def receive(self, words, status=0, **arguments):
        self.x = self.band()
        self.x.tofile(self.folder / "air")
        address = qa_b210.address(file0="air", **arguments)
        return self.scan(f"--usrp {address} {BAND} {words}", status=status)

    def test_a_burst_is_extracted_with_its_date(self):
        done = self.receive(f"--duration 0.05 {scan.WHOLE}")
        self.assert_lists(done, [(0.0256, 5.12, 433.125)])
        ((samples, document),) = self.extracted()
        np.testing.assert_allclose(samples, self.x[25600:30720], rtol=0, atol=1 / 32767)
        date = document["captures"][0]["core:datetime"]
        self.assertRegex(date, r"\.025600000Z$")
        self.assertAlmostEqual(np.datetime64(date[:-1], "s").astype(int), time.time(), delta=600)

    def test_overflows_are_counted(self):
        overflows = [(1000, 512), (52000, 1024)]
        done = self.receive(f"--duration 0.1 {scan.WHOLE}", overflows=overflows)
        indices = [meta["captures"][0]["core:global_index"] for _, meta in self.extracted()]
        self.assertEqual(indices, [25600, 76800])
        np.testing.assert_allclose(self.table(done)[:, 0], [0.0256, 0.0768])
        self.assertIn("2 bursts, 2 gaps (1536 samples lost)", done.stderr)

    def test_a_narrow_extracts_pad_stops_at_an_overflow(self):
        self.receive("--duration 0.05 --extract bursts", overflows=[(35840, 1024)])
        ((y, document),) = self.extracted()
        self.assertEqual(len(y), (35840 - 15600) // 8)
        offset = 433.125e6 - document["captures"][0]["core:frequency"]
        self.assertLess(abs(offset), 300)
        self.assert_holds_the_tone(y[1250:1890], offset)
        self.assertRegex(document["captures"][0]["core:datetime"], r"\.015600000Z$")

    def test_the_duration_is_of_signal_even_after_a_late_start(self):
        done = self.receive("--duration 0.5", late_starts=1)
        want = [(0.0256 + 0.0512 * n, 5.12) for n in range(10)]
        np.testing.assert_allclose(self.table(done)[:, :2], want)
        self.assertRegex(done.stderr, "(?s)missed its start time.*10 bursts, 0 gaps")

    def test_a_fixed_master_clock_gives_the_nearest_rate(self):
        done = self.receive("--duration 0.05 --rate 1.01M", master_clock_rate=16e6)
        self.assertIn("nearest rate, which is used, is 1000000 S/s", done.stderr)
        self.assert_lists(done, [(0.0256, 5.12, 433.125)])

    def test_failures_name_their_cause(self):
        for words, arguments, cause in (
            ("", {"late_starts": 3}, "no samples after 3 start commands"),
            ("--freq 7G", {}, "no nearer than 6000.000 MHz"),
            ("--antenna RX9", {}, "unknown antenna"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.receive(words, status=1, **arguments).stderr)


if __name__ == "__main__":
    qa_b210.main()
