# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples of the README and the manual."""

import contextlib
import importlib.util
import io
import re
import shutil
import unittest

import qa_support as qa


def output_of(page):
    (code,) = blocks_of(page, "python")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, {})
    return code, printed.getvalue().splitlines()


class Manual(qa.Case):
    def test_the_readme_brings_its_tone_down(self):
        self.assertEqual(output_of("README.md")[1], [f"{qa.device()} 1.0"])

    def test_the_spectrum_holds_its_tone(self):
        self.assertEqual(output_of("docs/array-blocks.md")[1], ["0.25"])

    def test_the_radar_finds_its_target(self):
        self.assertEqual(output_of("docs/radar.md")[1], ["[1500.] [-40.]"])

    def test_the_array_examples_print_what_their_comments_say(self):
        code, lines = output_of("docs/arrays.md")
        self.assertEqual(lines, re.findall("  # (.*)", code))


def blocks_of(page, language):
    return re.findall(f"```{language}\n(.*?)```", (qa.ROOT / page).read_text(), re.S)


def words_of(line):
    """Numbers are as good as their first two digits, since devices round differently."""
    return [f"{float(w):.1e}" if re.fullmatch(r"-?\d+\.\d+", w) else w for w in line.split()]


class Shell(qa.CommandCase):
    def shell(self, line):
        if not importlib.util.find_spec("matplotlib"):
            line = re.sub(r" --plot \S+", "", line)
        done = self.call("sh", "-c", f'PATH="$GPUDSP_BIN:$PATH"; {line}')
        return (done.stdout + done.stderr).replace(qa.device(), "cpu")

    def test_transcripts_print_what_they_show(self):
        for name in "cfar", "radar", "scan":
            (transcript,) = blocks_of(f"docs/gpudsp_{name}.md", "console")
            commands = re.findall(r"^\$ (.*)", transcript, re.M)
            printed = [words_of(line) for line in self.shell("; ".join(commands)).splitlines()]
            for line in transcript.splitlines()[len(commands) :]:
                if line != "...":
                    self.assertIn(words_of(line), printed)

    def test_the_lines_for_recordings_make_their_files(self):
        self.white("c", 400_000).tofile(self.folder / "noise.cf32")
        self.fir("noise.cf32 capture.sigmf-meta --average 1 --rate 2M")
        self.fir("noise.cf32 voice.wav --average 1 --rate 48k")
        self.fir("noise.cf32 band.sigmf-meta --average 1 --rate 2M")
        pages = "docs/gpudsp_fir.md", "docs/gpudsp_scan.md"
        lines = "".join(block for page in pages for block in blocks_of(page, "sh"))
        lines += "".join(re.findall("`(gpudsp_fir .*?)`", (qa.ROOT / "README.md").read_text()))
        for line in dict.fromkeys(re.findall("^gpudsp_(?:fir|scan) (?!--usrp).*", lines, re.M)):
            self.shell(line)
        self.assertLessEqual(
            {"clean.wav", "one.sigmf-data", "channel.sigmf-data", "bursts"}, set(self.names())
        )

    def test_the_settings_file_finds_the_mover_of_a_real_frame(self):
        self.recording("fmcw_77ghz/simple_frame_1.sigmf-data").tofile(self.folder / "frame.cf32")
        (settings,) = blocks_of("docs/gpudsp_radar.md", "yaml")
        (self.folder / "ti.yml").write_text(settings)
        self.assertRegex(
            self.shell("gpudsp_radar frame.cf32 --settings ti.yml"), r"1\.9[89]\d +-0\.6"
        )

    @unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
    def test_the_build_tells_of_a_gpu_without_nvcc(self):
        tool, notice = self.folder / "nvidia-smi", self.folder / "no-nvcc.txt"
        hidden = "-DCMAKE_IGNORE_PATH=/usr/local/cuda/bin;/opt/cuda/bin"
        cmake = (
            "env",
            "-i",
            f"PATH={self.folder}",
            shutil.which("cmake"),
            hidden,
            "-DENABLE_CUDA=ON",
        )
        for answer in "GPU 0: NVIDIA RTX 3060 (UUID: 1)", "No devices were found":
            tool.write_text(f"#!/bin/sh\necho '{answer}'\n")
            tool.chmod(0o755)
            said = self.call(*cmake, "-P", qa.ROOT / "cmake/GpudspCuda.cmake").stderr
            self.assertEqual("(NVIDIA RTX 3060) but no nvcc" in said, "RTX" in answer)
            self.assertEqual(notice.exists(), "RTX" in answer)


if __name__ == "__main__":
    qa.main()
