# SPDX-License-Identifier: GPL-3.0-or-later
"""Helps to install.

inspect_prefix.py PREFIX                    prints Python's folder for packages there
inspect_prefix.py PREFIX PYTHON DATA BIN    says what to set so that these folders are found
"""

import os
import shlex
import site
import sys
from pathlib import Path


def package_folder(prefix: Path) -> Path:
    """A folder that Python searches, if any. /usr/local does not count as part of /usr."""
    usual = Path("lib", "python{}.{}".format(*sys.version_info), "site-packages")
    for folder in map(Path, site.getsitepackages()):
        if folder.parents[2] == prefix:
            return folder.relative_to(prefix)
    return usual


def searched(*paths: str) -> set[Path]:
    return {Path(part).resolve() for path in paths for part in path.split(os.pathsep) if part}


def advise(packages: Path, blocks: Path, commands: Path) -> None:
    from gnuradio import gr

    places = (
        gr.prefs().get_string("grc", f"{kind}_blocks_path", "") for kind in ("local", "global")
    )
    search_paths = (
        ("Python", "PYTHONPATH", packages, searched(*sys.path)),
        ("GRC", "GRC_BLOCKS_PATH", blocks, searched(os.getenv("GRC_BLOCKS_PATH", ""), *places)),
        ("The shell", "PATH", commands, searched(os.getenv("PATH", ""))),
    )
    for who, variable, folder, known in search_paths:
        if folder.resolve() not in known:
            print(f"-- {who} will not find gr-gpudsp until you set, as in ~/.profile:")
            print(f'export {variable}={shlex.quote(str(folder))}"${{{variable}:+:${variable}}}"')


if __name__ == "__main__":
    root = Path(sys.argv[1]).absolute()
    if len(sys.argv) == 2:
        print(package_folder(root))
    else:
        python, data, programs = (root / folder for folder in sys.argv[2:])
        advise(python, data / "gnuradio" / "grc" / "blocks", programs)
