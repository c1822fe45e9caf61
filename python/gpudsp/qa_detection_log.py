# SPDX-License-Identifier: GPL-3.0-or-later
import csv
import json
import os
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

try:
    import sigmf
except ImportError:
    sigmf = None


def spikes(count):
    x = np.ones(100 * count + 50, np.float32)
    x[20:-50:100] = 50.1
    return x


def feed(log, x, *chain, port="detections", tags=()):
    top, chain = gr.top_block(), chain or [gpudsp.cfar_1d(4, 1, factor=10)]
    top.connect(qa.source_of(x, tags), *chain)
    top.msg_connect(chain[-1], port, log, "in")
    top.run()
    return log


class Radio(gr.sync_block):
    """Passes rows on under the name of UHD's source."""

    def __init__(self, cols):
        super().__init__("usrp_source", [(np.float32, cols)], [(np.float32, cols)])

    def work(self, inputs, outputs):
        outputs[0][:] = inputs[0]
        return len(inputs[0])


class DetectionLog(qa.Case):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def test_text_formats_have_a_record_a_detection(self):
        tags = qa.radio_tags(0, 0.5, rx_rate=1000)
        for name in "a.csv", "a.JSONL":
            feed(gpudsp.detection_log(self.folder / name), spikes(3000), tags=tags)
        rows = list(csv.DictReader(self.lines("a.csv")))
        last = {
            "offset": "299920",
            "power": "50.1",
            "noise": "1",
            "rx_time": "1900000300.420000000",
        }
        self.assertEqual((len(rows), rows[-1]), (3000, last))
        records = [json.loads(line) for line in self.lines("a.JSONL")]
        self.assertEqual([r["offset"] for r in records], list(range(20, 300_000, 100)))
        self.assertAlmostEqual(qa.seconds_of(records[-1]["rx_time"]), 300.42, places=9)

    def test_modes(self):
        for name in "a.csv", "a.jsonl", "a.sigmf-meta":
            path, counts = self.folder / name, []
            for mode in "new", "append", "overwrite":
                feed(gpudsp.detection_log(path, mode), spikes(2))
                self.assert_refused(f"{name}.*exists", gpudsp.detection_log, path)
                counts.append(path.read_text().count("50.1"))
            self.assertEqual(counts, [2, 4, 2])

    def test_appending_to_another_kind_of_table_spoils_nothing(self):
        path = self.folder / "a.csv"
        path.write_text("frame,row\n1,2\n")
        log = feed(gpudsp.detection_log(path, "append"), spikes(2))
        self.assertEqual((path.read_text(), log.dropped()), ("frame,row\n1,2\n", 2))
        self.assertIn('no column "offset"', log.error())

    def test_a_frame_tags_own_keys_and_vectors_cost_no_record(self):
        tag = pmt.to_pmt({"site": "roof", "position": np.zeros(3), "pair": np.zeros(2)})
        for name in "a.csv", "a.jsonl":
            log, detector = gpudsp.detection_log(self.folder / name), gpudsp.cfar_2d(1, 250, 4, 1)
            feed(
                log, np.tile(spikes(2) ** 2, (2, 1)), detector, tags=[qa.make_tag(1, "frame", tag)]
            )
            self.assertEqual((log.dropped(), log.error()), (0, ""))
        self.assertEqual(
            [row["col"] for row in csv.DictReader(self.lines("a.csv"))], ["20", "120"] * 2
        )
        last = json.loads(self.lines("a.jsonl")[-1])
        self.assertEqual((last["site"], last["col"], "pair" in last), ("roof", 120, False))

    def test_a_feeder_that_outlasts_the_log_is_written_by_the_end_of_wait(self):
        top, path = gr.top_block(), self.folder / "a.sigmf-meta"
        log = gpudsp.detection_log(path)
        for rows in 1, 10_000:
            detector = gpudsp.cfar_2d(1, 150, 4, 1, factor=10)
            top.connect(qa.source_of(np.tile(spikes(1), (rows, 1))), detector)
            top.msg_connect(detector, "detections", log, "in")
        top.run()
        self.assertEqual(len(json.loads(path.read_text())["annotations"]), 10_001)

    def test_stop_loses_nothing(self):
        top, detector = gr.top_block(), gpudsp.cfar_2d(1, 150, 4, 1, factor=10)
        top.connect(qa.source_of(spikes(1)[None], repeat=True), blocks.throttle(600, 2e4), detector)
        top.msg_connect(detector, "detections", gpudsp.detection_log(self.folder / "a.jsonl"), "in")
        top.start()
        self.seconds_until(lambda: len(self.lines("a.jsonl")) > 5000)
        top.stop()
        top.wait()
        frames = [json.loads(line)["frame"] for line in self.lines("a.jsonl")]
        self.assertEqual(frames, list(range(detector.nitems_read(0))))

    def test_a_full_disk_is_reported(self):
        (self.folder / "a.jsonl").symlink_to("/dev/full")
        with qa.captured_log() as printed:
            log = feed(gpudsp.detection_log(self.folder / "a.jsonl", "append"), spikes(7))
            self.assertIn("a.jsonl: No space left", printed())
        self.assertEqual((log.dropped(), "No space left" in log.error()), (7, True))

    def test_a_stalled_disk_holds_up_a_source_that_can_wait(self):
        os.mkfifo(pipe := self.folder / "a.jsonl")
        top, detector = gr.top_block(), gpudsp.cfar_2d(1, 8, 3, 0, factor=10)
        log, rows = gpudsp.detection_log(pipe, "append"), np.ones((80_000, 8), np.float32)
        rows[:, 3] = 50
        counter = blocks.message_debug()
        top.connect(qa.source_of(rows), detector)
        top.msg_connect(detector, "detections", log, "in")
        top.msg_connect(detector, "detections", counter, "store")
        top.start()
        self.seconds_until(lambda: counter.num_messages() >= 2**16, 60)
        time.sleep(1)
        self.assertEqual(log.dropped(), 0)
        with pipe.open() as reader:
            frames = [json.loads(reader.readline())["frame"] for _ in rows]
        top.wait()
        self.assertEqual(frames, list(range(len(rows))))

    def test_a_stalled_disk_drops_and_counts_but_lets_a_radio_run(self):
        os.mkfifo(pipe := self.folder / "a.jsonl")
        top, detector = gr.top_block(), gpudsp.cfar_2d(1, 8, 3, 0, factor=10)
        log, rows = gpudsp.detection_log(pipe, "append"), np.ones((80_000, 8), np.float32)
        rows[:, 3] = 50
        radio = Radio(8)
        top.connect(qa.source_of(rows), radio, detector)
        top.msg_connect(detector, "detections", log, "in")
        top.start()
        self.seconds_until(lambda: detector.nitems_read(0) == len(rows), 60)
        self.assertGreater(log.dropped(), 0)
        with pipe.open() as reader:
            waiting = threading.Thread(target=top.wait)
            waiting.start()
            records = [json.loads(reader.readline()) for _ in range(len(rows) - log.dropped())]
            waiting.join()
        self.assertEqual(records[0]["frame"], 0)

    def sigmf_of_bursts(self):
        x, path = self.white("c", 64_000), self.folder / "scan.sigmf-meta"
        for first, end, turns in (12_800, 51_200, 0.25), (19_200, 25_600, -0.25):
            x[first:end] += 9 * np.exp(2j * np.pi * turns * np.arange(end - first))
        x.tofile(path.with_suffix(".sigmf-data"))
        chain = gpudsp.power_spectrum(64, 1, "none", 1e6, 1e8), gpudsp.burst_detector(64, 32, 1e-9)
        feed(gpudsp.detection_log(path), x, *chain, port="bursts")
        return path

    def test_sigmf_annotations_are_in_order(self):
        first, second = json.loads(self.sigmf_of_bursts().read_text())["annotations"]
        self.assertEqual((first["core:sample_start"], first["core:sample_count"]), (12_800, 38_400))
        self.assertLess(second["core:freq_lower_edge"], 99.75e6)
        self.assertGreater(second["core:freq_upper_edge"], 99.75e6)

    def test_the_sigmf_package_accepts_them(self):
        if sigmf is None:
            self.skipTest("the sigmf package is absent")
        feed(gpudsp.detection_log(self.folder / "a.sigmf-meta"), spikes(2))
        feed(
            gpudsp.detection_log(self.folder / "b.sigmf-meta"),
            np.tile(spikes(1), (2, 1)),
            gpudsp.cfar_2d(2, 150, 4, 1, factor=10),
        )
        for path in self.sigmf_of_bursts(), *self.folder.glob("?.sigmf-meta"):
            recording = sigmf.sigmffile.fromfile(str(path))
            recording.validate()
            self.assertEqual(len(recording.get_annotations()), 2)

    def test_appending_keeps_a_recordings_metadata(self):
        path = self.folder / "a.sigmf-meta"
        old = {"global": {"core:datatype": "ci8"}, "captures": [{"core:sample_start": 0}]}
        path.write_text(json.dumps({**old, "annotations": [{"core:sample_start": 70}]}))
        feed(gpudsp.detection_log(path, "append"), spikes(2))
        new = json.loads(path.read_text())
        self.assertEqual(
            (new["global"]["core:datatype"], new["captures"]), ("ci8", old["captures"])
        )
        self.assertEqual([a["core:sample_start"] for a in new["annotations"]], [20, 70, 120])

    def test_appended_positions_count_as_the_captures_do(self):
        path = self.folder / "a.sigmf-meta"
        for first in 1000, 0:
            captures = [{"core:sample_start": first}]
            path.write_text(json.dumps({"global": {"core:offset": 1000}, "captures": captures}))
            feed(gpudsp.detection_log(path, "append"), spikes(1))
            (annotation,) = json.loads(path.read_text())["annotations"]
            self.assertEqual(annotation["core:sample_start"], first + 20)

    def test_writers_of_one_file_lose_nothing(self):
        readers = {
            "a.csv": lambda text: [int(row["col"]) for row in csv.DictReader(text.splitlines())],
            "a.jsonl": lambda text: [json.loads(line)["col"] for line in text.splitlines()],
            "a.sigmf-meta": lambda text: [a["gpudsp:col"] for a in json.loads(text)["annotations"]],
        }
        for name, read in readers.items():
            top, cols = gr.top_block(), range(10, 14)
            for col in cols:
                rows, detector = (
                    np.ones((2000, 32), np.float32),
                    gpudsp.cfar_2d(1, 32, 4, 1, factor=10),
                )
                rows[:, col] = 50
                top.connect(qa.source_of(rows), detector)
                top.msg_connect(
                    detector, "detections", gpudsp.detection_log(self.folder / name, "append"), "in"
                )
            top.run()
            self.assertEqual(sorted(read((self.folder / name).read_text())), sorted([*cols] * 2000))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), list(readers))

    def table_after(self, mode, *messages):
        log = gpudsp.detection_log(self.folder / "a.csv", mode)
        for message in messages:
            log._post(pmt.intern("in"), pmt.to_pmt(message))
        self.assertEqual(feed(log, spikes(0)).error(), "")
        with (self.folder / "a.csv").open(newline="", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def test_text_is_never_a_formula_and_numbers_stay_numbers(self):
        for mode, text in zip(
            ["new"] + 5 * ["append"], ["=1+1", "+A1", "-A1", "@A", "\t=1", ' ="a",']
        ):
            last = self.table_after(mode, {"=key": text, "level": -3.5, "sum": "a=b"})[-1]
            self.assertEqual(
                last, {"'=key": f"'{text}", "level": "-3.5", "sum": "a=b", "rx_time": ""}
            )

    def test_appending_follows_a_header_that_a_spreadsheet_saved(self):
        (self.folder / "a.csv").write_bytes(b'\xef\xbb\xbf"n","a,b","c\n""d""",=e,\r\n')
        (row,) = self.table_after("append", {"=e": 4, 'c\n"d"': 3, "a,b": 2, "n": 1})
        self.assertEqual(row, {"n": "1", "a,b": "2", 'c\n"d"': "3", "=e": "4", "": ""})

    def test_a_replaced_file_keeps_its_mode(self):
        feed(gpudsp.detection_log(path := self.folder / "a.sigmf-meta"), spikes(1))
        for mode, bits in ("append", 0o600), ("overwrite", 0o666):
            path.chmod(bits)
            feed(gpudsp.detection_log(path, mode), spikes(1))
            self.assertEqual(path.stat().st_mode & 0o777, bits)

    def test_a_new_sigmf_log_has_the_rate_and_tells_if_it_has_no_dataset(self):
        about = json.loads(self.sigmf_of_bursts().read_text())["global"]
        self.assertEqual((about["core:sample_rate"], "core:metadata_only" in about), (1e6, False))
        path = self.folder / "a.sigmf-meta"
        for given, rate in (0, 1000), (48e3, 48e3):
            log = gpudsp.detection_log(path, "overwrite", samp_rate=given)
            feed(log, spikes(1), tags=qa.radio_tags(0, 0.5, rx_rate=1000))
            about = json.loads(path.read_text())["global"]
            self.assertEqual((about["core:sample_rate"], about["core:metadata_only"]), (rate, True))

    def test_a_spectrums_targets_cover_their_frames_samples(self):
        x, path = np.exp(2j * np.pi * np.arange(3 * 128) / 4), self.folder / "a.sigmf-meta"
        top, extractor = gr.top_block(), gpudsp.target_extractor()
        chain = gpudsp.power_spectrum(64, 2, "none", 3e6), gpudsp.cfar_2d(1, 64, 4, 1, factor=100)
        top.connect(qa.source_of((x + 0.01 * self.white("c", len(x))).astype(np.complex64)), *chain)
        top.msg_connect(chain[-1], "detections", extractor, "detections")
        top.msg_connect(extractor, "targets", gpudsp.detection_log(path), "in")
        top.run()
        meta = json.loads(path.read_text())
        spans = [(a["core:sample_start"], a["core:sample_count"]) for a in meta["annotations"]]
        self.assertEqual(spans, [(0, 128), (128, 128), (256, 128)])
        self.assertEqual(meta["global"]["core:sample_rate"], 3e6)

    def test_bad_arguments_and_messages(self):
        self.assert_refused("NUL", gpudsp.detection_log, f"{self.folder}/a\0.csv")
        self.assert_refused("end in .csv", gpudsp.detection_log, self.folder / "a.txt")
        self.assert_refused("mode is 'w'", gpudsp.detection_log, self.folder / "a.csv", "w")
        (self.folder / "a.sigmf-meta").write_text("[1,")
        self.assert_refused(
            "hold SigMF", gpudsp.detection_log, self.folder / "a.sigmf-meta", "append"
        )
        with self.assertRaisesRegex(RuntimeError, "absent/a.csv: No such file"):
            gpudsp.detection_log(self.folder / "absent" / "a.csv")

        log = gpudsp.detection_log(self.folder / "a.jsonl")
        for message in pmt.from_long(3), pmt.cons(pmt.PMT_T, pmt.PMT_T), pmt.to_pmt({"a": 1}):
            log._post(pmt.intern("in"), message)
        feed(log, spikes(0))
        self.assertEqual(self.lines("a.jsonl"), ['{"a":1}'])


if __name__ == "__main__":
    qa.main()
