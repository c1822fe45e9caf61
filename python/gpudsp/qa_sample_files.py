# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that gpudsp_fir reads and writes."""

import csv
import itertools
import json
import struct
import wave

import numpy as np
import qa_support as qa


def wav_header(riff_bytes, data_bytes, channels=1, kind=b"RIFF", extra=b""):
    layout = struct.pack("<IHHIIHH", 16, 1, channels, 8000, 16000 * channels, 2 * channels, 16)
    lengths = [struct.pack("<I", count) for count in (riff_bytes, data_bytes)]
    return kind + lengths[0] + b"WAVE" + extra + b"fmt " + layout + b"data" + lengths[1]


class Case(qa.CommandCase):
    def copied(self, name, flags="", dtype=np.float32):
        self.complaints = self.fir(f"out.bin --force --average 1 {flags}", name)
        return self.read("out.bin", dtype)


class Raw(Case):
    def test_each_type_by_its_extension_and_back(self):
        for extension, dtype, zero, scale in (
            ("CF32", "<f4", 0, 1),
            ("cfile", "<f4", 0, 1),
            ("f64", "<f8", 0, 1),
            ("cs16", "<i2", 0, 32768),
            ("i16", "<i2", 0, 32768),
            ("ci8", "i1", 0, 128),
            ("cu8", "u1", 128, 128),
        ):
            with self.subTest(extension):
                stored = (self.rng.integers(-128, 128, 1000) + zero).astype(dtype)
                stored.tofile(self.folder / f"in.{extension}")
                want = (stored.astype(float) - zero) / scale
                np.testing.assert_array_equal(self.copied(f"in.{extension}"), want)
                self.fir(f"in.{extension} out.{extension} --average 1")
                np.testing.assert_array_equal(self.read(f"out.{extension}", dtype), stored)

    def test_integers_are_rounded_and_clipping_is_counted(self):
        np.float32([0.6 / 32768, -1, 1, -7, np.nan]).tofile(self.folder / "in.f32")
        self.assertIn("3 values were clipped", self.fir("in.f32 out.i16 --average 1"))
        self.assertEqual(self.read("out.i16", "<i2").tolist(), [1, -32768, 32767, -32768, 0])

    def test_a_name_that_promises_something_else(self):
        np.ones(4, np.float32).tofile(self.folder / "in.f32")
        for name in "a.csv", "a.M4A", "a.npz":
            self.assertIn("raw samples, not", self.fir(f"in.f32 {name} --average 1", status=2))
        self.assertEqual(self.names(), ["in.f32"])
        (self.folder / "a.csv").write_text("0.5\n1.5\n")
        self.assertIn("is text", self.fir("a.csv b.f32 --format f32 --average 1", status=1))
        self.assertIn("its name says f32", self.fir("in.f32 b.f32 --average 1 --out-format i16"))

    def test_a_header_among_raw_samples_is_told(self):
        (self.folder / "in.i16").write_bytes(wav_header(44, 8) + bytes(8))
        self.assertEqual(len(self.copied("in.i16")), 26)
        self.assertIn("begins with a header (WAV)", self.complaints)

    def test_real_captures(self):
        for name, dtype, scale in (
            ("enocean.cf32", "<f4", 1),
            ("homematic.ci16", "<i2", 32768),
            ("ook_overshoot.ci8", "i1", 128),
        ):
            want = self.recording(f"iq/{name}", dtype) / scale
            np.testing.assert_array_equal(self.copied(qa.RECORDINGS / "iq" / name), want)

    def test_a_missing_file_and_a_folder_are_named(self):
        (self.folder / "folder.wav").mkdir()
        for name, cause in ("absent.f32", "No such file"), ("folder.wav", "Is a directory"):
            self.assertIn(f"{name}: {cause}", self.fir(f"{name} out.f32 --average 1", status=1))


