# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples. Flowgraphs run with their simulators here, and on UHD in qa_usrp_examples."""

import ast
import functools
import importlib.util
import json
import os
import re
import shutil
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import qa_support as qa
import yaml
from gnuradio import blocks, gr

EXAMPLES = qa.ROOT / "examples"
RADARS = {"fmcw_radar", "pulse_radar"}
WITH_RADIO = {"burst_monitor", "channel_bank", "split_receiver", "wideband_filter", *RADARS}
WITH_RADIO |= {"fm_band_recorder", "narrowband_recorder", "passive_radar"}
# Centre and width in MHz, start and duration in ms.
BURSTS = [(2425, 2, 15, 12), (2444, 8, 35, 4), (2460, 1, 45, 20)]
BURST_CYCLE_MS = 2**22 / 56e3
PATIENCE = 60


@functools.cache
def companion():
    from gnuradio.grc.core.platform import Platform

    parts = gr.major_version(), gr.api_version(), gr.minor_version()
    platform = Platform(version=gr.version(), version_parts=parts, prefs=gr.prefs())
    platform.build_library()
    return platform


def numbers_in(text):
    """A row for each line that has numbers."""
    rows = [re.findall(r"[-+]?\d+\.?\d*", line) for line in text.splitlines()]
    return np.array([row for row in rows if row], float)


# These act as the user of a running window. They yield while they wait, and return what they saw.


def read_table(top, lines):
    while len(numbers_in(top.table_view.text())) < lines:
        yield
    return top.table_view.text()


def read_three_tracks(top):
    return (yield from read_table(top, 3))


def read_bursts(top):
    while not ((shown := top.waterfall.latest()) and len(shown.boxes) >= 2 * len(BURSTS)):
        yield
    while "floor" not in top.waterfall.latest().traces:
        yield
    return (yield from read_table(top, 6))


def read_targets_then_overflow(top):
    table = yield from read_table(top, 3)
    top.sim_scene.overflow(12_345)
    while top.framer.lost_frames() == 0:
        yield
    enough = top.framer.nitems_written(0) + 3 * top.pulses
    while top.cfar.nitems_read(0) < enough:
        yield
    return table


def slide(top, name, value):
    from PyQt5 import Qt

    getattr(top, f"_{name}_win").findChild(Qt.QDoubleSpinBox).setValue(value)


def fresh_spectra(top, block):
    """The power on each probed port, once the samples now in flight have passed."""
    enough = block.nitems_written(0) // top.probe_size + 8
    while any(probe.nitems_read(0) < enough for probe in top.probes):
        yield
    rows = np.array([probe.level() for probe in top.probes]) * np.blackman(top.probe_size)
    return np.abs(np.fft.fft(rows)) ** 2


def move_the_filters_sliders(top):
    """The level in dB at 3 to 4 MHz and 6 to 7 MHz, against 0 to 2 MHz."""
    mhz = np.abs(np.fft.fftfreq(top.probe_size, 1 / 56))
    levels = []
    for cutoff, taps in (10, 255), (5, 255), (5, 15):
        slide(top, "cutoff", cutoff)
        slide(top, "num_taps", taps)
        (power,) = yield from fresh_spectra(top, top.low_pass)
        bands = [power[(low < mhz) & (mhz < high)].mean() for low, high in ((0, 2), (3, 4), (6, 7))]
        levels.append([len(top.low_pass.taps()), *(10 * np.log10(bands[1:] / bands[0]))])
    return levels


def tune_the_fourth_channel(top):
    """Each channel's strongest frequency, in kHz."""
    peaks = []
    for tuning in 18, 18.5:
        slide(top, "tuning", tuning)
        power = yield from fresh_spectra(top, top.bank)
        peaks.append(np.fft.fftfreq(top.probe_size, 1e-3)[power.argmax(axis=1)].tolist())
    return peaks


def record_three_stations(top):
    while sum(path.stat().st_size > 4000 for path in Path().glob("*/*.wav")) < 3:
        yield


