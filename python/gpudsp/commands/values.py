# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the text of a flag or a setting into its value."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "G": "e9", "T": "e12"}


def _refusal(text: str, rule: str) -> ArgumentTypeError:
    return ArgumentTypeError(f'"{text}" must be {rule}')


def number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise _refusal(text, "a finite number, such as 2.5 or 1e-6")
    return value


def positive(text: str, convert: Callable[[str], float] = number) -> float:
    if (value := convert(text)) <= 0:
        raise _refusal(text, "above 0")
    return value


def count(text: str) -> int:
    value = number(text)
    if not (0 <= value <= 2**53 and value.is_integer()):
        raise _refusal(text, "a whole number, 0 or more")
    return int(value)


def positive_count(text: str) -> int:
    return int(positive(text, count))


def channels(text: str) -> tuple[int, ...]:
    """Empty for all."""
    listed = () if text.lower() == "all" else tuple(map(count, text.split(",")))
    if len(set(listed)) < len(listed):
        raise _refusal(text, "different channels")
    return listed


def hertz(text: str) -> float:
    digits = text[:-2] if text.lower().endswith("hz") else text
    if digits[-1:] in EXPONENTS:
        digits = digits[:-1].rstrip() + EXPONENTS[digits[-1]]
    try:
        return number(digits)
    except ArgumentTypeError:
        raise _refusal(text, "a frequency such as 440, 12.5k, 56M or 2.4G") from None


def positive_hertz(text: str) -> float:
    return positive(text, hertz)


def several(convert: Callable[[str], Value], *lengths: int) -> Callable[[str], tuple[Value, ...]]:
    """Reads comma-separated values."""

    def read(text: str) -> tuple[Value, ...]:
        parts = text.split(",")
        if len(parts) not in lengths:
            raise _refusal(text, " or ".join(map(str, lengths)) + " values, with commas between")
        return tuple(convert(part.strip()) for part in parts)

    return read


def pair(convert: Callable[[str], Value]) -> Callable[[str], tuple[Value, Value]]:
    """Reads a value for the rows and one for the columns, or one for both."""

    def read(text: str) -> tuple[Value, Value]:
        values = several(convert, 1, 2)(text)
        return values[0], values[-1]

    return read
