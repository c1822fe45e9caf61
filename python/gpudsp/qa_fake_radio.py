# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a command with stand-ins for gr-uhd's two blocks, as opening a real device broadcasts.

Each call is checked against the installed block's signatures, and listed in calls.json. The
receiver plays received.ci16, and the start of what is sent goes to sent.cf32.
"""

import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gr

PLAIN_TYPES = {"float": (float, int), "int": int, "str": str, "bool": bool, "device_addr_t": str}
calls = []


def run(case, command, words, samples, overflows=()):
    """For a CommandCase. Returns the finished process and the calls.

    `overflows` are the (first, count) of samples to lose, in order.
    """
    if subprocess.run([sys.executable, "-c", "import gnuradio.uhd"], check=False).returncode:
        case.skipTest("gr-uhd is absent")
    np.rint(32767 * samples.view(np.float32)).astype(np.int16).tofile(case.folder / "received.ci16")
    (case.folder / "overflows.json").write_text(json.dumps(overflows))
    done = case.call(sys.executable, __file__, command, "--usrp", "type=b200", *words.split())
    return done, json.loads((case.folder / "calls.json").read_text())


def check_call(block_class, method, arguments):
    """The name of the type that the call returns. Raises TypeError if no signature takes it."""

    def fits(value, parameter):
        kind = parameter[0].rpartition(".")[2]
        return isinstance(value, PLAIN_TYPES.get(kind, ())) or kind == type(value).__name__

    forms = getattr(block_class, method).__doc__
    for listed, result in re.findall(r"\(self: [\w.]+(.*)\) -> (\S+)", forms):
        parameters = re.findall(r", \w+: ([\w.]+)[^,=]*(=)?", listed)
        required = sum(not default for _, default in parameters)
        if required <= len(arguments) <= len(parameters) and all(map(fits, arguments, parameters)):
            return result
    raise TypeError(f"{block_class.__name__}.{method} does not take {arguments}:\n{forms}")


def plain(value):
    if hasattr(value, "cpu_format"):
        return [value.cpu_format, value.otw_format, value.channels]
    return value.get_real_secs() if hasattr(value, "get_real_secs") else value


class StandIn(gr.hier_block2):
    def __init__(self, real, inputs, outputs, arguments):
        super().__init__("stand_in", gr.io_signature(*inputs), gr.io_signature(*outputs))
        self.real, self.latest = real, {}
        self.note("__init__", *arguments)

    def __getattr__(self, name):
        if name.startswith(("set_", "get_")):
            return lambda *arguments: self.note(name, *arguments)
        return super().__getattr__(name)

    def note(self, name, *arguments):
        check_call(self.real, name, arguments)
        if name.startswith("get_"):
            return self.latest["set" + name[3:]]
        calls.append([self.real.__name__, name, *map(plain, arguments)])
        self.latest[name] = arguments[0]
        return self.prepare(plain(arguments[0])) if name == "set_start_time" else None


class Receiver(StandIn):
    def prepare(self, start):
        parts = np.fromfile("received.ci16", np.int16).reshape(-1, 2)
        is_kept, tags = np.ones(len(parts), bool), []
        for first, count in [(0, 0), *json.loads(Path("overflows.json").read_text())]:
            is_kept[first : first + count] = False
            whole, fraction = divmod((first + count) / self.latest["set_samp_rate"], 1)
            time = pmt.make_tuple(pmt.from_uint64(int(start + whole)), pmt.from_double(fraction))
            tags.append(qa.make_tag(int(is_kept[:first].sum()), "rx_time", time))
        self.disconnect_all()
        self.connect(qa.source_of(parts[is_kept], tags), self)


class Transmitter(StandIn):
    def prepare(self, start):
        self.disconnect_all()
        file = blocks.file_sink(8, "sent.cf32")
        file.set_unbuffered(True)
        self.connect(self, blocks.head(8, 4096), file)


def main():
    from gnuradio import uhd

    source, sink = uhd.usrp_source, uhd.usrp_sink
    uhd.usrp_source = lambda *arguments: Receiver(source, (0, 0, 0), (1, 1, 4), arguments)
    uhd.usrp_sink = lambda *arguments: Transmitter(sink, (1, 1, 8), (0, 0, 0), arguments)
    status = importlib.import_module(f"gnuradio.gpudsp.commands.{sys.argv.pop(1)}").main()
    Path("calls.json").write_text(json.dumps(calls))
    sys.exit(status)


if __name__ == "__main__":
    main()
