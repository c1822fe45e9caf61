# SPDX-License-Identifier: GPL-3.0-or-later
"""The Python examples of the README and the manual."""

import contextlib
import io
import re

import qa_support as qa


def output_of(page):
    (code,) = re.findall(r"```python\n(.*?)```", (qa.ROOT / page).read_text(), re.S)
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


if __name__ == "__main__":
    qa.main()