def hear_two_channels(top):
    """The tone that goes to the speaker, in Hz."""
    tones = []
    for channel in 100, 208:
        slide(top, "channel", channel)
        for _ in range(2):  # The first may still hold the other channel.
            (power,) = yield from fresh_spectra(top, top.listener)
        tones.append(float(power[: top.probe_size // 2].argmax() * top.audio_rate / top.probe_size))
    yield from record_three_stations(top)
    return tones


def wait(_top):
    while True:
        yield


def drive(example, user):
    """Runs a generated program's own main(), with a user at its window."""
    from PyQt5 import Qt

    sys.path.insert(0, ".")
    module = importlib.import_module(example)
    probed = {"wideband_filter": ("low_pass", 1, 131_072), "channel_bank": ("bank", 4, 1024)}
    probed["narrowband_recorder"] = "listener", 1, 400
    probe = blocks.probe_signal_vf if example == "narrowband_recorder" else blocks.probe_signal_vc

    class Driven(getattr(module, example)):
        def __init__(self, **parameters):
            super().__init__(**parameters)
            name, ports, self.probe_size = probed.get(example, ("", 0, 0))
            self.probes = [probe(self.probe_size) for _ in range(ports)]
            for port, sink in enumerate(self.probes):
                size = getattr(self, name).output_signature().sizeof_stream_item(port)
                rows = blocks.stream_to_vector(size, self.probe_size)
                self.connect((getattr(self, name), port), rows, sink)
            if example in WITH_RADIO:
                self.commands = qa.Sender(self, self.radio, "command")
            self.steps, self.deadline = user(self), time.monotonic() + PATIENCE
            self.user_timer = Qt.QTimer(timeout=self.step)
            self.user_timer.start(20)

        def step(self):
            if time.monotonic() > self.deadline:
                self.close()  # pyqtgraph's hook would only print an exception.
                sys.exit(f"{user.__name__} never saw its result")
            try:
                next(self.steps)
            except StopIteration as end:
                self.user_timer.stop()
                Path("seen.json").write_text(json.dumps(end.value))
                self.close()

    module.main(Driven)


class ExampleCase(qa.CommandCase):
    def setUp(self):
        super().setUp()
        home = {"HOME": qa.home(), "XDG_CONFIG_HOME": str(self.folder)}
        self.enterContext(mock.patch.dict(os.environ, home))

    def compile(self, example, **radio):
        """Writes the program, with those parameters of its radio changed."""
        if not importlib.util.find_spec("gnuradio.grc"):
            self.skipTest("GRC is not installed")
        from gnuradio.grc.core import Messages

        said = []
        platform = companion()
        with mock.patch.object(Messages, "MESSENGERS_LIST", [said.append]):
            graph = platform.make_flow_graph(str(EXAMPLES / f"{example}.grc"))
            for key, value in radio.items():
                graph.get_block("radio").params[key].set_value(value)
            graph.rewrite()
            graph.validate()
            self.assertEqual(graph.get_error_messages(), [])
            self.assertTrue(graph.is_valid())
            self.assertEqual([block.name for block in graph.blocks if block.is_dummy_block], [])
            platform.Generator(graph, str(self.folder)).write()
        self.assertEqual(said, [])

    def use(self, example, user, *arguments, status=0, warners=(), **radio):
        """Returns what the user saw, or else the program's last words."""
        if not shutil.which("xvfb-run"):
            self.skipTest("xvfb-run is absent")
        self.compile(example, **radio)
        script = (
            f"import sys; sys.path.append({str(Path(__file__).parent)!r}); import qa_examples\n"
            f"from {Path(user.__code__.co_filename).stem} import {user.__name__} as user\n"
            f"qa_examples.drive({example!r}, user)"
        )
        done = self.call("xvfb-run", "-a", sys.executable, "-c", script, *arguments, status=status)
        said = done.stdout + done.stderr
        self.assertNotIn("Traceback", said)
        if status != 0:
            return said
        # A USRP Sink logs late packets at intervals of its own.
        names = [n for n in re.findall(r"(\S+) :(?:warning|error):", said) if n != "usrp_sink"]
        self.assertEqual(names, list(warners), said)
        return json.loads((self.folder / "seen.json").read_text())

    def log(self, name):
        return np.genfromtxt(self.folder / name, delimiter=",", names=True)

    def assert_within(self, got, want, tolerances):
        self.assertEqual(np.shape(got), np.shape(want), got)
        self.assertTrue(np.all(np.abs(np.subtract(got, want)) <= tolerances), f"{got} for {want}")

    def recorded_megahertz(self):
        return sorted(float(p.stem.split("_")[1][:-3]) for p in self.folder.glob("*/*.wav"))

    def assert_lists_the_bursts(self, table, log_name):
        rows = numbers_in(table)
        shown = np.column_stack([*rows.T[2:4], rows[:, 0] * 1e3 % BURST_CYCLE_MS, rows[:, 1]])
        tolerances = 0.11, 0.22, 0.3, 0.3
        nearest = np.abs(shown[:, :1] - np.array(BURSTS)[:, 0]).argmin(axis=1)
        self.assert_within(shown, np.array(BURSTS)[nearest], tolerances)
        log = np.sort(self.log(log_name), order="sample_start")
        centres = (log["freq_lower"] + log["freq_upper"])[:3] / 2e6
        self.assert_within(centres, [burst[0] for burst in BURSTS], tolerances[0])

    def assert_lists_the_targets(self, kind, targets, half_bins):
        """The log follows the targets through an overflow, and the table shows a logged frame."""
        table = self.use(
            f"{kind}_radar", read_targets_then_overflow, warners=["gpudsp_pulse_framer"]
        )
        log = self.log(f"{kind}_targets.csv")
        self.assertGreater(np.diff(log["frame"]).max(), 1)
        nearest = np.abs(log["velocity"][:, None] - np.array(targets)[:, 1]).argmin(axis=1)
        start, velocity = np.array(targets)[nearest].T
        found = np.column_stack([log["range"], log["velocity"]])
        # The scene starts again after 256 frames of 2^20 samples.
        seconds = (log["frame"] % 256 + 0.5) * 2**20 / 56e6
        moved = np.column_stack([start + velocity * seconds, velocity])
        self.assert_within(found, moved, half_bins)
        shown = numbers_in(table)[:, :2]
        self.assert_within(shown[:, 1], [target[1] for target in targets], half_bins[1])
        for row in shown:
            self.assertLessEqual(np.abs(found - row).max(axis=1).min(), 0.051)


class Examples(ExampleCase):
    def test_every_flowgraph_is_tested_and_in_the_manual(self):
        names = {path.stem for path in EXAMPLES.glob("*.grc")}
        self.assertEqual(names, {*WITH_RADIO, "matched_filter", "split_detector"})
        manual = (qa.ROOT / "docs" / "examples.md").read_text()
        self.assertEqual(set(re.findall(r"(\w+)\.grc", manual)), names)

    def test_every_radio_starts_as_a_simulator(self):
        modes = {
            path.stem: block["parameters"].get("mode")
            for path in EXAMPLES.glob("*.grc")
            for block in yaml.safe_load(path.read_text())["blocks"]
            if "usrp" in block["id"]
        }
        self.assertEqual(modes, dict.fromkeys(WITH_RADIO, "simulator"))

    def test_each_display_of_a_radios_band_follows_its_tuning(self):
        for name, sinks in ("wideband_filter", {"before", "after"}), ("channel_bank", {"band"}):
            wires = yaml.safe_load((EXAMPLES / f"{name}.grc").read_text())["connections"]
            self.assertEqual({wire[2] for wire in wires if wire[:2] == ["radio", "freq"]}, sinks)

    def test_embedded_python_is_the_same_wherever_it_is_repeated(self):
        """Each example is one file that works when copied, so they cannot share a module."""
        forms = {}
        for path in EXAMPLES.glob("*.grc"):
            for block in yaml.safe_load(path.read_text())["blocks"]:
                code = block["parameters"].get("_source_code") or block["parameters"].get("code")
                for node in ast.parse(code or "").body:
                    if isinstance(node, ast.ClassDef | ast.FunctionDef):
                        forms.setdefault(node.name, []).append(ast.dump(node))
        self.assertGreater(len(forms["stop_on_fault"]), 1)
        self.assertEqual([name for name, copies in forms.items() if len(set(copies)) > 1], [])

    def test_the_sliders_shape_the_filter(self):
        wide, narrow, short = self.use("wideband_filter", move_the_filters_sliders)
        self.assert_within(wide, [255, 0, 0], [0, 1.5, 1.5])
        self.assert_within(narrow[:2], [255, 0], [0, 1.5])
        self.assertLess(narrow[2], -70)
        taps = np.sinc(10 / 56 * np.arange(-7, 8)) * np.blackman(15)
        gains = np.abs(np.fft.fft(taps, 112)[[2, 7, 13]])  # At 1, 3.5 and 6.5 MHz.
        self.assert_within(short, [15, *(20 * np.log10(gains[1:] / gains[0]))], [0, 1.5, 1.5])

    def test_each_channel_has_its_tone_and_the_slider_tunes_one(self):
        peaks = self.use("channel_bank", tune_the_fourth_channel)
        self.assert_within(peaks, [[-300, -100, 100, 300], [-300, -100, 100, -200]], 0.5)

    def test_the_slider_picks_the_channel_to_hear_while_all_are_recorded(self):
        tones = self.use("narrowband_recorder", hear_two_channels, "--audio-device=null")
        self.assert_within(tones, [600, 1000], 40)
        self.assertEqual(self.recorded_megahertz(), [443.9, 444.65, 446])
        self.assertEqual(sorted(self.log("calls.csv")["channel"]), [40, 100, 208])

    def test_the_monitor_lists_its_bursts_after_an_earlier_log(self):
        earlier = "sample_start,sample_count,duration,freq_lower,freq_upper,snr_db,rx_time\n"
        earlier += "1,2,3,2424e6,2426e6,6,7\n"
        (log := self.folder / "bursts.csv").write_text(earlier)
        table = self.use("burst_monitor", read_bursts, warners=["gpudsp_detection_log"])  # Columns.
        header, first, *rest = log.read_text().splitlines(True)
        self.assertEqual(header + first, earlier)
        log.write_text("".join([header, *rest]))
        self.assert_lists_the_bursts(table, "bursts.csv")

    def test_no_flowgraph_replaces_an_earlier_result(self):
        for path in EXAMPLES.glob("*.grc"):
            self.assertNotRegex(path.read_text(), "mode: overwrite|append: 'False'")

    def test_a_fault_closes_the_window(self):
        (self.folder / "bursts.csv").symlink_to("/dev/full")
        self.assertIn("No space left", self.use("burst_monitor", wait, status=1))

    def test_the_pulse_radar_lists_its_targets(self):
        targets = [(400, 15), (1100, -40), (1500, 70)]
        self.assert_lists_the_targets("pulse", targets, (1.34, 0.69))

    def test_the_fmcw_radar_lists_its_targets(self):
        targets = [(250, -20), (900, 45), (1300, -70)]
        self.assert_lists_the_targets("fmcw", targets, (1.78, 0.69))

    def test_the_passive_radar_tracks_its_aircraft(self):
        rows = numbers_in(self.use("passive_radar", read_three_tracks))
        self.assert_within(rows[:, 1:3], [(12.4, 218), (27.9, -213), (49, -58)], (0.6, 12))
        self.assertEqual(set(self.log("passive_tracks.csv")["id"]), {1, 2, 3})

    def test_time_and_frequency_cross_zeromq_in_tags(self):
        address = f"--address=ipc://{self.folder}/samples"
        self.compile("split_receiver")
        self.spawn(sys.executable, "split_receiver.py", address, stdout=None, stderr=None)
        table = self.use("split_detector", read_bursts, address)
        self.assert_lists_the_bursts(table, "remote_bursts.csv")

    def test_the_matched_filter_finds_its_echoes(self):
        self.compile("matched_filter")
        self.call(sys.executable, "matched_filter.py")
        peaks = [pulse * 4096 + 1000 + 255 + 18 for pulse in range(20)]
        self.assertEqual(np.flatnonzero(self.read("detections.f32")).tolist(), peaks)

    def printed(self, *command):
        lines = self.call(*command).stdout.splitlines()
        return numbers_in("\n".join(line for line in lines if ":info:" not in line))

    def test_the_array_script_finds_its_echoes(self):
        ranges = self.printed(sys.executable, EXAMPLES / "compress_pulses.py")[:, 0]
        self.assert_within(ranges, np.array([1500, 4200, 9000]) * 299_792_458 / 112e6, 0.05)

    def test_the_flowgraph_script_lists_its_bursts(self):
        bursts = [(0.015 + 0.025 * cycle, 0.005, 2447) for cycle in range(4)]
        found = self.printed(sys.executable, EXAMPLES / "list_bursts.py")
        self.assert_within(found, bursts, (3e-4, 3e-4, 0.11))

    def test_the_gps_script_finds_its_satellites(self):
        """The codes are made here from pairs of G2's stages, and there from its delays."""
        rate, n = 1_200_000, np.arange(4800)
        x = self.white("c", len(n))
        satellites = {(2, 6): (1, -7250, 5), (1, 4): (17, 0, 1190), (4, 9): (32, 4500, 600)}
        for (a, b), (_, hertz, delay) in satellites.items():
            g1, g2, chips = [1] * 10, [1] * 10, []
            for _ in range(1023):
                chips.append(1 - 2 * (g1[9] ^ g2[a - 1] ^ g2[b - 1]))
                g1 = [g1[2] ^ g1[9], *g1[:9]]
                g2 = [g2[1] ^ g2[2] ^ g2[5] ^ g2[7] ^ g2[8] ^ g2[9], *g2[:9]]
            code = np.take(chips, (n - delay) * 1_023_000 // rate % 1023)
            x += 0.25 * code * np.exp(2j * np.pi * hertz / rate * n)
        (1000 * x.view(np.float32)).astype("<i2").tofile(self.folder / "x.sigmf-data")
        head = {"core:datatype": "ci16_le", "core:sample_rate": rate}
        (self.folder / "x.sigmf-meta").write_text(json.dumps({"global": head}))
        found = self.printed(sys.executable, EXAMPLES / "acquire_gps.py", "x.sigmf-meta")
        self.assert_within(found[:, :3], list(satellites.values()), 0)

    def test_the_cpp_program_finds_its_targets(self):
        found = self.printed(qa.program("../examples/find_targets"))[:, :3]
        targets = [
            (frame, start + velocity * (frame + 0.5) * 128 * 4096 / 56e6, velocity)
            for frame in range(4)
            for start, velocity in ((400, 15), (1100, -40))
        ]
        self.assert_within(found, targets, (0, 1.34, 1.38))


if __name__ == "__main__":
    qa.main()
