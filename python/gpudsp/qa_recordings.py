# SPDX-License-Identifier: GPL-3.0-or-later
"""Recordings as recorders write and name them, and what the commands learn from them."""

import itertools
import json
import os
import shutil
import signal
import struct
import subprocess
import tarfile

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gr

SMALL = "--fft-size 64 --average 4 --pfa 1e-12"
NOON = 1896091200  # 2030-01-31T12:00:00Z


class Case(qa.CommandCase):
    def band(self):
        """A tone at an eighth of the rate, from sample 25600 to 30720."""
        x = 0.02 * self.white("c", 51200)
        x[25600:30720] += 0.1 * np.exp(2j * np.pi * np.arange(5120) / 8)
        return x

    def bursts(self, words):
        """Their seconds, and MHz to the nearest kHz."""
        done = self.call(qa.program("gpudsp_scan"), *f"{words} {SMALL}".split())
        self.said = done.stderr
        lines = map(str.split, done.stdout.splitlines()[1:])
        return [(float(words[0]), round(float(words[2]), 3)) for words in lines]

    def converted(self, words):
        """The type, the rate and the captures of a copy as SigMF."""
        self.said = self.fir(f"{words} out.sigmf-meta --average 1 --force")
        tree = json.loads((self.folder / "out.sigmf-meta").read_text())
        captures = [{k[5:]: v for k, v in entry.items()} for entry in tree["captures"]]
        return tree["global"]["core:datatype"], tree["global"].get("core:sample_rate"), captures

    def assert_samples(self, want):
        np.testing.assert_array_equal(self.read("out.sigmf-data", want.dtype), want)

    def refusal(self, words, status=1):
        return self.fir(f"{words} no.bin --average 1", status=status)

    def save_sigmf(self, x, captures, **fields):
        x.tofile(self.folder / "x.sigmf-data")
        fields = {"datatype": "cf32_le", "sample_rate": 1e6} | fields
        tree = {
            "global": {f"core:{key}": value for key, value in fields.items()},
            "captures": [{f"core:{k}": v for k, v in entry.items()} for entry in captures],
        }
        (self.folder / "x.sigmf-meta").write_text(json.dumps(tree))


