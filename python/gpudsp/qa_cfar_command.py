# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_cfar, as a shell runs it."""

import gzip
import os
import select

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr

WINDOW = "--train 4 --guard 1"
HEADER = "frame,row,col,power,noise,snr_db"


class CfarCommand(qa.CommandCase):
    def launch(self, words, **options):
        return self.spawn("gpudsp_cfar", *words.split(), **options)

    def cfar(self, words, stdin=b"", **options):
        with self.launch(words, **options) as process:
            out, errors = process.communicate(stdin)
        return process.returncode, (out or b"").decode(), errors.decode()

    def scene(self, *shape):
        cells = self.powers(*shape)
        cells.flat[self.rng.choice(cells.size, 12, replace=False)] = 100 * np.arange(3, 15)
        return cells

    def found(self, frames, peaks=False, **settings):
        settings = {"train": 4, "guard": 1} | settings
        hits = gpudsp.kernel.cfar_2d(*frames.shape[-2:], **settings).find(frames, peaks=peaks)
        return hits[np.argsort(hits["frame"], kind="stable")]

    def assert_lists(self, words, want, warning="^$", stdin=b""):
        with self.subTest(words):
            status, out, errors = self.cfar(words, stdin)
            self.assertRegex(errors, warning)
            self.assertEqual((status, out.splitlines()[0]), (0, HEADER))
            self.assertGreater(len(want), 0)
            got = np.genfromtxt(out.splitlines(), delimiter=",", names=True, ndmin=1)
            for name in "frame", "row", "col":
                self.assertEqual(got[name].tolist(), want[name].tolist())
            self.assert_near(got["power"], want["power"])
            self.assert_near(got["noise"], want["noise"])
            snr = 10 * np.log10(want["power"] / want["noise"])
            self.assertLess(abs(got["snr_db"] - snr).max(), 1e-3)

    def assert_fails(self, words, status, cause, stdin=b""):
        with self.subTest(words):
            done = self.cfar(words, stdin)
            self.assertEqual(done[:2], (status, ""))
            self.assertRegex(done[2], cause)

    def test_one_target_in_a_flat_map(self):
        (self.folder / "a.csv").write_text("2,2,2,2\n2,2,200,2\n2,2,2,2\n")
        done = self.cfar("a.csv --train 1 --guard 0 --factor 5")
        self.assertEqual(done, (0, f"{HEADER}\n0,1,2,200,2,20.000\n", ""))

    def test_each_option_reaches_the_detector(self):
        np.save(self.folder / "a.npy", cells := self.scene(40, 60))
        for settings in (
            {"train": (2, 6), "guard": (0, 3), "edge": ("wrap", "clamp"), "pfa": 0.02},
            {"window": "cross", "method": "go", "factor": 2.5},
            {"method": "so", "looks": 4},
            {"method": "os", "rank": 30, "pfa": 0.02},
        ):
            words = " ".join(
                f"--{name} {','.join(map(str, np.ravel(value)))}"
                for name, value in ({"train": 4, "guard": 1} | settings).items()
            )
            self.assert_lists(f"a.npy {words}", self.found(cells, **settings))
        self.assert_lists(f"a.npy {WINDOW} --pfa 0.2 --peaks", self.found(cells, True, pfa=0.2))

    def test_arrays_of_every_layout(self):
        cells = self.scene(3, 20, 30)
        voltages = np.sqrt(cells.astype(float)) * np.exp(2j * np.pi * self.rng.random(cells.shape))
        counts = (10 * cells).astype(">u2")
        for stored, power in (
            (cells.astype(">f8"), cells),
            (np.asfortranarray(cells), cells),
            (np.asfortranarray(voltages.reshape(60, 30)), cells.reshape(60, 30)),
            (counts, counts.astype(np.float32)),
        ):
            np.save(self.folder / "a.npy", stored)
            self.assert_lists(f"a.npy {WINDOW}", self.found(power))

    def test_frames_keep_their_numbers_across_batches(self):
        cells = self.scene(70, 256, 256)
        cells[-1, 5, 5] = 999
        cells.tofile(self.folder / "a.bin")
        want = self.found(cells)
        self.assert_lists(f"a.bin --shape 256x256 {WINDOW}", want)
        self.assert_lists(f"- --shape 256x256 {WINDOW}", want, stdin=cells.tobytes())

    def test_a_single_row_or_column_is_searched_along_itself(self):
        row = self.scene(1, 500)
        np.save(self.folder / "a.npy", row[0])
        np.savetxt(self.folder / "column.csv", row[0])
        row.tofile(self.folder / "a.f32")
        for edge in "shrink", "wrap", "clamp":
            want = self.found(row, train=(0, 4), guard=(0, 1), edge=("shrink", edge))
            self.assert_lists(f"a.npy {WINDOW} --edge {edge}", want)
        want = self.found(row, train=(0, 4), guard=(0, 1))
        self.assert_lists(f"a.f32 {WINDOW}", want, "one row, 1x500")
        self.assert_lists(f"column.csv {WINDOW}", self.found(row.T, train=(4, 0), guard=(1, 0)))
        self.assert_lists(f"a.npy {WINDOW} --shape 10x25", self.found(row.reshape(2, 10, 25)))

    def test_text_matrices(self):
        cells = (self.scene(12, 40) * 16).round() / 16
        rows = [",".join(map(str, row)) for row in cells]
        plain, numbers = "\n".join(rows), ",".join(map(str, range(40)))
        numbered = "\n".join(f"{index},{row}" for index, row in enumerate(rows))
        for text, warning in (
            ("\ufeffPower map\r\n" + plain.replace("\n", ",\r\n") + ",", "^$"),
            (plain.replace(",", ";").replace(".", ","), "^$"),
            (np.array2string(cells, threshold=1000), "^$"),
            ("A = [" + plain.replace("\n", ";\n") + "];", "^$"),
            (f",{numbers}\n{numbered}", "^$"),
            (f",{numbers}\n{numbered}".replace(",", "\t"), "^$"),
            (plain.replace("\n", "\n" + "," * 39 + "\n", 1), "line 3: the empty or comment line"),
            (plain.replace("\n", "\n\n", 1), "line 3: the empty or comment line"),
        ):
            (self.folder / "a.CSV").write_bytes(text.encode())
            self.assert_lists(f"a.CSV {WINDOW}", self.found(cells), warning)

    def test_a_row_of_labels_is_refused(self):
        cells = self.scene(12, 40)
        labelled, path = np.c_[np.linspace(-3, 3, 12), cells], self.folder / "a.csv"
        axis, counted = (",".join(map(str, np.arange(40) * step)) for step in (0.05, 1))
        for header in f",{axis}", f"Speed (m/s),{axis}", f"{counted},40":
            np.savetxt(path, labelled, delimiter=",", header=header, comments="")
            self.assert_fails(f"a.csv {WINDOW}", 1, "line 1: .* delete it and give --columns")
        np.savetxt(path, labelled, delimiter=",")
        self.assert_lists(f"a.csv --columns 2- {WINDOW}", self.found(cells))

    def test_a_spectrum_or_a_log_is_one_column(self):
        column, n = self.scene(500, 1), np.arange(500)
        want = self.found(column, train=(4, 0), guard=(1, 0))
        for header, values, skipped in (
            ("hertz,power", [2.4e9 + 100 * n, column], "hertz"),
            ("power,frequency", [column, 2.4e9 + 100 * n], "frequency"),
            ("wavelength,power", [1 / (n + 1), column], "wavelength"),
            ("Frequency (Hz),Trace 1", [n, column], "frequency .hz."),
            (",x,power", [n, 1e6 + 1e3 * n, column], "x"),
            ("Time (s),frequency,y", [n / 50, n**2, column], "frequency"),
        ):
            values = np.column_stack(values)
            np.savetxt(self.folder / "a.txt", values, delimiter=",", header=header, comments="")
            self.assert_lists(f"a.txt {WINDOW}", want, f'column "{skipped}" is skipped')
        np.savetxt(self.folder / "a.txt", np.c_[n, column], header="x y")
        self.assert_fails(f"a.txt {WINDOW}", 1, "line 2: .* --columns")
        self.assert_lists(f"a.txt --columns y {WINDOW}", want)

    def test_named_columns(self):
        cells = self.scene(30, 20)
        for names in [f"range {n}" for n in range(20)], "ABCDEFGHIJKLMNOPQRST":
            np.savetxt(self.folder / "a.csv", cells, delimiter=",", header=",".join(names))
            self.assert_lists(f"a.csv {WINDOW}", self.found(cells))

        column = self.scene(500, 1)
        parts = np.sqrt(column.astype(float)) * [0.6, -0.8]
        for header in "re im", "Q I":
            np.savetxt(self.folder / "a.txt", parts, header=header)
            self.assert_lists(f"a.txt {WINDOW}", self.found(column, train=(4, 0), guard=(1, 0)))

    def test_values_do_not_decide_what_is_power(self):
        cells = self.scene(400, 3)
        np.savetxt(self.folder / "a.txt", cells, header="range doppler map")
        self.assert_fails(f"a.txt {WINDOW}", 1, "line 2: .* --columns")
        np.savetxt(self.folder / "a.txt", cells, header="I Q other")
        self.assert_lists(f"a.txt {WINDOW}", self.found(cells))

        cells = self.scene(400, 2)
        np.savetxt(self.folder / "a.txt", cells)
        self.assert_fails(f"a.txt {WINDOW}", 1, "line 1: .* --columns")
        self.assert_lists(f"a.txt --columns 1,2 {WINDOW}", self.found(cells))

        cells = self.scene(30, 30)
        cells[0] = 1e3 / np.arange(1, 31) ** 4
        for clutter in cells, cells.T.copy():
            np.savetxt(self.folder / "a.txt", clutter)
            self.assert_lists(f"a.txt {WINDOW}", self.found(clutter))

    def test_unsigned_samples_of_a_radio_count_from_their_middle(self):
        parts = self.rng.integers(-3, 4, (20, 30, 2))
        parts[7, 9] = -128, 127
        (parts + 128).astype("u1").tofile(self.folder / "a.cu8")
        want = self.found(np.float32((parts**2).sum(2)))
        self.assert_lists(f"a.cu8 --shape 20x30 {WINDOW}", want)

    def test_a_window_without_training_cells_is_told(self):
        np.save(self.folder / "a.npy", self.scene(20, 30))
        self.assertIn("whole 20x30 frame", self.cfar("a.npy --train 4 --guard 19,29")[2])
        for words in "--guard 19,28", "--guard 19,29 --edge clamp":
            self.assertEqual(self.cfar(f"a.npy --train 4 {words}")[::2], (0, ""))
        np.save(self.folder / "a.npy", self.scene(50))
        self.assert_fails("a.npy --train 8,0 --guard 1,0", 2, "is 1x50, .* along its length")

    def test_a_slope_is_not_taken_for_an_axis(self):
        cells = np.add.outer(np.arange(12) / 4, np.arange(40) / 8).astype(np.float32) + 1
        cells[6, 20] = 900
        np.savetxt(self.folder / "a.csv", cells)
        self.assert_lists(f"a.csv {WINDOW}", self.found(cells))

    def test_decibels(self):
        cells = self.scene(30, 30)
        np.save(self.folder / "a.npy", 10 * np.log10(cells.astype(float)))
        self.assert_lists(f"a.npy {WINDOW} --db", self.found(cells))
        self.assertRegex(self.cfar(f"a.npy {WINDOW}")[2], r"\A.*negative.*--db\n\Z")

    def test_unusable_cells_and_bytes_are_told(self):
        cells = self.scene(30, 30)
        (self.folder / "a.f32").write_bytes(cells.tobytes() + bytes(7))
        want = self.found(cells)
        self.assert_lists(f"a.f32 --shape 30x30 {WINDOW}", want, "last 7 bytes")
        self.assert_lists(f"- --shape 30x30 {WINDOW}", want, "last 7", cells.tobytes() + bytes(7))
        cells[0, 0] = np.nan
        self.assert_lists(f"- --shape 30x30 {WINDOW}", self.found(cells), "NaN", cells.tobytes())

    def test_powers_below_float32_and_a_second_array_are_told(self):
        cells = self.scene(30, 30)
        np.save(self.folder / "a.npy", 1e-60 * cells.astype(float))
        self.assertIn("too small for float32", self.cfar(f"a.npy {WINDOW}")[2])
        with open(self.folder / "a.npy", "wb") as file:
            np.save(file, cells)
            np.save(file, cells)
        self.assert_lists(f"a.npy {WINDOW}", self.found(cells), "3728 bytes follow its first")

    def test_other_formats_are_not_read_as_raw_samples(self):
        cells = self.scene(30, 30)
        for name in "spaced.dat", "spaced.f32":
            np.savetxt(self.folder / name, cells)
        np.savetxt(self.folder / "marked.dat", cells, delimiter=";", encoding="utf-8-sig")
        (self.folder / "a.gz").write_bytes(gzip.compress(cells.tobytes()))
        (self.folder / "hdf.dat").write_bytes(b"\x89HDF\r\n\x1a\n" + cells.tobytes())
        (self.folder / "a.mat").write_bytes(b"MATLAB 5.0" + cells.tobytes())
        top = gr.top_block()
        path = str(self.folder / "meta.f32")
        sink = blocks.file_meta_sink(4, path, 1, 1, blocks.GR_FILE_FLOAT, False)
        top.connect(qa.source_of(cells.ravel()), sink)
        top.run()
        sink.close()
        for name, cause in (
            *((name, "looks like text") for name in ("spaced.dat", "spaced.f32", "marked.dat")),
            ("a.gz", "gzip -dc"),
            ("hdf.dat", "h5py"),
            ("a.mat", "writematrix"),
            ("meta.f32", "File Meta Sink"),
        ):
            self.assert_fails(f"{name} --shape 10x10 {WINDOW}", 1, cause)

    def test_infinite_cells_have_a_plain_snr(self):
        cells = np.array([np.inf, np.inf, 1, 1, np.inf, 1], np.float32).tobytes()
        lines = self.cfar("- --shape 1x6 --train 1 --guard 0 --factor 9", cells)[1].split()
        want = ["0,0,0,inf,inf,nan", "0,0,1,inf,inf,nan", "0,0,4,inf,1,inf"]
        self.assertEqual(sorted(lines[1:]), want)

    def test_a_pipe_is_answered_frame_by_frame_until_its_reader_leaves(self):
        frame = np.array([1, 1, 100, 1, 1], np.float32).tobytes()
        with self.launch("- --shape 1x5 --train 2 --guard 0 --factor 9", bufsize=0) as process:
            process.stdin.write(frame[:7])
            process.stdin.write(frame[7:])
            for want in HEADER, "0,0,2,100,1,20.000":
                self.assertTrue(select.select([process.stdout], [], [], 20)[0])
                self.assertEqual(process.stdout.readline().decode(), want + "\n")
            process.stdout.close()
            process.stdin.write(frame)
            self.assertEqual((process.wait(20), process.stderr.read()), (0, b""))

    def test_wrong_calls(self):
        np.save(self.folder / "a.npy", np.ones((8, 8), complex))
        for words, cause in (
            ("--guard 1", "--train is missing"),
            ("--train 1,2,3 --guard 1", "--train"),
            (f"{WINDOW} --method mean", "ca.*go.*so.*os"),
            (f"{WINDOW} --pfa 2", "pfa"),
            (f"{WINDOW} --edge wrap", "wrap"),
            (f"{WINDOW} --shape 8", "ROWSxCOLS"),
            (f"{WINDOW} --shape 4x16", "which is 8x8"),
            (f"{WINDOW} --db", "complex"),
            (f"{WINDOW} --device gpu", "device"),
        ):
            self.assert_fails(f"a.npy {words}", 2, cause)

    def test_failed_jobs(self):
        np.save(self.folder / "four.npy", np.ones((2, 2, 2, 2)))
        np.save(self.folder / "good.npy", np.ones((9, 9)))
        (self.folder / "ragged.csv").write_text("1,2,3\n4,5,6\n7,8\n")
        (self.folder / "short.f32").write_bytes(bytes(40))
        np.save(self.folder / "objects.npy", np.array([None]))
        np.savez(self.folder / "many.npz", np.ones(3))
        (self.folder / "cut.npy").write_bytes((self.folder / "good.npy").read_bytes()[:-1])
        (self.folder / "empty.npy").touch()
        for words, cause in (
            *((f"{n}.npy", f"{n}.npy: .* numpy.save") for n in ("objects", "cut", "empty")),
            ("many.npz", "not one whole array"),
            ("absent.npy", "absent.npy: No such file"),
            ("four.npy", "1 to 3"),
            ("ragged.csv", "ragged.csv, line 3"),
            ("short.f32 --shape 4x4", "one frame needs 64"),
            ("- --shape 4x4", "first whole frame"),
            ("good.npy --device cuda:99", "cuda:99"),
        ):
            self.assert_fails(f"{words} {WINDOW}", 1, cause)
        self.assert_fails(f"- --shape 2x2 {WINDOW}", 1, "looks like text", b"1.5,2.5\n" * 9)

        with open("/dev/full", "wb") as full:
            status, _, errors = self.cfar(f"good.npy {WINDOW}", stdout=full)
        self.assertEqual((status, "No space" in errors), (1, True))
        preference = os.environ | {"GR_CONF_GPUDSP_DEVICE": "cuda:99"}
        self.assertIn("preference", self.cfar(f"good.npy {WINDOW}", env=preference)[2])


if __name__ == "__main__":
    qa.main()
