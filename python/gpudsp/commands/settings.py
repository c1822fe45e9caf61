# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings files: YAML whose keys are the names of flags."""

import difflib
from argparse import Action, ArgumentTypeError
from collections.abc import Mapping
from pathlib import Path

import yaml

VERSION = "1"


def read_settings(path: Path, flags: Mapping[str, Action]) -> dict[str, object]:
    """The values by destination. `flags` has the actions by name, with underscores."""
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
            flag = _flag_named(name, flags)
            if flag.dest in values:
                raise ArgumentTypeError("it is set twice")
            values[flag.dest] = _value_of(node, flag)
        except ArgumentTypeError as problem:
            place = f"{path}, line {key.start_mark.line + 1}"
            raise ValueError(f"{place}: {key.value}: {problem}") from problem
    return values


def _flag_named(name: str, flags: Mapping[str, Action]) -> Action:
    if name not in flags:
        likely = difflib.get_close_matches(name.lower(), flags, 1)
        raise ArgumentTypeError("no such setting" + "".join(f" (is it {x}?)" for x in likely))
    return flags[name]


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