class MetaSink(Case):
    def record(
        self, x, tags=(), detached=False, kind=blocks.GR_FILE_FLOAT, is_complex=True, ratio=1
    ):
        """Each row of `x` is an item. Tags are offsets, keys and values."""
        size = x[0].nbytes
        marks = [gr.tag_utils.python_to_tag((at, pmt.intern(k), v, pmt.PMT_F)) for at, k, v in tags]
        source = blocks.vector_source_b(list(x.tobytes()), False, size, marks)
        path = str(self.folder / "x.dat")
        sink = blocks.file_meta_sink(
            size, path, 1e6, ratio, kind, is_complex, 7000, pmt.make_dict(), detached
        )
        top = gr.top_block()
        top.connect(source, sink)
        top.run()
        sink.close()

    def time(self, seconds, fraction):
        return pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(fraction))

    def test_tags_give_the_centre_and_the_time(self):
        x = np.tile(self.band(), 3)
        for detached, start in itertools.product((False, True), (NOON, 3)):
            tags = [
                (0, "rx_time", self.time(start, 0.25)),
                (0, "rx_freq", pmt.from_double(433e6)),
                (9000, "note", pmt.intern("the sink's time stands still here")),
                (51200, "rx_freq", pmt.from_long(5_800_000_000)),
                (102400, "rx_time", self.time(start + 7, 0.25)),
            ]
            with self.subTest(detached=detached, start=start):
                self.record(x, tags, detached)
                want = [(0.0256, 433.125), (0.0768, 5800.125), (7.0256, 5800.125)]
                self.assertEqual(self.bursts("x.dat"), want)
                self.assertIn("1 gap (6897600 samples lost)", self.said)
                _, rate, captures = self.converted("x.dat")
                self.assert_samples(x)
                self.assertEqual((rate, len(captures), self.said), (1e6, 3, ""))
                date = "2030-01-31T12:00:00.250000000Z" if start == NOON else None
                self.assertEqual(captures[0].get("datetime"), date)

    def test_a_relative_rate_must_be_given(self):
        self.record(self.band(), ratio=0.25)
        self.assertRegex(self.refusal("x.dat"), "Relative Rate.*--rate")
        self.assertEqual(self.bursts("x.dat --rate 250k")[0][0], 4 * 0.0256)

    def test_a_late_first_time_is_no_gap_and_extracts_count_a_real_one(self):
        tags = [(10, "rx_time", self.time(NOON, 0)), (51200, "rx_time", self.time(NOON + 1, 0))]
        self.record(np.tile(self.band(), 2), tags)
        self.assertEqual(
            [t for t, _ in self.bursts("x.dat --extract cuts --extract-rate full --pad 0")],
            [0.0256, 1.02561],
        )
        last = max((self.folder / "cuts").glob("*.sigmf-meta"))
        index = json.loads(last.read_text())["captures"][0]["core:global_index"]
        self.assertEqual(index - int(last.name.split("_")[1]), 1_000_010 - 51200)

    def test_integers_and_vectors(self):
        x = self.white("s", 30_000).reshape(-1, 2)
        for is_complex, flags, kind in (True, "", "c"), (False, "", "r"), (False, "--iq", "c"):
            self.record(x, kind=blocks.GR_FILE_SHORT, is_complex=is_complex)
            self.assertEqual(self.converted(f"x.dat {flags}")[0], f"{kind}f32_le")
            self.assert_samples(np.float32(x.ravel() / 32768))

    def test_a_sink_that_was_killed_and_a_file_cut_short(self):
        x = self.white("c", 10_000)
        for name in "x.dat", "x.dat.hdr":
            self.record(x, detached=name != "x.dat")
            path = self.folder / name
            counts = (b"bytes\x0b" + struct.pack(">Q", count) for count in (24_000, 0))
            path.write_bytes(path.read_bytes().replace(*counts))
            self.converted("x.dat")
            self.assert_samples(x)
            self.assertIn("counts 0 bytes of samples, but it has 24000", self.said)
        self.assertIn("only headers", self.refusal("x.dat.hdr"))
        self.record(x)
        (self.folder / "cut.cfile").write_bytes((self.folder / "x.dat").read_bytes()[:-800])
        self.converted("cut.cfile")
        self.assert_samples(x[:-100])
        self.assertIn("but it has 23200", self.said)

    def test_a_change_of_rate_and_a_pipe_are_refused(self):
        self.record(self.white("c", 100), [(50, "rx_rate", pmt.from_double(2e6))])
        self.assertRegex(self.refusal("x.dat"), "at sample 50; --rate")
        self.assertEqual(self.converted("x.dat --rate 3M")[1], 3e6)
        process = self.spawn("gpudsp_fir", "-", "-", "--format", "cf32", "--average", "1")
        out, said = process.communicate((self.folder / "x.dat").read_bytes())
        self.assertEqual((out, process.returncode), (b"", 1))
        self.assertIn(b"File Meta Sink", said)


