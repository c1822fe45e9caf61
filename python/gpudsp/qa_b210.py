# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tests of the radio share. They use lib/testing/b210, whose script.h lists its arguments.

UHD searches the network for radios, so main() runs a test file again in an empty namespace.
"""

import importlib.util
import itertools
import os
import shutil
import subprocess
import sys

import qa_support as qa

ISOLATED = "GPUDSP_TEST_ISOLATED"
serials = itertools.count()


def address(**arguments):
    """Of a radio that nobody has opened. A list's entries are tuples."""

    def text(value):
        is_list = isinstance(value, list)
        return "/".join(":".join(map(str, entry)) for entry in value) if is_list else value

    assert os.environ.get(ISOLATED), "run this file as a program"
    arguments["serial"] = next(serials)
    return ",".join(["type=simulated_b210", *(f"{k}={text(v)}" for k, v in arguments.items())])


def settings(path):
    """The last value of each setting in a report."""
    return dict(line.split("=") for line in path.read_text().splitlines())


def give_up(reason):
    print(reason)
    sys.exit(1 if os.environ.get("GPUDSP_REQUIRE_UHD") == "1" else qa.SKIPPED)


def main():
    if os.environ.get(ISOLATED):
        return qa.main()
    module = qa.program("../uhd/libsimulated_b210.so")
    if not module.exists():
        give_up("the simulated B210 is not built, for want of UHD's headers")
    if not importlib.util.find_spec("gnuradio.uhd"):
        give_up("gr-uhd is absent")
    os.environ.update({ISOLATED: "1", "UHD_MODULE_PATH": str(module)})
    for unshare in (["unshare", "-n"], ["unshare", "-rn"]) if shutil.which("unshare") else ():
        if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode == 0:
            os.execvp("unshare", [*unshare, sys.executable, *sys.argv])
    print("unshare cannot make a network namespace here")
    sys.exit(qa.SKIPPED)
