# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads --channels: a range, a list of frequencies, or a file that CHIRP has exported."""

import csv
import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import NamedTuple

from .command import Failure, counted, warn
from .values import frequencies, positive

CHIRP_MODES = {"FM": "nfm", "NFM": "nfm", "AM": "am", "NAM": "am", "WFM": "wfm", "": ""}
MAX_RANGE = 10**6
HEADING = re.compile(r'(?:^|([,;\t])) *"?frequency"? *([,;\t]|$)', re.IGNORECASE)


class Channel(NamedTuple):
    freq: float
    mode: str = ""  # Empty for that of --mode.
    name: str = ""
    spacing: float = float("inf")


def channels_or_path(text: str) -> list[Channel] | Path:
    if text.lower().endswith(".csv") or not re.match(r" *[-+.]?\d", text):
        return Path(text)
    if ":" not in text:
        return list(map(Channel, frequencies(text, ",")))
    low, high, step, *rest = *frequencies(text), 0
    if len(rest) != 1 or not (step > 0 and 0 <= high - low < MAX_RANGE * step):
        raise ArgumentTypeError(f'"{text}" must be LO:HI:STEP, such as 446M:446.2M:12.5k')
    count = int((high - low) / step + 1e-6) + 1
    return [Channel(low + index * step, spacing=step) for index in range(count)]


def read_chirp(path: Path) -> list[Channel]:
    """Also as a spreadsheet saves it again, with semicolons or tabs, or lines above the heading."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
    except UnicodeError:
        raise Failure(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    matches = ((n, HEADING.search(line.rstrip("\r\n"))) for n, line in enumerate(lines))
    skipped, heading = next(((n, match) for n, match in matches if match), (0, None))
    if not heading:
        raise Failure(f"{path} has no Frequency column; it must be CSV UTF-8, as CHIRP exports it")
    delimiter = heading[1] or heading[2] or ","
    rows = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    channels, others = [], []
    try:
        titles = [title.strip().lower() for title in next(rows)]
        for row in rows:
            cells = dict(zip(titles, map(str.strip, row)))
            if not (cells.get("frequency") or cells.get("name")) or row[0].startswith("#"):
                continue
            if len(row) > len(titles):
                raise csv.Error(f"it has {len(row)} cells, and the heading {len(titles)}")
            text = cells.get("frequency", "").replace(",", "," if delimiter == "," else ".")
            freq, mode = round(positive(text) * 1e6, 3), cells.get("mode", "").upper()
            if mode in CHIRP_MODES:
                channels.append(Channel(freq, CHIRP_MODES[mode], cells.get("name", "")))
            else:
                others.append(mode)
    except (ArgumentTypeError, csv.Error) as problem:
        column = "the Frequency in MHz " * isinstance(problem, ArgumentTypeError)
        raise Failure(f"{path}, line {skipped + rows.line_num}: {column}{problem}") from None
    if others:
        modes = ", ".join(sorted(set(others)))
        warn(f"left out {counted(len(others), 'channel')} of other modes: {modes}")
    if not channels:
        raise Failure(f"{path} lists no FM or AM channel")
    return channels