class Auxi(Case):
    def save(self, name, x, before=b"", after=b"", kind=b"RIFF"):
        def chunk(name, body):
            return name + struct.pack("<I", len(body)) + body if body else b""

        body = chunk(b"fmt ", struct.pack("<HHIIHH", 3, 2, 10**6, 8 * 10**6, 8, 32))
        body += chunk(b"auxi", before) + chunk(b"data", x.tobytes()) + chunk(b"auxi", after)
        if kind == b"RF64":
            body = chunk(b"ds64", struct.pack("<QQQI", len(body) + 40, x.nbytes, len(x), 0)) + body
        (self.folder / name).write_bytes(chunk(kind, b"WAVE" + body))

    def test_each_form_and_place(self):
        x = self.band()
        binary = struct.pack("<8H16xI128x", 2030, 1, 4, 31, 12, 0, 0, 250, 2_400_000_000)
        xml = f'<?xml version="1.0"?><D RadioCenterFreq="2400000000" UTCSeconds="{NOON}"/>'
        forms = (binary, "00.250Z"), (xml.encode("utf-16-le"), "00Z")
        for (body, end), place, kind in itertools.product(
            forms, ("before", "after"), (b"RIFF", b"RF64")
        ):
            with self.subTest(end=end, place=place, kind=kind):
                self.save("x.wav", x, kind=kind, **{place: body})
                want = {
                    "sample_start": 0,
                    "frequency": 2.4e9,
                    "datetime": f"2030-01-31T12:00:{end}",
                }
                self.assertEqual(self.converted("x.wav"), ("cf32_le", 1e6, [want]))
                self.assert_samples(x)
        self.assertEqual(self.bursts("x.wav"), [(0.0256, 2400.125)])
        self.assertEqual(self.bursts("x.wav --freq 1G"), [(0.0256, 1000.125)])
        self.assertEqual(self.converted("x.wav --channels 2")[0], "rf32_le")

    def test_a_centre_that_the_output_lacks_is_told(self):
        words = "x.wav y.wav --average 1 --shift 100k --force"
        for centre, warning in (7_100_000, rb"y.wav: its centre of 7.2 MHz is not"), (0, rb"\A\Z"):
            self.save("x.wav", self.band(), struct.pack("<32xI", centre))
            process = self.spawn("gpudsp_fir", *words.split())
            self.assertRegex(process.communicate()[1], warning)
            self.assertEqual(process.returncode, 0)

    def test_the_chunk_comes_before_the_name(self):
        name = "HDSDR_20300131_120000Z_7100kHz_RF.wav"
        for stated, want in (7_100_250, 7_100_250), (0, 7_100_000):
            self.save(name, self.band(), struct.pack("<32xI", stated))
            self.assertEqual(self.converted(name)[2][0]["frequency"], want)
            self.assertEqual("centre 7.1 MHz" in self.said, not stated)


class Names(Case):
    def test_each_recorder(self):
        for name, rate, centre, is_dated in (
            ("g001_868.3M_1000k.cu8", 1e6, 868.3e6, False),
            ("ask-03-g001_433.92M_250k.data", 250e3, 433.92e6, False),
            ("gqrx_20300131_120000_434000000_1200000_fc.raw", 1.2e6, 434e6, True),
            ("gqrx_20301331_120000_434000000_1200000_fc.raw", 1.2e6, 434e6, False),
            ("sigdigger_20300131_120000Z_1200000_434000000_float32_iq.raw", 1.2e6, 434e6, True),
            ("2030-01-31_12-00-00_2400000SPS_137100000Hz.s16", 2.4e6, 137.1e6, True),
            ("HackRF-20300131_120000-433_92MHz-2_5MSps-2MHz.complex16s", 2.5e6, 433.92e6, False),
            ("HackRF-20300131_120000-2.4GHz-250KSps-2MHz.complex16s", 250e3, 2.4e9, False),
            ("SDRSharp_20300131_120000Z_7100000Hz_IQ.C16", None, 7.1e6, True),
            ("baseband_7100000Hz_12-00-00_31-01-2030.cs16", None, 7.1e6, False),
            ("take_433.92MHz_2Msps.cs8", 2e6, 433.92e6, False),
            ("take_2Msps.cs8", 2e6, None, False),
            ("take_433_92MHz_2Msps.cs8", 2e6, None, False),
            ("take_100MHz_2MHz_8Msps.cs8", 8e6, None, False),
            ("take_2_4Msps.cs8", None, None, False),
            ("tone_1kHz.cf32", None, None, False),
            ("a_100M_250km.cf32", None, None, False),
        ):
            with self.subTest(name):
                (self.folder / name).write_bytes(bytes(64))
                kind, got, (capture,) = self.converted(name)
                self.assertEqual((kind, got, capture.get("frequency")), ("cf32_le", rate, centre))
                self.assertEqual(
                    capture.get("datetime"), "2030-01-31T12:00:00Z" if is_dated else None
                )
                self.assertEqual("taken from its name" in self.said, bool(rate or centre))

    def test_flags_override_a_name(self):
        name = "gqrx_20300131_120000_434000000_2000000_fc.raw"
        self.band().tofile(self.folder / name)
        self.assertEqual(self.bursts(name), [(0.0128, 434.25)])
        self.assertIn("type cf32, rate 2000000 S/s, centre 434 MHz", self.said)
        self.assertEqual(self.bursts(f"{name} --rate 1M --freq 1G"), [(0.0256, 1000.125)])
        self.assertNotRegex(self.said, "S/s|centre")
        kind, rate, captures = self.converted(f"{name} --format i16 --rate 8k --freq 5M")
        self.assertEqual((kind, rate, captures[0]["frequency"]), ("rf32_le", 8e3, 5e6))

    def test_an_output_whose_name_would_mislead(self):
        self.band().tofile(self.folder / "a_868M_1000k.cf32")
        for words, is_wrong in (
            ("b_868M_1000k.cf32 --decimate 4", True),
            ("c_868M_1000k.cf32 --shift 100k", True),
            ("d_868.1M_250k.cf32 --shift 100k --decimate 4", False),
        ):
            said = self.fir(f"a_868M_1000k.cf32 {words} --average 1")
            self.assertEqual("will not have" in said, is_wrong)

    def test_a_foreign_format_is_refused_with_its_remedy(self):
        for name, start, cause in (
            ("a.sdriq", b"", "SDRangel.*SigMF"),
            ("a.cu8.gz", b"", "gzip -dc"),
            ("a.cs12", b"", "12-bit.*cs16"),
            ("a.tmp", b"BLUEEEEI", "MIDAS BLUE.*sigmf_convert"),
            ("a.cf32", b"\x89HDF\r\n", "HDF5.*h5py"),
        ):
            (self.folder / name).write_bytes(start + bytes(64))
            self.assertRegex(self.refusal(name), cause)


