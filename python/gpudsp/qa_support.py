# SPDX-License-Identifier: GPL-3.0-or-later
"""What the Python tests share. ctest chooses the device through GNU Radio's preference."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, gpudsp, gr, gr_unittest

ROOT = Path(__file__).resolve().parents[2]
GRC_ENTRIES = Path(os.environ.get("GRC_BLOCKS_PATH", "").split(os.pathsep)[0])
RECORDINGS = Path(os.environ.get("GPUDSP_TEST_DATA", ROOT.parent / "shared" / "data"))
DTYPES = {"c": np.complex64, "f": np.float32, "s": np.int16, "i": np.int32}
LETTERS = {np.dtype(dtype): letter for letter, dtype in DTYPES.items()}
SKIPPED = 77
EPOCH = 1_900_000_000


def device():
    return gpudsp.fir_filter_fff(1, [1]).device()


def slow(*cases):
    """Cases that scripts/check-kernels leaves out: they add minutes to it, and no kernel."""
    return () if "GPUDSP_TEST_BRIEF" in os.environ else cases


def main():
    """Runs a file's tests, or reports them skipped if they are for a GPU that is not there."""
    try:
        device()
    except RuntimeError as problem:
        print(problem)
        sys.exit(1 if os.environ.get("GPUDSP_REQUIRE_GPU") == "1" else SKIPPED)
    gr_unittest.main()


def make_tag(offset, key, value=pmt.PMT_T):
    tag = gr.tag_t()
    tag.offset, tag.key, tag.value = int(offset), pmt.intern(key), value
    return tag


def source_of(x, tags=(), repeat=False):
    width = x.shape[1] if x.ndim > 1 else 1
    make = getattr(blocks, "vector_source_" + LETTERS[x.dtype])
    return make(x.reshape(-1).tolist(), repeat, width, list(tags))


class Gate(gr.sync_block):
    """A source that gives as many ones as it is told to."""

    def __init__(self):
        super().__init__("gate", None, [np.float32])
        self.allowed = 0

    def work(self, _, outputs):
        self.set_blkd_input_timer_value(1)
        count = min(self.allowed - self.nitems_written(0), len(outputs[0]))
        outputs[0][:count] = 1
        return count


class Sender(gr.basic_block):
    """Sends messages to one port."""

    def __init__(self, top, block, port):
        super().__init__("sender", None, None)
        self.message_port_register_out(pmt.intern("out"))
        top.msg_connect(self, "out", block, port)

    def send(self, message):
        self.message_port_pub(pmt.intern("out"), message)


def paced(item_size, rate):
    """A throttle that takes 10 ms at a time, as a sound card does."""
    throttle = blocks.throttle(item_size, rate)
    throttle.set_max_noutput_items(int(rate / 100))
    return throttle


class Sink:
    """Collects one output port as an array, with its tags."""

    def __init__(self, top, block, port=0, dtype=None):
        signature = block.output_signature()
        size = signature.sizeof_stream_item(port)
        self.dtype = np.dtype(dtype or {2: np.int16, 4: np.float32, 8: np.complex64}[size])
        self.width = size // self.dtype.itemsize
        self.block = getattr(blocks, "vector_sink_" + LETTERS[self.dtype])(self.width)
        top.connect((block, port), self.block)

    @property
    def items(self):
        values = np.array(self.block.data(), self.dtype)
        return values.reshape(-1, self.width) if self.width > 1 else values

    @property
    def tags(self):
        return sorted((t.offset, str(t.key), pmt.to_python(t.value)) for t in self.block.tags())


def cap_calls(chain, call_size):
    """top_block.run() takes a cap too, but GNU Radio ignores it for blocks with outputs."""
    for block in chain if call_size else ():
        block.set_max_noutput_items(int(call_size))


def run_ports(x, *chain, ports=1, tags=(), dtype=None, call_size=None):
    top = gr.top_block()
    top.connect(source_of(x, tags), *chain)
    sinks = [Sink(top, chain[-1], port, dtype) for port in range(ports)]
    cap_calls(chain, call_size)
    top.run()
    return sinks


def run(x, *chain, **options):
    return run_ports(x, *chain, **options)[0]


def messages(x, *chain, port="detections", tags=(), then=(), call_size=None):
    """What the chain's last block sends, or the last of `then`: (block, in, out) each."""
    top, store = gr.top_block(), blocks.message_debug()
    top.connect(source_of(x, tags), *chain)
    sender = chain[-1]
    for block, way_in, way_out in (*then, (store, "store", None)):
        top.msg_connect(sender, port, block, way_in)
        sender, port = block, way_out
    cap_calls(chain, call_size)
    top.run()
    return [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]


