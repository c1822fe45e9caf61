# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings files: YAML whose keys are the names of flags."""

from argparse import Action, ArgumentTypeError
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import yaml

VERSION = "1"
# A settings file may give any other flag.
FLAGS_ONLY = (
    "help version device settings log append plot gui quiet force extract "
    "input simulate usrp duration transmit"
)


def read_settings(path: Path, actions: Iterable[Action]) -> dict[str, object]:
    """The values by destination. Paths are relative to the file."""
    allowed = (flag for flag in actions if flag.dest not in FLAGS_ONLY.split())
    flags = {name[2:].replace("-", "_"): flag for flag in allowed for name in flag.option_strings}
    try:
        # Nodes keep their text and line, so YAML's own number parsing is not used.
        with path.open("rb") as file:
            root = yaml.compose(file, yaml.BaseLoader)
    except yaml.YAMLError as problem:
        raise ValueError(f"{path} is not YAML: {' '.join(str(problem).split())}") from problem
    if not isinstance(root, yaml.MappingNode):
        raise ValueError(f'{path} must hold lines such as "samp_rate: 2.5M"')

    values: dict[str, object] = {}
    for key, node in root.value:
        try:
            name = _text_of(key).replace("-", "_")
            if name == "version":
                if (text := _text_of(node)) != VERSION:
                    raise ArgumentTypeError(f"this release reads version {VERSION}, not {text}")
                continue
            if name in FLAGS_ONLY.split():
                raise ArgumentTypeError("it can only be given on the command line")
            if not (flag := flags.get(name)):
                guess = "".join(f" (is it {x}?)" for x in get_close_matches(name.lower(), flags, 1))
                raise ArgumentTypeError(f"no such setting{guess}")
            if flag.dest in values:
                raise ArgumentTypeError("it is set twice")
            values[flag.dest] = _value_of(node, flag)
        except ArgumentTypeError as problem:
            place = f"{path}, line {key.start_mark.line + 1}"
            raise ValueError(f"{place}: {key.value}: {problem}") from problem
    return {k: path.parent / v if isinstance(v, Path) else v for k, v in values.items()}


def _text_of(node: yaml.Node) -> str:
    """The value as a flag would have it."""
    if isinstance(node, yaml.MappingNode):
        raise ArgumentTypeError("it must be a value or a list")
    if isinstance(node, yaml.SequenceNode):
        return ",".join(map(_text_of, node.value))
    return str(node.value)


def _value_of(node: yaml.Node, flag: Action) -> object:
    convert = flag.type if callable(flag.type) else str
    if flag.nargs == 0:
        if (word := _text_of(node).lower()) not in ("true", "false"):
            raise ArgumentTypeError(f'"{word}" must be true or false')
        return word == "true"
    if isinstance(flag.default, list):
        entries = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [convert(_text_of(entry)) for entry in entries]
    return convert(_text_of(node))