class SigMF(Case):
    def test_archives(self):
        x, folder = self.band(), self.folder / ("é" * 90)
        self.save_sigmf(x, [{"frequency": 915e6}])
        folder.mkdir()
        (folder / "._x.sigmf-meta").write_bytes(b"attributes")
        for path in list(self.folder.glob("x.*")):
            shutil.move(path, folder)
        shutil.make_archive(self.folder / "a.sigmf", "zip", self.folder, folder.name)
        for name, mode in ("a.sigmf", "w"), ("a.sigmf.gz", "w:gz"), ("a.sigmf.xz", "w:xz"):
            with tarfile.open(self.folder / name, mode) as archive:
                archive.add(folder, folder.name)
        for name in "a.sigmf", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip":
            with self.subTest(name):
                self.assertEqual(self.bursts(name), [(0.0256, 915.125)])
                self.converted(name)
                self.assert_samples(x)
                cut = self.folder / f"cut{name}"
                cut.write_bytes((self.folder / name).read_bytes()[:99_000])
                self.assertIn("cannot be read", self.refusal(cut.name))

    def test_a_sparse_archive_keeps_its_zeros(self):
        x = np.concatenate([self.band(), np.zeros(2**17, np.complex64)])
        self.save_sigmf(x[:51200], [])
        os.truncate(self.folder / "x.sigmf-data", x.nbytes)
        self.call("tar", "-cSf", "a.sigmf", "x.sigmf-meta", "x.sigmf-data")
        self.converted("a.sigmf")
        self.assert_samples(x)

    def test_an_archive_needs_one_whole_recording(self):
        self.save_sigmf(self.band(), [])
        for members, cause in (
            (["a.txt"], "no .sigmf-meta"),
            (["a.sigmf-meta"], "no file a.sigmf-data"),
            (["a.sigmf-meta", "b.sigmf-meta"], "several recordings"),
        ):
            with tarfile.open(self.folder / "a.sigmf", "w") as archive:
                for member in members:
                    archive.add(self.folder / "x.sigmf-meta", member)
            self.assertIn(cause, self.refusal("a.sigmf"))

    def second_burst(self, first, second):
        self.save_sigmf(np.tile(self.band(), 2), [first, {"sample_start": 51200, **second}])
        return self.bursts("x")[1][0]

    def test_time_goes_on_through_a_leap_second(self):
        for first, second in (
            ("2016-12-31T23:59:59.5Z", "2016-12-31T23:59:60.5Z"),
            ("2016-12-31T23:59:60.5Z", "2017-01-01T00:00:00.5Z"),
        ):
            self.assertEqual(self.second_burst({"datetime": first}, {"datetime": second}), 1.0256)

    def test_an_extract_after_a_leap_second_is_dated_in_utc(self):
        first, second = "2016-12-31T23:59:60.5Z", "2017-01-01T00:00:00.5Z"
        self.second_burst({"datetime": first}, {"datetime": second})
        with self.spawn("gpudsp_scan", "x.sigmf-meta", "--extract", "cuts") as process:
            process.communicate()
        last = max((self.folder / "cuts").glob("*.sigmf-meta"))
        date = json.loads(last.read_text())["captures"][0]["core:datetime"]
        self.assertEqual(date[:21], second[:21])

    def test_an_index_counts_unless_it_has_restarted(self):
        first = {"global_index": 1000, "datetime": "2030-01-01T00:00:00.000Z"}
        for index, want in (0, 7.0256), (60_000, 7.0256), (7_001_300, 7.0259):
            second = {"global_index": index, "datetime": "2030-01-01T00:00:07.000Z"}
            self.assertEqual(self.second_burst(first, second), want)
        self.assertEqual(self.second_burst(first, {"global_index": 0}), 0.0768)

    def test_only_a_required_extension_gets_a_warning(self):
        extensions = [{"name": "a", "optional": True}, {"name": "b", "optional": False}]
        self.save_sigmf(self.band(), [], extensions=extensions)
        self.assertEqual(self.converted("x.sigmf-meta --freq 1G")[2][0]["frequency"], 1e9)
        self.assertRegex(self.said, '^[^\n]*requires the extension "b"[^\n]*\n$')


