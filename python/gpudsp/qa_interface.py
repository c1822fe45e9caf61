# SPDX-License-Identifier: GPL-3.0-or-later
"""What holds for all of the bindings: help, stubs, and the answer to extreme arguments."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import qa_support as qa
import yaml
from gnuradio import fft, gpudsp, gr

MODULES = gpudsp.gpudsp_python, gpudsp.kernel
BASES = "device_block", "cfar_block"

# A good value for each argument that has no default, and for setters.
GOOD = {
    **dict.fromkeys(
        ["rows", "cols", "samples", "pulses", "fft_size", "bins", "vlen", "train", "shape"], 8
    ),
    **dict.fromkeys(
        ["decimation", "decim", "interpolation", "guard", "duration", "k", "ampl", "slope"], 2
    ),
    **dict.fromkeys(
        ["samp_rate", "sampling_freq", "bandwidth", "center_freq", "new_value", "hz"], 100
    ),
    **dict.fromkeys(["taps", "reference", "center_freqs"], (1, 2)),
    **dict.fromkeys(["A", "new_A", "kernel"], ((1, 2),)),
    **dict.fromkeys(["index", "factor", "start"], 0),
    **{"alpha": 0.5, "pfa": 0.1, "forward": True, "type": "uniform", "waveform": "pulse"},
    **{"gain": 2, "rate": 0.7, "ph": 1, "itemsize": 4, "nitems_per_block": 8},
    **{"channel_rate": 25, "bandwidths": 20, "numchans": 4, "map": (1, 0)},
    "window": (),
}
EXTREMES = 0, -1, np.nan, np.inf, -1e300, 2**31 - 1, 2**63, 1e30, (), "", None, [np.nan], [[]]


def public(module):
    names = getattr(module, "__all__", vars(module))
    return {name: getattr(module, name) for name in names if name[0] != "_"}


def parameters(function):
    """(name, whether it has a default), which pybind11 tells only in the help."""
    if inspect.isfunction(function):
        listed = inspect.signature(function).parameters.values()
        return [(p.name, p.default is not p.empty) for p in listed if p.name != "self"]
    signature = re.sub(r"<[^<>]*>", "", function.__doc__.split("\n")[0])
    listed = re.findall(
        r"(\w+): [^=]*?( =)?(?=(?:(?<==)[^:]*?)?(?:, (?:\*, )?\w+: |\) ->))", signature
    )
    return [(name, bool(default)) for name, default in listed if name != "self"]


def own_methods(kind):
    ours = [base for base in kind.__mro__ if "gpudsp" in base.__module__]
    names = {name for base in ours for name in vars(base) if name[0] != "_"}
    names -= {"set_decimation", "set_interpolation"}  # These only refuse.
    return {name: getattr(kind, name) for name in names if callable(getattr(kind, name))}


class Described(qa.Case):
    def test_every_block_has_help_in_python_and_in_grc(self):
        for module in MODULES:
            for name, item in public(module).items():
                self.assertRegex(item.__doc__ or "", r"(?s)(\S+ ){3}.*\.", name)
        for path in qa.GRC_ENTRIES.iterdir():
            self.assertRegex(yaml.safe_load(path.read_text())["documentation"], r"\w+ \w+ \w+")

    def test_the_stubs_have_the_bindings_names_and_arguments(self):
        module = gpudsp.gpudsp_python
        tree = ast.parse(Path(gpudsp.__file__).with_name("gpudsp_python.pyi").read_text())
        nodes = {node.name: node for node in tree.body if hasattr(node, "body")}
        self.assertEqual({name for name in nodes if name[0] != "_"}, set(public(module)))

        def methods(node):
            parents = [ast.unparse(base).split("[")[0] for base in node.bases]
            found = {k: v for p in parents if p in nodes for k, v in methods(nodes[p]).items()}
            return found | {f.name: f for f in node.body if isinstance(f, ast.FunctionDef)}

        for name, item in public(module).items():
            stubbed, bound = {name: nodes[name]}, {name: item}
            if isinstance(item, type):
                stubbed, bound = methods(nodes[name]), own_methods(item)
                stubbed.pop("__getattr__", None)
                bound |= {} if name in BASES else {"__init__": item.__init__}
            self.assertEqual(set(stubbed), set(bound), name)
            for method, function in bound.items():
                listed = stubbed[method].args
                names = [a.arg for a in listed.args + listed.kwonlyargs if a.arg != "self"]
                required = len(names) - len(listed.defaults) - len(listed.kw_defaults)
                want = [(argument, i >= required) for i, argument in enumerate(names)]
                self.assertEqual(parameters(function), want, f"{name}.{method}")


class Words(qa.Case):
    def test_a_windows_name_means_its_constant(self):
        names = (
            "hamming hann blackman rectangular kaiser blackman_harris bartlett flattop nuttall "
            "nuttall_cfd welch parzen exponential riemann gaussian tukey"
        )
        x = self.white("c", 64)
        for name in names.split():
            windows = name, getattr(fft.window, f"WIN_{name.upper()}")
            rows = (qa.run(x, gpudsp.power_spectrum(64, 1, w), dtype=np.float32) for w in windows)
            np.testing.assert_array_equal(*(row.items for row in rows), name)


class Extremes(qa.Case):
    def try_each(self, label, call, function):
        """Each is taken or clearly refused, and what is not a number is never taken."""
        arguments = parameters(function)
        usual = {name: GOOD.get(name, 1) for name, has_default in arguments if not has_default}
        usual |= {"channel_rate": 8e3, "audio_rate": 8e3} if "audio_rate" in usual else {}
        for name, _ in arguments:
            is_flag = re.search(rf"\b{name}: bool", function.__doc__ or "")
            for value in () if is_flag else EXTREMES:
                if (name, value) == ("shape", 2**31 - 1):  # A GPU would pin all 8 GiB.
                    continue
                with self.subTest(label, argument=name, value=value):
                    try:
                        result = call(**usual | {name: value})
                    except (ValueError, TypeError) as refusal:
                        self.assertRegex(
                            str(refusal), "(?s) is .*, but must |incompatible \\w+ arg"
                        )
                    else:
                        is_nan = "nan" in repr(value)
                        self.assertFalse(is_nan and result is not False, "it was taken")
        return usual

    def test_a_wrong_type_is_refused_by_name(self):
        self.assert_refused("samp_rate is '1e6'", gpudsp.power_spectrum, 64, samp_rate="1e6")
        self.assert_refused("method is 1", gpudsp.cfar_1d, 8, 2, 1)
        self.assert_refused("exclude is 0", gpudsp.target_extractor, exclude=0)
        self.assert_refused(
            "hz is None", gpudsp.channel_bank_ccf(1, [1], [0], 1).set_center_freq, 0, None
        )

    def test_every_constructor_and_setter(self):
        tried = 0
        for module in MODULES:
            for name, item in public(module).items():
                if name in (*BASES, "detection_log", "channel_recorder"):  # Their tests give paths.
                    continue
                function = item.__init__ if isinstance(item, type) else item
                made = item(**self.try_each(name, item, function))
                for method in own_methods(item) if isinstance(item, type) else ():
                    if method.startswith("set_") or method == "overflow":
                        self.try_each(
                            f"{name}.{method}", getattr(made, method), getattr(item, method)
                        )
                tried += isinstance(made, gr.gr_python.basic_block)
        self.assertGreater(tried, 40)


if __name__ == "__main__":
    qa.main()
