# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp_cfar: lists the detections in stored power maps."""

import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import gpudsp, gr
from numpy.typing import NDArray

from .command import Failure, Options, Program, given, warn, warn_once
from .power_maps import MAX_CELLS, PowerMaps, is_complex, open_maps, power_of
from .values import checked, count, number, pair, positive_count, several

SUMMARY = """Lists the cells of a power map that stand out from the noise around them, as CSV.
IN is .npy of 1 to 3 dimensions, a CSV matrix or raw floats; - pipes raw floats.
Complex cells are squared."""
GPU_START_SECONDS = 0.5
SHAPE = checked(
    lambda text: several(positive_count, 1, 2)(text.lower().replace("x", ",")),
    lambda lengths: len(lengths) == 2 and math.prod(lengths) <= MAX_CELLS,
    "ROWSxCOLS, of at most 2^28 cells",
)


def main() -> int:
    program = Program("gpudsp_cfar", "IN --train N|R,C --guard N|R,C [options]", SUMMARY)
    program.add_argument("input", type=Path, metavar="IN")
    flag, switch = program.flag, program.switch
    program.section("detection")
    flag("--train", "N|R,C", pair(count), "training cells on each side: among rows, and columns")
    flag("--guard", "N|R,C", pair(count), "cells on each side between a cell and those")
    flag("--window", "box|cross", str, "the training cells' shape", "box")
    flag("--method", "NAME", str, "ca (their mean), go, so, os (a rank) or median", "ca")
    flag("--pfa", "P", number, "the share of noise cells to be detected (default 1e-6)")
    flag("--factor", "K", number, "detect from K times the noise on, instead of by --pfa")
    flag("--rank", "N", count, "for os, from 1 (default three quarters of the cells)")
    flag("--looks", "N", positive_count, "powers summed or averaged in each cell (default 1)")
    flag("--edge", "E|R,C", pair(str), "at the border: shrink, wrap or clamp", "shrink")
    switch("--peaks", "list only cells that are the greatest of their 3 x 3")
    program.section("input")
    switch("--db", "it is in dB; the output's powers are still linear")
    flag("--columns", "LIST", str, "of text, by name or from 1, such as power, 2 or 2-")
    flag("--shape", "ROWSxCOLS", SHAPE, "one frame of raw samples")
    flag("--format", "TYPE", str, "of raw samples, such as cf32 (default by extension, else f32)")
    return program.run(_search)


@np.errstate(all="ignore")
def _search(options: Options) -> None:
    for name in "train", "guard":
        if getattr(options, name) is None:
            raise ValueError(f"--{name} is missing")
    if options.factor and (options.pfa or options.looks):
        warn("--pfa and --looks have no effect beside --factor")
    if options.rank and options.method != "os":
        warn("--rank has no effect without --method os")
    maps = open_maps(options.input, options.shape, options.format, options.columns or "")
    # The detector's one warning, of negative input, cannot name --db.
    gr.logging().set_default_level(gr.log_levels.err)
    detector, first = _detector_for(options, maps), 0
    for stored in maps.batches:
        if options.db and is_complex(stored):
            raise ValueError(f"--db is for real input, and {options.input} is complex")
        cells = power_of(10 ** (stored.astype(float) / 10) if options.db else stored)
        _check_powers(cells, options.db)
        header = "" if first else "frame,row,col,power,noise,snr_db\n"
        sys.stdout.write(header + _csv_of(detector.find(cells, options.peaks), first))
        first += len(cells)
    if not first:
        raise Failure("the input ended before its first whole frame")


def _detector_for(options: Options, maps: PowerMaps) -> gpudsp.kernel.cfar_2d:
    spans, size = list(zip(options.train, options.guard, options.edge)), "{}x{}".format(*maps.shape)
    if 1 in maps.shape:  # There, clamp would train a cell on itself, and wrap be refused.
        spans[maps.shape.index(1)] = 0, 0, "shrink"
    train, guard, edge = zip(*spans)
    if any(options.train) and not any(train):
        raise ValueError(f"the input is {size}, and --train has no cells along its length")
    reaches = (t and (e != "shrink" or g < n - 1) for (t, g, e), n in zip(spans, maps.shape))
    if any(train) and not any(reaches):
        warn(f"--guard covers the whole {size} frame, so nothing can be found")

    sides = (2 * (t + g) + 1 for t, g in zip(train, guard))
    window = math.prod(sides) if options.window == "box" else 2 * sum(train)
    cell_seconds = 1e-9 * (15 + window * (options.method in ("os", "median")))  # On the CPU.
    is_short = maps.count and maps.count * math.prod(maps.shape) * cell_seconds < GPU_START_SECONDS
    is_open = options.device == gr.prefs().get_string("gpudsp", "device", "auto") == "auto"
    device = "cpu" if is_open and is_short else options.device
    rule = given(options, "window method pfa factor rank looks")
    return gpudsp.kernel.cfar_2d(*maps.shape, train, guard, edge=edge, device=device, **rule)


def _check_powers(cells: NDArray[np.float32], is_db: bool) -> None:
    if (cells < 0).any():
        warn_once("the input has negative values, but must be power; if it is in dB, add --db")
    if not np.isfinite(cells).all():
        question = "; is the input really in dB?" if is_db else ""
        warn_once(f"some powers are NaN or infinite, and hide targets near them{question}")
    if (abs(cells).max(axis=(1, 2)) < np.finfo(np.float32).tiny).any():
        warn_once("a frame's powers are all zero, or too small for float32")


def _csv_of(hits: NDArray[Any], first_frame: int) -> str:
    hits = hits[np.argsort(hits["frame"], kind="stable")]
    places = hits[["frame", "row", "col"]].tolist()
    powers, noises = (hits[name].astype(str).tolist() for name in ("power", "noise"))
    snr_db = (10 * np.log10(hits["power"].astype(float) / hits["noise"])).tolist()
    return "".join(
        f"{first_frame + frame},{row},{col},{power},{noise},{snr:.3f}\n"
        for (frame, row, col), power, noise, snr in zip(places, powers, noises, snr_db)
    ).replace(".0,", ",")
