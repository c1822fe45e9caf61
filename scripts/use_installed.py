# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks an installation: use_installed.py PREFIX GRC_SOURCES, in a scratch folder."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from gnuradio import gpudsp, gr


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"The installation fails this: {what}.")


def check_companion(entries: Path) -> None:
    from gnuradio.grc.core.platform import Platform

    companion = Platform(name="GRC", prefs=gr.prefs(), version=gr.version())
    companion.build_library()
    for entry in entries.glob("*.block.yml*"):
        expect(entry.name.split(".")[0] in companion.blocks, f"GRC lists {entry.name}")


def main(prefix: Path, entries: Path) -> None:
    def call(name: str, *words: str) -> str:
        expect(shutil.which(name) == str(prefix / "bin" / name), f"the shell finds {name}")
        return subprocess.check_output([name, *words], text=True)

    expect(prefix in Path(gpudsp.__file__).parents, "Python imports this copy")
    loaded = Path("/proc/self/maps").read_text().splitlines()
    libraries = [line for line in loaded if "libgnuradio-gpudsp" in line]
    expect(libraries and all(str(prefix) in line for line in libraries), "it loads this library")
    expect(gpudsp.kernel.fir([1, 2]).push([1, 1]).tolist() == [1, 3], "a filter filters")
    expect(
        Path(gpudsp.__file__).with_name("gpudsp_python.pyi").exists(), "the type stubs are there"
    )

    if importlib.util.find_spec("gnuradio.grc"):
        check_companion(entries)
    else:
        print("This GNU Radio has no GRC, so its list of blocks is not checked.")

    samples = np.ones(1000, np.float32)
    samples[500] = 199
    samples.tofile("in.f32")
    call("gpudsp_fir", "in.f32", "out.f32", "--average", "2")
    hits = call("gpudsp_cfar", "out.f32", "--shape", "1x1000", "--train", "16", "--guard", "2")
    expect("\n0,0,500,100," in hits, "gpudsp_fir and gpudsp_cfar find a peak")
    expect('"auto" is' in call("gpudsp_info"), "gpudsp_info names a device")
    expect("x stock" in call("gpudsp_bench", "cpu add_ff"), "gpudsp_bench gives a figure")
    for name in "gpudsp_radar", "gpudsp_scan":
        call(name, "--simulate", "--log", f"{name}.csv")
        expect(len(Path(f"{name}.csv").read_text().splitlines()) > 1, f"{name} logs its results")
    expect(".wav" in call("gpudsp_receive", "--simulate", "--out", "calls"), "calls are recorded")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
