# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads and writes SigMF recordings."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from .command import Failure, say
from .recording import Capture, Parts, Recording, Samples, bytes_of, part_type, parts_of

Entries = dict[str, Any]
META, DATA = ".sigmf-meta", ".sigmf-data"


class Malformed(Exception):
    """The metadata breaks a rule."""


def read_sigmf(meta: Path, channel: int) -> Recording:
    try:
        document = json.loads(meta.read_bytes())
    except ValueError as problem:
        raise Failure(f"{meta} is not JSON: {problem}") from problem
    try:
        return _recording_of(document, meta, channel)
    except Malformed as problem:
        raise Failure(f"{meta}: {problem}") from problem


def write_sigmf(
    stem: Path, samples: Samples, samp_rate: float, capture: Entries, annotation: Entries
) -> None:
    document = {
        "global": {
            "core:datatype": "cf32_le",
            "core:version": "1.2.0",
            "core:sample_rate": samp_rate,
        },
        "captures": [{"core:sample_start": 0, **capture}],
        "annotations": [{"core:sample_start": 0, "core:sample_count": len(samples), **annotation}],
    }
    Path(f"{stem}{DATA}").write_bytes(samples.astype("<c8", copy=False).data)
    Path(f"{stem}{META}").write_text(json.dumps(document, indent=2) + "\n")


def datetime_of(seconds: Fraction) -> str:
    return f"{np.datetime64(round(seconds * 10**9), 'ns')}Z"


def _recording_of(document: object, meta: Path, channel: int) -> Recording:
    if not (isinstance(document, dict) and isinstance(head := document.get("global"), dict)):
        raise Malformed('it has no "global" object')
    listed = document.get("captures") or [{}]
    if not (isinstance(listed, list) and all(isinstance(entries, dict) for entries in listed)):
        raise Malformed('"captures" must be a list of objects')
    if (part := part_type(str(datatype := head.get("core:datatype")))) is None:
        raise Malformed(f"core:datatype is {datatype}; it must be complex, such as ci16_le")
    if (samp_rate := _number(head, "core:sample_rate")) == 0:
        raise Malformed("core:sample_rate is 0")

    path = meta.parent / str(head.get("core:dataset", meta.with_suffix(DATA).name))
    data, channels = bytes_of(path), _count(head, "core:num_channels", 1)
    data = data[: max(0, len(data) - _count(head, "core:trailing_bytes"))]
    starts = [_count(entries, "core:sample_start") for entries in listed]
    if starts != sorted(starts):
        raise Malformed("the captures are not in the order of their core:sample_start")
    if starts[0] >= (offset := _count(head, "core:offset")):
        starts = [start - offset for start in starts]
    if starts[0] > 0:
        listed, starts = (
            [{"core:frequency": listed[0].get("core:frequency")}, *listed],
            [0, *starts],
        )

    captures = []
    for entries, start, end in zip(listed, starts, [*starts[1:], None]):
        data = data[_count(entries, "core:header_bytes") :]
        size = len(data) if end is None else (end - start) * channels * 2 * part.itemsize
        captures.append(_capture_of(entries, start, parts_of(data[:size], part, channels, channel)))
        data = data[size:]
    if len(captures) > 1 and not len(captures[-1].parts):
        say(f"warning: {path} ends before its last capture")
    return Recording([c for c in captures if len(c.parts)] or captures[:1], samp_rate, (meta, path))


def _capture_of(entries: Entries, start: int, parts: Parts) -> Capture:
    capture = Capture(start, parts, _number(entries, "core:frequency", -np.inf))
    if "core:global_index" in entries:
        capture.radio_index = _count(entries, "core:global_index")
    if text := entries.get("core:datetime"):
        plain = str(text).removesuffix("Z").removesuffix("+00:00")
        try:
            nanoseconds = int(np.datetime64(plain, "ns").astype(np.int64))
        except ValueError:
            nanoseconds = -1
        if nanoseconds < 0:
            raise Malformed(f"core:datetime is {text}; it must be like 2030-01-31T12:00:00.5Z")
        capture.time = Fraction(nanoseconds, 10**9)
        capture.time_resolution = Fraction(1, 10 ** len(plain.partition(".")[2]))
    return capture


def _number(entries: Entries, key: str, least: float = 0) -> float | None:
    if (value := entries.get(key)) is None:
        return None
    if type(value) not in (int, float) or not least <= value < np.inf:
        rule = "a number" if least else "a number, 0 or more"
        raise Malformed(f"{key} is {json.dumps(value)}; it must be {rule}")
    return float(value)


def _count(entries: Entries, key: str, least: int = 0) -> int:
    value = _number(entries, key)
    if value is not None and (value < least or not value.is_integer()):
        raise Malformed(f"{key} is {entries[key]}; it must be a whole number, {least} or more")
    return least if value is None else int(value)