def radio_tags(offset, seconds=None, **values):
    tags = [make_tag(offset, key, pmt.from_double(value)) for key, value in values.items()]
    if seconds is not None:
        parts = pmt.from_uint64(EPOCH + int(seconds)), pmt.from_double(seconds % 1)
        tags.append(make_tag(offset, "rx_time", pmt.make_tuple(*parts)))
    return tags


def seconds_of(rx_time):
    return rx_time[0] - EPOCH + rx_time[1]


def upfirdn(taps, x, up=1, down=1):
    """The full convolution in float64, with zeros put in and samples left out."""
    spread = np.zeros(len(x) * up, np.result_type(x, np.float64))
    spread[::up] = x
    taps = np.asarray(taps, np.result_type(np.asarray(taps), np.float64))
    if len(taps) * len(spread) < 3e7 or len(taps) <= 32:
        return np.convolve(spread, taps)[::down]
    length = len(spread) + len(taps) - 1
    padded = 2 ** int(np.ceil(np.log2(length)))
    y = np.fft.ifft(np.fft.fft(spread, padded) * np.fft.fft(taps, padded))[:length:down]
    return y if np.iscomplexobj(x) or np.iscomplexobj(taps) else y.real


def filtered(taps, x, decimation=1):
    return upfirdn(taps, x, 1, decimation)[: len(x) // decimation]


@contextlib.contextmanager
def captured_log():
    """Yields a function that returns what the process has printed since."""
    with tempfile.TemporaryFile("w+") as file:
        saved = [os.dup(1), os.dup(2)]
        for descriptor in 1, 2:
            os.dup2(file.fileno(), descriptor)
        try:
            yield lambda: os.pread(file.fileno(), 1 << 20, 0).decode()
        finally:
            for descriptor, original in enumerate(saved, 1):
                os.dup2(original, descriptor)
                os.close(original)


class Case(gr_unittest.TestCase):
    def setUp(self):
        seed = int(os.environ.get("GPUDSP_TEST_SEED", "1"))
        self.rng = np.random.default_rng([seed, zlib.crc32(self.id().encode())])

    def white(self, letter, count):
        parts = self.rng.normal(size=(2, count))
        values = {"c": parts[0] + 1j * parts[1], "f": parts[0], "s": 3000 * parts[0]}[letter]
        return values.astype(DTYPES[letter])

    def powers(self, *shape):
        return self.rng.standard_exponential(shape, np.float32)

    def size_up_to(self, maximum):
        """Small and large sizes are equally likely."""
        return int(np.exp(self.rng.uniform(0, np.log(maximum + 1))))

    def recording(self, name, dtype=np.complex64):
        if not (RECORDINGS / name).exists():
            self.skipTest(f"{RECORDINGS / name} is absent")
        return np.fromfile(RECORDINGS / name, dtype)

    def start(self, top):
        top.start()
        self.addCleanup(lambda: (top.stop(), top.wait()))

    def seconds_until(self, condition, patience=20):
        began = time.monotonic()
        while not condition():
            self.assertLess(time.monotonic() - began, patience, "it never happened")
            time.sleep(0.001)
        return time.monotonic() - began

    def longest_queue(self, top, queued, sink, items=24_000):
        """Runs until the sink has read so many items. Returns the most that queued() gave."""
        samples = []
        self.start(top)
        self.seconds_until(lambda: samples.append(queued()) or sink.nitems_read(0) > items, 60)
        top.stop()
        top.wait()
        return max(samples)

    def assert_near(self, got, want, tolerance=2e-6):
        self.assertEqual(got.shape, np.shape(want))
        self.assertLessEqual(np.linalg.norm(got - want), tolerance * np.linalg.norm(want))

    def assert_refused(self, pattern, make, *arguments, **keywords):
        with self.subTest(pattern), self.assertRaisesRegex(ValueError, pattern):
            make(*arguments, **keywords)


def program(name):
    return Path(os.environ["GPUDSP_BIN"], name)


def home():
    """One for all tests that run GRC, whose cache of block entries takes seconds to fill."""
    folder = program("../test_home").resolve()
    folder.mkdir(exist_ok=True)
    return str(folder)


class CommandCase(Case):
    """Runs commands in a folder of its own."""

    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def spawn(self, name, *words, **options):
        """Starts one of our commands, or any by its path, with pipes unless told otherwise."""
        options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        command = [program(name), *words]
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def python(self, script):
        """Starts a script that Ctrl-C can reach."""
        return self.spawn(
            sys.executable,
            "-c",
            script,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def assert_ends(self, process, status=0):
        complaints = process.communicate(timeout=60)[1]
        self.assertEqual(process.returncode, status, complaints)
        self.assertNotIn(":error:", complaints)

    def fir(self, words, *input_path, status=0):
        """Returns what gpudsp_fir says."""
        return self.call(program("gpudsp_fir"), *input_path, *words.split(), status=status).stderr

    def read(self, name, dtype=np.float32):
        return np.fromfile(self.folder / name, dtype)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())
