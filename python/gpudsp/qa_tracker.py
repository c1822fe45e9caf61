# SPDX-License-Identifier: GPL-3.0-or-later
"""tracker, and its tracks in logs and on the map."""

import csv
import json
import time
from collections import namedtuple

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

# A cell in metres and in m/s, the seconds per frame, and the rows of a map.
Radar = namedtuple("Radar", "metres speed interval rows")
PASSIVE, AUTOMOTIVE = Radar(150, 1, 0.5, 1024), Radar(0.05, 0.08, 0.025, 128)
PULSED = Radar(7.5, 7.9, 0.0033, 64)


def targets(radar, frame, seen, seconds=None, **more):
    ranges, velocities = np.reshape(seen, (-1, 2)).astype(float).T.copy()
    start = radar.rows // 2 * radar.speed
    fields = {
        "frame": frame,
        "row_axis": {"name": "velocity", "start": start, "step": -radar.speed},
        "col_axis": {"name": "range", "start": 0, "step": radar.metres},
        "range": ranges,
        "velocity": (velocities + start) % (2 * start) - start,
        "snr_db": np.full(len(ranges), 20, np.float32),
    }
    (tag,) = qa.radio_tags(0, frame * radar.interval if seconds is None else seconds)
    return pmt.dict_add(pmt.to_pmt(fields | more), tag.key, tag.value)


