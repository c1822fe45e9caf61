# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns the text of a flag or a setting into its value."""

import contextlib
import math
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")
Reader = Callable[[str], Value]
EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "G": "e9", "T": "e12"}


def checked(convert: Reader[Value], holds: Callable[[Value], bool], rule: str) -> Reader[Value]:
    """Refuses text by `rule`, unless `convert` has refused it by one of its own."""

    def read(text: str) -> Value:
        with contextlib.suppress(ValueError):
            if holds(value := convert(text)):
                return value
        raise ArgumentTypeError(f'"{text}" must be {rule}')

    return read


def several(convert: Reader[Value], *lengths: int) -> Reader[tuple[Value, ...]]:
    rule = " or ".join(map(str, lengths)) + " values, with commas between"
    split = checked(lambda text: text.split(","), lambda parts: len(parts) in lengths, rule)
    return lambda text: tuple(convert(part.strip()) for part in split(text))


def pair(convert: Reader[Value]) -> Reader[tuple[Value, ...]]:
    """Reads a value for the rows and one for the columns, or one for both."""
    return lambda text: several(convert, 1, 2)(text if "," in text else f"{text},{text}")


def prefixed(text: str) -> float:
    digits = text[:-2] if text.lower().endswith("hz") else text
    if digits[-1:] in EXPONENTS:
        digits = digits[:-1].rstrip() + EXPONENTS[digits[-1]]
    return float(digits)


def count(text: str) -> int:
    read = checked(float, lambda x: 0 <= x <= 2**53 and x % 1 == 0, "a whole number, 0 or more")
    return int(read(text))


def frequencies(text: str, separator: str = ":") -> list[float]:
    return [hertz(part.strip()) for part in text.split(separator)]


number = checked(float, math.isfinite, "a finite number, such as 2.5 or 1e-6")
hertz = checked(prefixed, math.isfinite, "a frequency such as 440, 12.5k, 56M or 2.4G")
positive = checked(number, lambda x: x > 0, "above 0")
positive_count = checked(count, lambda x: x > 0, "above 0")
positive_hertz = checked(hertz, lambda x: x > 0, "above 0")
channels = checked(  # Empty for all.
    lambda text: () if text.lower() == "all" else tuple(map(count, text.split(","))),
    lambda listed: len(set(listed)) == len(listed),
    "different channels",
)