class Pipes(Case):
    def test_a_new_sigmf_log_describes_the_piped_samples(self):
        data = (self.band().view(np.float32) * 4096).astype("<i2").tobytes()
        (self.folder / "x.sigmf-data").write_bytes(data)
        words = "- --format cs16 --rate 1M --freq 433M --log x.sigmf-meta"
        with self.spawn("gpudsp_scan", *words.split()) as process:
            process.communicate(data)
        self.assertEqual(self.bursts("x.sigmf-meta"), [(0.0256, 433.125)])

    def start(self, words, **options):
        return self.spawn("gpudsp_scan", *f"- --format cf32 --rate 1M {words}".split(), **options)

    def test_a_short_pipe_gives_what_a_file_does(self):
        x = self.band()
        x.tofile(self.folder / "x.cf32")
        want = self.call(qa.program("gpudsp_scan"), "x.cf32", "--rate", "1M").stdout
        self.assertGreater(want.count("\n"), 1)
        self.assertEqual(self.start("").communicate(x.tobytes())[0].decode(), want)
        with open(self.folder / "x.cf32") as file:
            self.assertEqual(self.start("", stdin=file).communicate()[0].decode(), want)
        self.assertIn(b"no whole sample", self.start("", stdin=subprocess.DEVNULL).communicate()[1])

    def test_a_long_pipe_is_scanned_and_extracted(self):
        x = self.band()
        for flags in "", "--extract bursts --extract-rate full --pad 0":
            out, said = self.start(f"{SMALL} {flags}").communicate(100 * x.tobytes() + b"odd")
            times = [float(line.split()[0]) for line in out.splitlines()[1:]]
            np.testing.assert_allclose(times, 0.0256 + 0.0512 * np.arange(100))
            self.assertIn(b"last 3 bytes", said)
        extracts = [path.read_bytes() for path in self.folder.glob("bursts/*.sigmf-data")]
        self.assertTrue(extracts == 100 * [x[25600:30720].tobytes()])

    def test_a_pipe_that_stays_open_gives_its_bursts_and_can_be_stopped(self):
        process = self.start(SMALL)
        process.stdin.write(15 * self.band().tobytes())  # The scanner looks ahead.
        process.stdin.flush()
        process.stdout.readline()
        self.assertEqual(float(process.stdout.readline().split()[0]), 0.0256)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(20), 0)


if __name__ == "__main__":
    qa.main()
