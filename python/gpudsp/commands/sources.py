# SPDX-License-Identifier: GPL-3.0-or-later
"""Opens the input that the flags name."""

from collections.abc import Callable
from typing import TypeVar

from .command import Options
from .player import Player
from .radio import Radio
from .results import Results

Simulation = TypeVar("Simulation")


def open_source(
    options: Options, results: Results, simulate: Callable[[Options], Simulation]
) -> Simulation | Player | Radio:
    if options.simulate:
        return simulate(options)
    if options.usrp is not None:
        return Radio(options)
    player = Player.of_input(options)
    results.spare(player.recording.files)
    return player