class Tracker(qa.CommandCase):
    def follow(self, messages, *readers, **options):
        top, tracker, store = gr.top_block(), gpudsp.tracker(**options), blocks.message_debug()
        sender = qa.Sender(top, tracker, "targets")
        for reader in (store, "store"), *readers:
            top.msg_connect(tracker, "tracks", *reader)
        top.start()
        began = time.thread_time()
        for message in messages:
            sender.send(message)
        self.cpu_seconds = time.thread_time() - began
        self.seconds_until(lambda: store.nmsgs(pmt.intern("store")) == 0)
        top.stop()
        top.wait()
        return [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]

    def pattern(self, marks, **options):
        """Each frame's `missed`, or "." for no track. x is a detection, and _ a lost frame."""
        frames = [(n, mark == "x") for n, mark in enumerate(marks) if mark != "_"]
        found = self.follow([targets(PASSIVE, n, [(9e3, 0)] * x) for n, x in frames], **options)
        missed = {tracks["frame"]: "".join(map(str, tracks["missed"])) or "." for tracks in found}
        return "".join(missed.get(n, "_") for n in range(len(marks)))

    def test_confirming_coasting_and_ending(self):
        for marks, want, options in (
            ("xxx------xx", "..012345...", {}),
            ("x--xx", "....0", {}),
            ("x--x-xx", "......0", {}),
            ("x--x--x--x", "..........", {}),
            ("x_x_x", "._._0", {}),
            ("xxx__-x", "..0__30", {}),
            ("xxx_____x", "..0_____0", {}),
            ("xxx______x", "..0______.", {}),
            ("x-x", "0.0", {"confirm": (1, 1), "drop_after": 0}),
            ("x-xx--", "...01.", {"confirm": (2, 2), "drop_after": 1}),
        ):
            self.assertEqual(self.pattern(marks, **options), want, marks)

    def test_one_track_holds_the_greatest_acceleration_also_past_the_edge(self):
        for radar, frames in (PASSIVE, 100), (AUTOMOTIVE, 60), (PULSED, 400):
            t = np.arange(frames) * radar.interval
            first = 0.48 * radar.rows * radar.speed
            truth = np.c_[1000 + first * t + 10 * t**2, first + 20 * t]
            seen = truth + self.rng.normal(0, 0.15, truth.shape) * radar[:2]
            is_seen = np.arange(frames) % 10 < 7
            found = self.follow(
                [targets(radar, n, [seen[n]] * int(x)) for n, x in enumerate(is_seen)]
            )
            self.assertEqual({tuple(tracks["id"]) for tracks in found[2:]}, {(1,)}, radar)
            got = np.array([(*tracks["range"], *tracks["velocity"]) for tracks in found[2:]])
            self.assertLess(np.abs((got - truth[2:]) / radar[:2])[is_seen[2:]].max(), 1, radar)

    def test_a_greater_acceleration_is_not_followed(self):
        messages = [targets(PASSIVE, n, [(9e3, 15 * n)]) for n in range(6)]
        self.assertEqual(len(self.follow(messages)[-1]["id"]), 0)
        self.assertEqual(len(self.follow(messages, max_acceleration=30)[-1]["id"]), 1)

    def test_the_filter_lowers_the_error(self):
        truth = 9e3 + 50 * np.arange(200)
        seen = truth + self.rng.normal(0, 40, 200)
        found = self.follow([targets(PASSIVE, n, [(r, 100)]) for n, r in enumerate(seen)])
        self.assertLess(np.std([tracks["range"][0] for tracks in found[9:]] - truth[9:]), 25)

    def test_a_wide_echo_whose_range_scatters_keeps_its_track(self):
        seen = 9e3 + 50 * np.arange(60) + self.rng.normal(0, 2 * PASSIVE.metres, 60)
        found = self.follow([targets(PASSIVE, n, [(r, 100)]) for n, r in enumerate(seen)])
        self.assertEqual({number for tracks in found for number in tracks["id"]}, {1})
        self.assertLess(sum(tracks["missed"].sum() for tracks in found), 6)

    def test_a_target_feeds_one_track_and_the_nearest(self):
        pair = [(9e3, 0), (9e3, 4)]
        messages = [targets(PASSIVE, n, pair[:: (-1) ** n]) for n in range(4)]
        *_, last = self.follow([*messages, targets(PASSIVE, 4, pair[1:])])
        self.assertEqual(sorted(zip(last["velocity"].round(), last["missed"])), [(0, 1), (4, 0)])

    def test_frames_or_time_that_go_back_end_the_tracks(self):
        for frame, seconds in (0, 9), (4, 0):
            stamps = [(n, n) for n in range(4)] + [(frame + n, seconds + n) for n in range(3)]
            found = self.follow([targets(PASSIVE, n, [(9e3, 0)], t) for n, t in stamps])
            self.assertEqual([list(each["id"]) for each in found[3:]], [[1], [], [], [2]])

    def test_false_alarms_confirm_few_tracks(self):
        """One cell in 10000, of 1024 by 400."""
        alarms = self.rng.uniform((0, -512), (60e3, 512), (300, 41, 2))
        found = self.follow([targets(PASSIVE, n, seen) for n, seen in enumerate(alarms)])
        self.assertLess(len({number for tracks in found for number in tracks["id"]}), 40)

    def test_the_cost_is_near_linear(self):
        seconds = []
        for count in 100, 1000:
            start = np.c_[np.arange(count) * 600.0, self.rng.uniform(-20, 20, count)]
            steps = [start + np.outer(start[:, 1], (n / 2, 0)) for n in range(20)]
            found = self.follow([targets(PASSIVE, n, seen) for n, seen in enumerate(steps)])
            self.assertEqual(sorted(found[-1]["id"]), list(range(1, count + 1)))
            seconds.append(self.cpu_seconds)
        self.assertLess(seconds[1], 30 * seconds[0])

    def test_a_wrong_message_is_named_and_changes_nothing(self):
        good = [targets(PASSIVE, n, [(9e3, 0), (np.nan, 0)]) for n in range(3)]
        for wrong, cause in (
            (pmt.PMT_T, "no row_axis of velocity"),
            (pmt.dict_delete(good[0], pmt.intern("rx_time")), "lacks frame or rx_time"),
            (pmt.dict_delete(good[0], pmt.intern("range")), "no vector of floats range"),
            (targets(PASSIVE, 0, [], snr_db=np.ones(3)), "differ in length"),
        ):
            with qa.captured_log() as log:
                found = self.follow([*good[:2], wrong, good[2]])
                self.assertIn(cause, log())
            self.assertEqual([len(tracks["id"]) for tracks in found], [0, 0, 1])

    def test_bad_arguments(self):
        self.assert_refused(r"confirm\[0\] is 6, but must be from 1 to 5", gpudsp.tracker, (6, 5))
        self.assert_refused("must be .detections, frames.", gpudsp.tracker, (3,))
        self.assert_refused("drop_after is -1", gpudsp.tracker, drop_after=-1)
        self.assert_refused("max_acceleration is 0", gpudsp.tracker, max_acceleration=0)

    def test_logs_have_a_record_per_track(self):
        paths = [self.folder / f"tracks.{ending}" for ending in ("csv", "jsonl", "sigmf-meta")]
        more = {"angle_deg": np.float32([10, -20]), "sample_span": {"start": 7, "count": 9}}
        messages = [targets(PASSIVE, n, [(3e3, 0), (9e3, 0)], **more) for n in range(4)]
        self.follow(messages, *((gpudsp.detection_log(path), "in") for path in paths))
        table, lines, metadata = (path.read_text() for path in paths)
        header, *rows = csv.reader(table.splitlines())
        self.assertEqual(
            ",".join(header), "frame,id,range,velocity,snr_db,missed,angle_deg,rx_time"
        )
        self.assertEqual(np.float64(rows)[-1, :-1].tolist(), [3, 2, 9e3, 0, 20, 0, -20])
        self.assertEqual([json.loads(line)["id"] for line in lines.splitlines()], [1, 2, 1, 2])
        notes = json.loads(metadata)["annotations"]
        self.assertEqual(
            [(n["core:sample_start"], n["gpudsp:id"]) for n in notes], [(7, 1), (7, 2)] * 2
        )

    def test_the_radar_chain_gives_tracks_and_trails(self):
        rate, carrier, echo = 20e6, 5.8e9, (900, -40, 0.5)
        radio = gpudsp.radar_scene("pulse", 32, 16e6, rate, carrier, [echo], 256, length=6 << 13)
        maps = gpudsp.range_doppler_pulse(256, 32, gpudsp.chirp(32, 16e6, rate), rate, carrier)
        cfar, peaks = gpudsp.cfar_2d(32, 256, 8, 3, pfa=1e-9), gpudsp.target_extractor()
        top, tracker, display = gr.top_block(), gpudsp.tracker(), gpudsp.map_sink(32, 256)
        top.connect(radio, gpudsp.pulse_framer(256, 32, rate), maps, cfar)
        top.connect(maps, display)
        top.msg_connect(cfar, "detections", peaks, "detections")
        top.msg_connect(peaks, "targets", tracker, "targets")
        top.msg_connect(tracker, "tracks", display, "tracks")
        top.run()
        trails = display.latest().trails
        self.assertEqual(list(trails), [1])
        np.testing.assert_allclose(trails[1], [echo[:2]] * 4, atol=8)


if __name__ == "__main__":
    qa.main()
