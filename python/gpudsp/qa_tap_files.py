# SPDX-License-Identifier: GPL-3.0-or-later
"""Tap files as programs and people save them, seen in gpudsp_fir's impulse response."""

import io
import struct
import subprocess
import wave

import numpy as np
import qa_support as qa

REAL = [0.25, -0.5, 0.125]
COMPLEX = [1 + 2j, 3.5 - 1j, -0.5 + 0.25j]
DESIGN = "restype,fir\r\nfs,32000.0\r\nfilttype,lpf\r\nntaps,3\r\ntaps,"


def written_by(save, values, **options):
    file = io.BytesIO()
    save(file, values, **options)
    return file.getvalue()


def octave(kind, numbers, name="h"):
    return f"# name: {name}\n# type: {kind}\n# rows: 1\n# columns: 3\n{numbers}\n\n\n"


def wav_of(samples, channels=1):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((channels, 2, 48_000, 0, "NONE", ""))
        sound.writeframes((np.array(samples) * 32768).astype("<i2").tobytes())
    return file.getvalue()


class TapFiles(qa.CommandCase):
    def response(self, content, name, flags=()):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = qa.program("gpudsp_fir")
        return subprocess.run(
            [command, "-", "-", "--format", "cf32", "--length", "full", "--taps", name, *flags],
            input=np.complex64(1).tobytes(),
            capture_output=True,
            cwd=self.folder,
            check=False,
        )

    def assert_read(self, content, want, warning="^$", name="h.csv", flags=()):
        with self.subTest(content[:80]):
            done = self.response(content, name, flags)
            self.assertRegex(done.stderr.decode(), warning)
            self.assertEqual(done.returncode, 0)
            self.assert_near(np.frombuffer(done.stdout, np.complex64), np.array(want))

    def assert_not_read(self, content, cause, name="h.csv"):
        with self.subTest(content[:80]):
            done = self.response(content, name)
            self.assertEqual((done.returncode, done.stdout), (1, b""))
            self.assertRegex(done.stderr.decode(), f"{name}.*{cause}")

    def test_lists_and_tables(self):
        for text in (
            "0.25\r-.5\r+1.25E-1",
            "\ufeff0.25, \u22120.5, 0.125,\r\n\r\n",
            "0.25\t-0.5\t0.125 # three",
            "0.25,\n-0.5,\n0.125,\n",
            "########\n#FS,48000\n#NOTE! odd\n0.25#first\n-0.5 #CENTRE\n0.125, # 3\n",
            "#DATE:12/03/2024\n#S/N: 12\n#A/D 16\n#I/Q\n0.25\t#B0\n-0.5\t#CENTRE\n0.125\t#[2]",
            "#,taps\n0,0.25\n1,-0.5\n2,0.125\n",
            "```\n(0.25, -0.5,\n 0.125)\n```\n",
            "% low-pass\nh = [0.25; -0.5; 0.125]; % odd\n",
            "h = [0.25 -0.5 ...\n 0.125];",
            "/* 3 taps,\n 2 lines */\nconst float h[3] = {\n 0.25f, -0.5f, // 7\n 0.125f };",
            "[np.float64(0.25), np.float64(-0.5), np.float64(0.125)]",
            "Low-pass\n\ntaps\n0.25\n-0.5\n0.125\n",
            "sep=;\n0,25;-0,5;0,125\n;;\n",
            "0,25;\n-0,5;\n0,125;\n",
            "0,25\t-0,5\t0,125",
            '"0,25"\n"-0,5"\n"0,125"\n',
            ",0.25\n,-0.5\n,0.125\n",
            ",0\n0,0.25\n1,-0.5\n2,0.125\n",
            '"","x"\n"1",0.25\n"2",-0.5\n"3",0.125\n',
            ",0,1,2\n0,0.25,-0.5,0.125\n",
            '"","V1","V2","V3"\n"1",0.25,-0.5,0.125\n',
            ",h\n5,0.25\n7,-0.5\n8,0.125\n",
            "0,25 -0,5 0,125",
            "# Generated FIR taps\n0.25 -0.5 0.125",
            "Low-pass at fs = 48000, 3 taps\n0.25\n-0.5\n0.125\n",
            "0.25\n-0.5\n0.125".encode("utf-32"),
            "\ufeffGain \u00b1 \U0001f4c8\r\n0.25\t\u22120.5\t0.125\r\n".encode("utf-16-le"),
            "\ufeff0.25\n-0.5\n0.125".encode("utf-16-be"),
            "# Created by Octave\n" + octave("float matrix", " 0.25 -0.5 0.125"),
            DESIGN + "0.25,-0.5,0.125\r\n",
        ):
            self.assert_read(text, REAL)
        self.assert_read("1,2,1", [1, 2, 1])
        self.assert_read("1,-1", [1, -1])

    def test_complex_values(self):
        for text in (
            "h = [1 + 2i, 3.5 - 1i, -0.5 + 0.25i];",
            "   1.0000 + 2.0000i   3.5000 - 1.0000i  -0.5000 + 0.2500i",
            "(1+2j) (3.5+-1j) (-0.5+0.25j)",
            "1+2i;3,5-1i;-0,5+0,25i",
            "Q,I\n2,1\n-1,3.5\n0.25,-0.5\n",
            "# real imag\n1 2\n3.5 -1\n-0.5 0.25\n",
            octave("complex matrix", " (1,2) (3.5,-1) (-0.5,0.25)"),
            DESIGN + "(1+2j),(3.5-1j),(-0.5+0.25j)\r\n",
        ):
            self.assert_read(text, COMPLEX)

    def test_what_numpy_prints_and_saves(self):
        for letter in "fc":
            taps = (self.white(letter, 23) * 8).round() / 8
            for text in str(taps), repr(taps), str(taps.tolist()), written_by(np.savetxt, taps):
                self.assert_read(text, taps)
            self.assert_read(taps.tobytes(), taps, name={"f": "h.F32", "c": "h.cf32"}[letter])
        for dtype in "<f4", ">f8", ">c8", "<c16", "i1", ">u2", "<i4", ">i8":
            column = np.array([[1], [100], [3]], dtype)
            self.assert_read(written_by(np.save, column), [1, 100, 3], name="h.npy")
        for version in (2, 0), (3, 0):
            content = written_by(np.lib.format.write_array, np.array(REAL), version=version)
            self.assert_read(content, REAL, name="h.npy")

    def test_a_sound_file(self):
        self.assert_read(wav_of(REAL), REAL, name="room.wav")
        self.assert_not_read(wav_of(REAL * 2, channels=2), "2 channels", "room.wav")

    def test_a_skipped_column_or_line_is_told(self):
        for text, name in (
            ("n;h\n-1;0,25\n0;-0,5\n1;0,125\n", "n"),
            ("Taps,Time\n0.25,0.0\n-0.5,0.1\n0.125,0.2\n", "time"),
            ("Time (s),Amplitude\n0.0,0.25\n0.1,-0.5\n0.2,0.125\n", "time .s."),
            ("h,w\n0.25,1\n-0.5,1\n0.125,1\n", "w"),
        ):
            self.assert_read(text, REAL, f'column "{name}" is skipped')
        self.assert_read("j,I,Q\n0,1,2\n1,3.5,-1\n2,-0.5,0.25\n", COMPLEX, '"j" is skipped')
        self.assert_read("0.25\n\n-0.5\n0.125\n", REAL, "line 3: the empty or comment line")
        self.assert_read("# b\n0.25\n# a\n-0.5\n0.125\n", REAL, "line 4: the empty or comment")
        self.assert_read("fs = 8000\n0.25\n-0.5\n0.125\n", REAL, "line 1: .* as a title")
        self.assert_read("0\n0.25\n-0.5\n0.125\n", [0, *REAL], "line 1: .* pandas")
        self.assert_read(DESIGN + "0.25,-0.5\n", REAL[:2], "ntaps is 3, but 2 follow")

    def test_columns_are_chosen_by_the_flag_and_never_by_their_values(self):
        text = "b,a\n0.25,1\n-0.5,2\n0.125,3\n"
        for content in text, text.removeprefix("b,a\n"), "0 0.25\n1 -0.5\n2 0.125\n":
            self.assert_not_read(content, "line .: .* --columns")
        for columns, want in ("b", REAL), ("2", [1, 2, 3]), ("B,a", REAL + 1j * np.arange(1, 4)):
            self.assert_read(text, want, flags=["--columns", columns])
        for columns in "c", "0", "3", "2-1":
            done = self.response(text, "h.csv", ["--columns", columns])
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(b"from 1 to 2", done.stderr)

    def test_xilinx_coefficients(self):
        for text in (
            "; 3 taps\r\nRadix = 10;\r\nCoefData = 10,\r\n-20,\r\n127; the end\r\n",
            "radix=10\n;\ncoefdata=10,\n; the middle; or so\n-20,127\n;\n",
            "radix=16;\ncoefficient_width=8;\ncoefdata=\n0a,EC,\n7f;",
            "radix=2; in bits\ncoefficient_width=8;\ncoefdata=00001010 11101100 01111111;",
        ):
            self.assert_read(text, [10, -20, 127], name="h.coe")
        self.assert_not_read("coefdata=\n1;\n2;", "line 3: .* semicolon", "h.coe")
        self.assert_not_read("radix=16;\ncoefdata=0a,ec;", "line 2: .*coefficient_width", "h.coe")

    def test_what_is_ambiguous_or_wrong_is_refused_by_line(self):
        for text, cause in (
            ("0,25\n1,5\n2,125\n", "line 1: .*decimal commas need quotes"),
            ("0,25, -0,5, 0,125", "line 1: .* may be one number"),
            ("1 234,5;2\n", 'line 1: "1 234,5;2" is not a number'),
            ("0,25;0.5\n", "line 1: .* decimals or thousands"),
            ('"1,234"\n"5,678"\n', "line 1: .* decimals or thousands"),
            ("2.5\n1,000.5\n", "line 2: it has 2 cells"),
            ("Tap delay (ns),Gain\n0,0.25\n50,0.5\n100,0.25\n", "line 2: .* --columns"),
            ("0.5\n0.25 0.2\n", "line 2: it has 2 cells, not 1"),
            ("O.25\n0.5\n", 'line 1: "O.25" is not a number'),
            ("0.2S\n0.5\n", 'line 1: "0.2S" is not a number'),
            ("#N/A\n0.5\n", 'line 1: "#N/A" is not a number'),
            ("0.5\r\n#DIV/0!\r\n", 'line 2: "#DIV/0!" is not a number'),
            ("25%\n50%\n", 'line 1: "25%" is not a number'),
            ("1.0e-03 *\n0.5 0.25\n", "line 1: "),
            ("[1 2 1]/4", 'line 1: "/4" follows the array'),
            ("0.5,,0.25", 'line 1: "" is not a number'),
            ("n,h\n0,\n1,\n", 'line 2: "" is not a number'),
            ("[1 -2i]", "line 1: .* one number or two"),
            ("0.5\nnan\n", "line 2: .* not finite"),
            ("0.5\n1e39\n", "line 2: .* not finite as a float"),
            ("[0.5, 0.25,\n0.1", "line 2: the file ends within brackets"),
            ("b = [1 2]\na = [1 0.5]\n", "line 2: .* follows the array"),
            (str(np.ones(2000)), "line 1: NumPy did not print"),
            ("[1. 1. 1. ...\n 1. 1. 1.]", "line 1: NumPy did not print"),
            ("restype,iir\nb,1.0,2.0\na,1.0,0.5\n", "line 1: only an FIR filter"),
            ("restype,fir\n,, # nothing\n", "no row of"),
            ("taps\n", "no numbers"),
            *(
                (f"{first}\n0.2\n", "line 1: .* not a number")
                for first in ("\u20130.1", "'-1e-3", "=1/4")
            ),
            ("taps: 0.1 0.2 0.3\n0.4 0.5 0.6", "line 1: .* not a number"),
            ("# FIR filter coefficients\n0.1 0.2 0.3\n0.4 0.5 0.6", "line 2: .* --columns"),
            ("[1 0.1\n 2 0.5\n 3 0.2]", "line 1: .* --columns"),
            ("0,0.1,\n1,0.2,\n2,0.3", "line 1: .* --columns"),
            ("n\n0\n1\n2\n", "line 2: .* --columns"),
            ("0.25\n(0.5)\n", "line 2: .* is not a number"),
            ("h\n\uff10.\uff15\n0.5\n", "line 2: .* is not a number"),
            ('h\n""\n0.5\n', "line 2: .* not finite"),
            ("first,0.5\nsecond,0.25\n", "line 1: .* --columns"),
            ("0.5\n".encode("utf-16-le"), "not UTF-8"),
            ("CoefData = 10,\n20,\n10;\n", "line 1: .* is not a number"),
            ("h = 0.25 0.5\n0.25\n", "line 1: .* is not a number"),
            (octave("matrix", "1\n2") + octave("scalar", "8000", "fs"), "line 10: only one"),
            (octave("double_range", "1 5 1"), "line 2: .* plain rows"),
        ):
            self.assert_not_read(text, cause)

    def test_an_error_mark_is_not_taken_for_a_comment(self):
        for mark in "#SPILL!", "#NOM?", "#N/D", "#NB", "#\u00a1VALOR!", "1.#INF", "-1.#IND00":
            for text in "{}\n0.5\n", "0.5 {} 0.5", "0.5 {0} {0}", "0.5,{},0.5", '0.5;"{}"':
                self.assert_not_read(text.format(mark), "line 1: .*#.* is not a number")
        for text in "0.5,########", "########,0.5\n0.5,0.5", "0.5\t#YOK\t0.5":
            self.assert_not_read(text, "line 1: .*#.* is not a number")
        self.assert_not_read("0.5\n#N/A Requesting Data\n", "line 2: it has 3 cells")

    def test_arrays_that_are_not_taps(self):
        for values, cause in (
            (np.ones(3, np.float16), "float16"),
            (np.array([None]), "Python objects"),
            (np.ones(3, "f4,f4"), "structured"),
            (np.ones((2, 3)), r"shape is \(2, 3\)"),
            (np.ones(0), "no taps"),
            (np.array([1, 1e300]), "tap 1"),
        ):
            self.assert_not_read(written_by(np.save, values), cause, "h.npy")
        whole = written_by(np.save, np.ones(3))
        self.assert_not_read(whole[:-1], "truncated", "h.npy")
        self.assert_not_read(whole[:40], "truncated", "h.npy")
        huge = whole.replace(b"(3,), }" + b" " * 20, b"(4294967296,4294967296), } ")
        self.assert_not_read(huge, "larger than any file", "h.npy")
        self.assert_not_read(written_by(np.savez, np.ones(3)), "archive", "h.npz")

    def test_a_matlab_file_is_not_taken_for_sound(self):
        content = b"".join(
            struct.pack("<5i2s", 0, 1, len(row), 0, 2, name) + np.float64(row).tobytes()
            for name, row in ((b"f", [48e3]), (b"h", REAL))
        )
        self.assert_not_read(content, "writematrix", "h.mat")

    def test_the_limit(self):
        many = 2**22 + 1
        self.assert_not_read("1\n" * many, r"2\^22")
        self.assert_not_read(bytes(4 * many), r"2\^22", "h.f32")
        self.assert_not_read(written_by(np.save, np.ones(many, "i1")), r"2\^22", "h.npy")


if __name__ == "__main__":
    qa.main()
