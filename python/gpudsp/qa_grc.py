# SPDX-License-Identifier: GPL-3.0-or-later
"""The blocks' entries in GNU Radio Companion, compiled with grcc and run."""

import csv
import importlib.util
import itertools
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import qa_support as qa
import yaml

STOCK = Path(qa.gr.prefix(), "share", "gnuradio", "grc", "blocks")

COMPLEX, FLOATS, COMPLEXES = ("complex", 1), ("float", 4), ("complex", 4)
# Family, parameters, inputs, output.
STANDALONE = [
    ("interleaved_short_to_complex", {"scale_factor": "gain"}, [("short", 1)], COMPLEX),
    ("complex_to_mag_squared", {"vlen": 4}, [COMPLEXES], FLOATS),
    ("add", {"num_inputs": 3}, [COMPLEX] * 3, COMPLEX),
    ("multiply_const", {"type": "float", "const": "gain", "vlen": 4}, [FLOATS], FLOATS),
    ("integrate", {"type": "float", "vlen": 4}, [FLOATS], FLOATS),
    ("multiply_matrix", {"A": "[[gain, 1j]]"}, [COMPLEX] * 2, COMPLEX),
    ("single_pole_iir_filter", {"alpha": "gain / 4"}, [COMPLEX], COMPLEX),
    ("fft", {"fft_size": 4, "window": "window.kaiser(4, gain)"}, [COMPLEXES], COMPLEXES),
    ("noise_source", {"amp": "gain"}, [], COMPLEX),
    ("filter_2d", {"cols": 4, "kernel": "[[gain]]"}, [FLOATS], FLOATS),
    ("transpose", {"rows": 4, "cols": 1}, [COMPLEX], COMPLEXES),
    ("radar_scene", {"targets": "[(gain, 0, 1)]"}, [], COMPLEX),
    ("pulse_framer", {"samples": 4, "start": "gain"}, [COMPLEX], COMPLEXES),
    ("transmit_guard", {"hold": "gain / 1e4"}, [COMPLEX], COMPLEX),
    ("usrp", {"mode": "simulator", "has_input": True, "gain": "gain"}, [COMPLEX], COMPLEX),
    ("range_doppler_pulse", {"samples": 4, "reference": "[1, 1j]"}, [COMPLEXES], FLOATS),
    ("range_doppler_fmcw", {"samples": 4, "range_offset": "gain"}, [COMPLEXES], FLOATS),
    ("clutter_canceller", {"frame": 1000}, [COMPLEX] * 2, COMPLEX),
    ("cross_ambiguity", {"batch": 8, "delay_max": 3, "center_freq": "gain"}, [COMPLEX] * 2, FLOATS),
    ("multiply", {"num_inputs": 3}, [COMPLEX] * 3, COMPLEX),
    ("multiply_conjugate", {"vlen": 4}, [COMPLEXES] * 2, COMPLEXES),
    *((f"complex_to_{part}", {"vlen": 4}, [COMPLEXES], FLOATS) for part in ("real", "mag", "arg")),
    ("float_to_complex", {"vlen": 4}, [FLOATS], COMPLEXES),
    ("demodulator_bank", {"channels": 4, "mode": "['am', 'nfm'] * 2"}, [COMPLEXES], FLOATS),
    ("nlog10", {"vlen": 4}, [FLOATS], FLOATS),
    ("quadrature_demod", {"gain": "gain / math.pi"}, [COMPLEX], ("float", 1)),
    ("channelizer", {"nchans": 4, "vector_output": True, "taps": "[gain]"}, [COMPLEX], COMPLEXES),
    ("receiver_bank", {"center_freqs": "[gain] * 4"}, [COMPLEX], COMPLEXES),
    ("stream_to_vector", {"num_items": 4}, [COMPLEX], COMPLEXES),
    ("vector_to_stream", {"type": "float", "num_items": 2, "vlen": 4}, [("float", 8)], FLOATS),
]
EDGE = {"cutoff_freq": "gain * 1e5", "width": 5e4}
BAND = {"low_cutoff_freq": 5e4, "high_cutoff_freq": "gain * 1e5", "width": 5e4}
DESIGNED = {
    "low_pass_filter": EDGE,
    "high_pass_filter": {**EDGE, "win": "window.WIN_KAISER", "beta": 4},
    "band_pass_filter": BAND,
    "band_reject_filter": BAND,
    "root_raised_cosine_filter": {"sym_rate": "gain * 1e5", "ntaps": 33},
}