class Npy(Case):
    def test_every_order_and_shape_comes_back_the_same(self):
        shapes = (2000,), (2000, 1), (2000, 3), (1, 50), (3, 2000)
        for shape, dtype, order in itertools.product(shapes, ("<f4", ">f8", ">c8"), "CF"):
            with self.subTest(shape=shape, dtype=dtype, order=order):
                x = self.white(dtype[1], np.prod(shape)).reshape(shape).astype(dtype, order)
                np.save(self.folder / "in.npy", x)
                self.fir("in.npy out.npy --force --average 2 --length causal")
                axis = int(np.argmax(shape))
                want = x - np.diff(x, axis=axis, prepend=0) / 2
                self.assert_near(np.load(self.folder / "out.npy"), want)

    def test_what_is_no_recording_is_refused(self):
        np.save(self.folder / "cube.npy", np.zeros((2, 2, 2)))
        np.save(self.folder / "whole.npy", np.zeros(100))
        (self.folder / "cut.npy").write_bytes((self.folder / "whole.npy").read_bytes()[:-1])
        for name in "cube.npy", "cut.npy":
            self.assertIn(name, self.fir(f"{name} out.f32 --average 1", status=1))


class Sound(Case):
    def test_real_wav_files(self):
        self.recording("wav/expected.tsv", np.uint8)
        table = (qa.RECORDINGS / "wav/expected.tsv").read_text().splitlines()
        for row in csv.DictReader(table, delimiter="\t"):
            path = qa.RECORDINGS / "wav" / row["file"]
            with self.subTest(row["file"]):
                if row["result"] == "refuse":
                    self.assertIn(path.name, self.fir("out.f32 --average 1", path, status=1))
                    continue
                y = self.copied(path)
                first = np.float64(row["first_samples"].split())
                np.testing.assert_allclose(y[: len(first)], first, atol=1e-7)
                self.assertEqual(len(y), int(row["frames"]) * int(row["channels"]))
                self.fir("copy.wav --force --average 1", path)
                np.testing.assert_allclose(self.copied("copy.wav"), y, atol=1e-7)

    def test_a_recorder_that_was_stopped(self):
        x = self.white("s", 2000)
        lengths = (0, 0), (8, 0), (36, 0), (2**32 - 1, 2**32 - 1), (0x7FFFF024, 0x7FFFF000)
        headers = [wav_header(*pair, 2) for pair in (*lengths, (90_036, 90_000), (436, 400))]
        unfinished = b"ds64" + struct.pack("<I", 28) + bytes(28)
        headers.append(wav_header(2**32 - 1, 2**32 - 1, 2, b"RF64", unfinished))
        for header in headers:
            with self.subTest(header):
                (self.folder / "IN.WAV").write_bytes(header + x.tobytes() + b"\1")
                np.testing.assert_array_equal(self.copied("IN.WAV"), x / 32768)
                self.assertRegex(self.complaints, "but it has 4001\n.*no whole sample")

    def test_what_follows_the_samples_is_not_taken_for_them(self):
        tags = b"LIST" + struct.pack("<I", 4) + b"INFO"
        for count, after, complaint in (
            (0, tags, "^.*holds no samples.*$"),
            (4, tags, ""),
            (4, b"\xff" * 128, "128 bytes"),
        ):
            header = wav_header(36 + 2 * count + len(after), 2 * count)
            (self.folder / "in.wav").write_bytes(header + bytes(2 * count) + after)
            self.assertEqual(len(self.copied("in.wav")), count)
            self.assertRegex(self.complaints, complaint or "^$")

    def test_a_tag_after_the_last_chunk_is_not_taken_for_samples(self):
        (self.folder / "in.wav").write_bytes(wav_header(44, 8) + bytes(8) + b"TAG" + b"x" * 125)
        self.assertEqual(self.copied("in.wav").tolist(), [0] * 4)

    def test_files_past_four_gibibytes(self):
        size, step = 2**32 + 2**20, 2**18
        lengths = b"ds64" + struct.pack("<IQQQI", 28, size + 72, size, size // 8, 0)
        for header in (
            wav_header(2**32 - 1, 2**32 - 1, 4, b"RF64", lengths),
            wav_header(36 + 2**20, 2**20, 4),
        ):
            # Doubles, so that there are few samples to filter.
            layout = struct.pack("<HHIIHH", 3, 1, 8000, 64000, 8, 64)
            with open(self.folder / "in.wav", "wb") as file:
                file.write(header[:-24] + layout + header[-8:])
                file.seek(size - 8 * step, 1)
                file.write(np.full(step, 0.5).tobytes())
            y = self.copied("in.wav", f"--decimate {step}")
            self.assertEqual((len(y), y[-1], y[:-1].any()), (size // 8 // step + 1, 0.5, False))

    def test_the_encoding_is_kept_exactly_and_clipping_is_reported(self):
        (self.folder / "twice.txt").write_text("2\n")
        for width in 1, 2, 3:
            with wave.open(str(self.folder / "in.wav"), "wb") as file:
                file.setparams((2, width, 44100, 0, "NONE", ""))
                file.writeframes(self.rng.bytes(2 * width * 1000))
            self.assertEqual(self.fir("in.wav out.wav --force --average 1"), "")
            self.assertEqual(*(self.read(n, np.uint8).tolist() for n in ("out.wav", "in.wav")))
            self.assertIn("were clipped", self.fir("in.wav out.wav --force --taps twice.txt"))
            x = self.copied("in.wav")
            want = np.clip(2 * x, -1, 1 - 2.0 ** (1 - 8 * width))
            np.testing.assert_array_equal(self.copied("out.wav"), want)

    def test_other_formats_and_iq(self):
        x = self.white("s", 20_000)
        x.tofile(self.folder / "in.ci16")
        for name in "a.flac", "a.aiff", "a.w64", "a.rf64", "a.caf", "a.mat", "a.nist", "a.wav":
            with self.subTest(name):
                self.fir(f"in.ci16 {name} --average 1 --rate 48k")
                self.fir(f"{name} out.cf32 --iq --average 1 --force")
                np.testing.assert_array_equal(self.read("out.cf32"), x / 32768)

    def test_a_file_cut_short_gives_the_samples_that_it_has(self):
        self.white("s", 9000).tofile(self.folder / "in.i16")
        for name in "a.aiff", "a.w64", "a.au":
            with self.subTest(name):
                self.fir(f"in.i16 {name} --average 1 --rate 8k")
                whole = self.copied(name)
                self.assertEqual(self.complaints, "")
                (self.folder / name).write_bytes((self.folder / name).read_bytes()[:-12000])
                np.testing.assert_array_equal(self.copied(name), whole[:6000])

    def test_an_ogg_stream_is_read_as_far_as_it_goes(self):
        self.white("s", 90_000).tofile(self.folder / "in.i16")
        self.fir("in.i16 a.ogg --average 1 --rate 48k")
        self.assertEqual((len(self.copied("a.ogg")), self.complaints), (90_000, ""))
        (self.folder / "cut.ogg").write_bytes((self.folder / "a.ogg").read_bytes()[:-9000])
        self.assertLess(len(self.copied("cut.ogg")), 90_000)

    def test_what_cannot_be_written_is_refused_and_leaves_nothing(self):
        np.zeros(1800, np.float32).tofile(self.folder / "in.f32")
        for words, cause in (
            ("a.sd2", ".sd2 file cannot be written"),
            ("a.xi", ".xi file cannot be written"),
            ("a.mp2", "cannot (write|be written)"),
            ("a.flac --out-format f32", "cannot be written as f32"),
            ("a.flac --channels 9", "cannot hold 9 channels"),
            ("a.opus --decimate 5", "a.opus: .*rate"),
        ):
            with self.subTest(words):
                said = self.fir(f"in.f32 {words} --average 1 --rate 48k", status=2)
                self.assertRegex(said, cause)
                self.assertEqual(self.names(), ["in.f32"])

    def test_a_rate_that_is_not_whole_is_reported(self):
        np.zeros(100, np.float32).tofile(self.folder / "in.f32")
        self.assertIn("as 2667", self.fir("in.f32 out.wav --average 1 --rate 8k --decimate 3"))

    def test_a_rate_with_a_prefix_and_decimals_is_whole(self):
        np.zeros(100, np.float32).tofile(self.folder / "in.f32")
        self.assertEqual(self.fir("in.f32 out.wav --average 1 --rate 2.01M"), "")


class SigMF(Case):
    def save(self, data, captures=(), annotations=(), **fields):
        tree = {
            "global": {f"core:{key}": value for key, value in fields.items()},
            "captures": [{f"core:{k}": v for k, v in entry.items()} for entry in captures],
            "annotations": [{f"core:{k}": v for k, v in entry.items()} for entry in annotations],
        }
        (self.folder / "in.sigmf-meta").write_text(json.dumps(tree))
        (self.folder / "in.sigmf-data").write_bytes(data)

    def written(self):
        return json.loads((self.folder / "out.sigmf-meta").read_text())

    def test_every_datatype(self):
        for kind, number, order in itertools.product(
            "rc", ("f32", "f64", "i32", "i16", "i8", "u32", "u16", "u8"), ("_le", "_be")
        ):
            bits = int(number[1:])
            name = kind + number + (order if bits > 8 else "")
            scale = 1 if number[0] == "f" else 2 ** (bits - 1)
            want = self.rng.integers(-128, 128, 60) / 128
            stored = (want + (number[0] == "u")) * scale
            dtype = f"{'<' if order == '_le' else '>'}{number[0]}{bits // 8}"
            self.save(stored.astype(dtype).tobytes(), datatype=name, num_channels=3)
            with self.subTest(name):
                np.testing.assert_array_equal(self.copied("in.sigmf-data", "--device cpu"), want)

    def test_headers_and_trailers_are_skipped_and_not_passed_on(self):
        x = self.white("f", 30)
        data = b"abc" + x[:10].tobytes() + b"defgh" + x[10:].tobytes() + b"ij"
        captures = [{"sample_start": 0, "header_bytes": 3}, {"sample_start": 5, "header_bytes": 5}]
        self.save(
            data,
            captures,
            datatype="rf32_le",
            num_channels=2,
            trailing_bytes=2,
            sha512="0",
            collection="all",
        )
        self.fir("in.sigmf-meta out.sigmf-data --average 1")
        np.testing.assert_array_equal(self.read("out.sigmf-data"), x)
        self.assertNotRegex(json.dumps(self.written()), "_bytes|sha512|collection")

    def test_rate_frequencies_and_positions_follow_the_samples(self):
        burst = {"sample_start": 101, "sample_count": 50, "freq_lower_edge": 9e3, "label": "é"}
        for tuning, edge in ({"frequency": 1e9}, 9e3), ({}, 7e3):
            for length, start, count, retune in ("same", 25, 13, 125), ("causal", 27, 14, 128):
                captures = [{"sample_start": at, **tuning} for at in (0, 500)]
                self.save(bytes(4000), captures, [burst], datatype="ci16_le", sample_rate=48e3)
                flags = f"--average 21 --decimate 4 --shift 2k --length {length}"
                self.fir(f"in.sigmf-meta out.sigmf-meta --force {flags}")
                tree = self.written()
                self.assertEqual(tree["global"]["core:sample_rate"], 12e3)
                self.assertEqual(tree["global"]["core:datatype"], "cf32_le")
                self.assertEqual(
                    [list(capture.values()) for capture in tree["captures"]],
                    [[at, *(hertz + 2e3 for hertz in tuning.values())] for at in (0, retune)],
                )
                self.assertEqual(list(tree["annotations"][0].values()), [start, count, edge, "é"])

    def test_real_recordings(self):
        logo = self.recording("sigmf/sigmf_logo.sigmf-data", "<i2")
        folder = qa.RECORDINGS / "sigmf"
        np.testing.assert_array_equal(self.copied(folder / "sigmf_logo.sigmf-meta"), logo / 32768)
        for name in "adsb_offair_2m", "dmr_call_48k":
            want = self.recording(f"sigmf/{name}.sigmf-data", "<f4")
            np.testing.assert_array_equal(self.copied(folder / f"{name}.sigmf-meta"), want)
        broken = folder / "ntia_scos_no_data.sigmf-meta"
        self.assertIn('"rf16"', self.fir("out.f32 --average 1", broken, status=1))

    def test_broken_metadata_is_named(self):
        for fields, cause in (
            ({}, "core:datatype is null"),
            ({"datatype": "cf32_le", "sample_rate": "fast"}, "core:sample_rate"),
            ({"datatype": "cf32_le", "num_channels": 0}, "core:num_channels"),
            ({"datatype": "cf32_le", "trailing_bytes": 9}, "core:trailing_bytes"),
            ({"datatype": "cf32_le", "dataset": "other.bin"}, "other.bin"),
        ):
            self.save(bytes(8), **fields)
            self.assertIn(cause, self.fir("in.sigmf-meta out.bin --average 1", status=1))


if __name__ == "__main__":
    qa.main()