def entry(path):
    return yaml.safe_load(path.read_text())


def node(name, kind, **parameters):
    states = {"coordinate": [0, 0], "rotation": 0, "state": "enabled"}
    values = {key: str(value) for key, value in parameters.items()}
    return {"name": name, "id": kind, "parameters": values, "states": states}


@unittest.skipUnless(importlib.util.find_spec("gnuradio.grc"), "GRC is not installed")
class Companion(qa.Case):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *command):
        environment = {**os.environ, "HOME": qa.home()}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        # A stream that a head ends needs no throttle.
        complaints = re.findall("(?i)(?:warning|error).*", done.stdout + done.stderr)
        self.assertEqual([line for line in complaints if "flow control" not in line], [])
        return done.stdout

    def compile(self, nodes, wires):
        settings = {"id": "every", "generate_options": "no_gui", "run_options": "run"}
        options = {"parameters": settings, "states": nodes[0]["states"]}
        graph = {"options": options, "blocks": nodes, "connections": wires}
        (self.folder / "every.grc").write_text(yaml.dump({**graph, "metadata": {"file_format": 1}}))
        self.call("grcc", "-o", ".", "every.grc")

    def test_every_entry_and_type_runs_and_takes_its_callbacks(self):
        filters = {"taps": "[gain, 1]"}
        detectors = {"pfa": "gain / 1000"}
        cases = [
            ("gpudsp_fir_filter", {"decim": 2, **filters}),
            ("gpudsp_freq_xlating_fir_filter", {"center_freq": "gain", **filters}),
            ("gpudsp_interp_fir_filter", {"interp": 2, **filters}),
            ("gpudsp_rational_resampler", {"interp": 3, "decim": 2, **filters}),
            ("gpudsp_rational_resampler", {"interp": 3, "decim": 2}),
            ("gpudsp_pfb_arb_resampler", {"rrate": "gain / 3", **filters}),
            ("gpudsp_pfb_arb_resampler", {"rrate": "gain / 3"}),
            ("gpudsp_channel_bank", {"center_freqs": "[gain]", **filters}),
            ("gpudsp_cfar_1d", detectors),
            ("gpudsp_cfar_2d", {"rows": 8, "cols": 1, "train": "(2, 0)", **detectors}),
        ]
        others = {
            "gpudsp_power_spectrum": {"fft_size": 16, "center_freq": "gain"},
            "gpudsp_burst_detector": {"bins": 16},
            "gpudsp_scanner": {"center_freq": "gain"},
            "gpudsp_burst_extractor": {"center_freq": "gain"},
            "gpudsp_trend_check": {"vlen": 16, "type": "ff"},
            "gpudsp_target_extractor": {"min_snr_db": "gain", "exclude": "[(0, 1, 0, 1)]"},
            "gpudsp_detection_log": {"path": "found.csv"},
        }
        kinds = *dict(cases), *others, *(f"gpudsp_{case[0]}" for case in STANDALONE)
        kinds += tuple(f"gpudsp_{family}" for family in DESIGNED)
        kinds += ("gpudsp_tracker",)
        # The examples' tests run the display, the recorders and the passive scene.
        kinds += "gpudsp_map_sink", "gpudsp_channel_recorder", "gpudsp_band_receiver"
        kinds += ("gpudsp_passive_scene",)
        entries = {f"{kind}.block.yml" for kind in kinds}
        self.assertEqual(entries, set(os.listdir(qa.GRC_ENTRIES)))

        nodes = [node("samp_rate", "variable", value=1e6), node("gain", "variable", value=1)]
        wires, names = [], (f"b{number}" for number in itertools.count())
        streams = {"c": "complex", "f": "float", "s": "short"}
        for kind, parameters in cases:
            first = entry(qa.GRC_ENTRIES / f"{kind}.block.yml")["parameters"][0]
            fixed = "ff" if "cfar" in kind else "cc"
            for letters in first["options"] if first["id"] == "type" else [fixed]:
                source, head, block, sink = itertools.islice(names, 4)
                nodes += [
                    node(source, "blocks_null_source", type=streams[letters[0]]),
                    node(head, "blocks_head", type=streams[letters[0]], num_items=800),
                    node(block, kind, type=letters, **parameters),
                    node(sink, "blocks_null_sink", type=streams[letters[1]]),
                ]
                wires += [
                    [a, "0", b, "0"] for a, b in ((source, head), (head, block), (block, sink))
                ]

        spectrum, bursts, scanner, extractor, trend, targets, log = (kind[7:] for kind in others)
        nodes += [node(kind[7:], kind, **parameters) for kind, parameters in others.items()]
        nodes += [node("end", "blocks_null_sink", type="int", vlen=16)]
        nodes += [node("ones", "blocks_vector_source_x", vector="[1] * 64", repeat=False)]
        pairs = ("ones", spectrum), (spectrum, bursts), (spectrum, trend), (trend, "end")
        pairs += (("ones", scanner),)
        count = len(wires) // 3 + 3
        wires += [[a, "0", b, "0"] for a, b in pairs]
        wires += [["ones", "0", extractor, "0"], [bursts, "bursts", extractor, "bursts"]]
        wires += [[block, "detections", targets, "detections"], [targets, "targets", log, "in"]]

        self.compile(nodes, wires)
        script = (
            "import every; top = every.every(); top.set_gain(2); top.set_samp_rate(2e6)\n"
            "top.run()\n"
            "ours = [b for b in vars(top).values() if hasattr(b, 'expected_rate')]\n"
            "print(len(ours), all(b.nitems_read(0) > 0 for b in ours))\n"
            "print(top.b2.taps(), ours[0].device())"
        )
        self.assertIn(f"{count} True\n[(2+0j), (1+0j)]", self.call(sys.executable, "-c", script))

    def test_the_sample_rate_is_optional_where_it_is_only_a_hint(self):
        chain = ["source", "head", "plain", "hinted", "spectrum", "cfar"]
        nodes = [
            node("source", "blocks_null_source", type="complex"),
            node("head", "blocks_head", type="complex", num_items=800),
            node("plain", "gpudsp_fir_filter", type="ccf", taps="[1]"),
            node("hinted", "gpudsp_multiply_const", type="complex", samp_rate=5000),
            node("spectrum", "gpudsp_power_spectrum", fft_size=64, average=1),
            node("cfar", "gpudsp_cfar_2d", rows=1, cols=64),
        ]
        self.compile(nodes, [[a, "0", b, "0"] for a, b in itertools.pairwise(chain)])
        script = (
            "import every; top = every.every(); top.run()\n"
            "print(top.plain.expected_rate(), top.hinted.expected_rate(), top.cfar.nitems_read(0))"
        )
        self.assertIn("0.0 5000.0 12", self.call(sys.executable, "-c", script))

    def test_the_entries_with_vectors_and_many_ports(self):
        nodes = [node("samp_rate", "variable", value=1e6), node("gain", "variable", value=1)]
        wires = []
        for number, (family, parameters, inputs, (kind, vlen)) in enumerate(STANDALONE):
            block, head, sink = (f"{role}{number}" for role in ("block", "head", "sink"))
            nodes += [
                node(block, f"gpudsp_{family}", **parameters),
                node(head, "blocks_head", type=kind, vlen=vlen, num_items=64),
                node(sink, "blocks_null_sink", type=kind, vlen=vlen),
            ]
            wires += [[block, "0", head, "0"], [head, "0", sink, "0"]]
            if family == "clutter_canceller":
                nodes.append(node("rest", "blocks_null_sink", type=kind))
                wires.append([block, "1", "rest", "0"])
            for port, (taken, width) in enumerate(inputs):
                source = f"source{number}_{port}"
                nodes.append(node(source, "blocks_null_source", type=taken, vlen=width))
                wires.append([source, "0", block, str(port)])
        self.compile(nodes, wires)
        script = (
            "import every; top = every.every(); top.set_gain(2); top.set_samp_rate(2e6)\n"
            "top.run()\n"
            "heads = [b for name, b in vars(top).items() if name.startswith('head')]\n"
            "print([b.nitems_written(0) for b in heads], top.block3.k())"
        )
        self.assertIn(f"{[64] * len(STANDALONE)} 2.0", self.call(sys.executable, "-c", script))

    def test_a_radar_of_two_antennas_logs_its_tracks(self):
        shape = {"samples": 64, "pulses": 32, "channels": 2}
        nodes = [
            node("samp_rate", "variable", value=1e6),
            node("beat", "analog_sig_source_x", freq=2.5e5),
            node("noise", "analog_noise_source_x", amp=0.1),
            node("add", "blocks_add_xx"),
            node("head", "blocks_head", num_items=2 * 32 * 64),
            node("turn", "blocks_multiply_const_vxx", const="1 + 1j"),
            node("framer", "gpudsp_pulse_framer", **shape),
            node("maps", "gpudsp_range_doppler_fmcw", **shape),
            node("cfar", "gpudsp_cfar_2d", rows=32, cols=64, channels=2, pfa=1e-9),
            node("peaks", "gpudsp_target_extractor", spacing=0.25),
            node("tracker", "gpudsp_tracker", confirm=(2, 3)),
            node("log", "gpudsp_detection_log", path="tracks.csv"),
        ]
        chain = "beat", "add", "head", "framer", "maps", "cfar"
        wires = [[a, "0", b, "0"] for a, b in itertools.pairwise(chain)]
        wires += [["head", "0", "turn", "0"], ["turn", "0", "framer", "1"]]
        wires += [["framer", "1", "maps", "1"], ["maps", "1", "cfar", "1"]]
        wires += [["noise", "0", "add", "1"], ["cfar", "detections", "peaks", "detections"]]
        wires += [["peaks", "targets", "tracker", "targets"], ["tracker", "tracks", "log", "in"]]
        self.compile(nodes, wires)
        self.call(sys.executable, "-c", "import every; every.every().run()")
        (track,) = csv.DictReader((self.folder / "tracks.csv").read_text().splitlines())
        self.assertEqual((track["frame"], track["id"]), ("1", "1"))
        self.assertAlmostEqual(float(track["angle_deg"]), 30, delta=0.1)

    def test_designed_filters_give_the_stock_samples(self):
        nodes = [node("samp_rate", "variable", value=1e6), node("gain", "variable", value=1)]
        wires, count = [], 0
        for family, design in DESIGNED.items():
            for kind in entry(qa.GRC_ENTRIES / f"gpudsp_{family}.block.yml")["parameters"][0][
                "options"
            ]:
                taken, given = ({"c": "complex", "f": "float"}[letter] for letter in kind[-3:-1])
                source = f"source{count}"
                nodes.append(
                    node(
                        source,
                        "blocks_vector_source_x",
                        type=taken,
                        vector="[1, 3, -2] * 40",
                        repeat=False,
                    )
                )
                for side, prefix in ("ours", "gpudsp_"), ("stock", ""):
                    block, sink = f"{side}{count}", f"{side}_sink{count}"
                    nodes += [
                        node(
                            block, prefix + family, type=kind, decim=2, interp=3, gain=5, **design
                        ),
                        node(sink, "blocks_vector_sink_x", type=given),
                    ]
                    wires += [[source, "0", block, "0"], [block, "0", sink, "0"]]
                count += 1
        self.compile(nodes, wires)
        script = (
            "import every, numpy; top = every.every(); top.run()\n"
            "top.set_gain(2); top.set_samp_rate(2e6)\n"
            f"for n in range({count}):\n"
            "    got, want = (vars(top)[f'{side}_sink{n}'].data() for side in ('ours', 'stock'))\n"
            "    ours, stock = (vars(top)[f'{side}{n}'].taps() for side in ('ours', 'stock'))\n"
            "    print(len(got) >= 60, numpy.allclose(got, want, 0, 1e-5), ours == stock)"
        )
        self.assertEqual(self.call(sys.executable, "-c", script).count("True True True"), 26)

    def test_a_usrp_needs_no_simulator(self):
        nodes = [node("radio", "gpudsp_usrp", samp_rate=1e6), node("end", "blocks_null_sink")]
        self.compile(nodes, [["radio", "0", "end", "0"]])
        self.assertIn("use_input=None", (self.folder / "every.py").read_text())

    def test_entries_have_the_stock_parameter_ids(self):
        filters = "fir_filter", "freq_xlating_fir_filter", "interp_fir_filter", "rational_resampler"
        alike = "complex_to_arg", "float_to_complex", "stream_to_vector", "vector_to_stream"
        for family, stock in (
            *((family, f"filter_{family}_xxx") for family in filters),
            *((family, f"filter_{family}") for family in (*DESIGNED, "pfb_arb_resampler")),
            *((family, f"blocks_{family}") for family in alike),
            ("multiply", "blocks_multiply_xx"),
            ("nlog10", "blocks_nlog10_ff"),
            ("quadrature_demod", "analog_quadrature_demod_cf"),
        ):
            ours, theirs = (
                {parameter["id"] for parameter in entry(path)["parameters"]}
                for path in (
                    qa.GRC_ENTRIES / f"gpudsp_{family}.block.yml",
                    STOCK / f"{stock}.block.yml",
                )
            )
            self.assertLessEqual(theirs, ours)


if __name__ == "__main__":
    qa.main()
