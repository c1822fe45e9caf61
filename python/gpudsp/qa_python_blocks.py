# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that users write in Python, and the manual's page about them."""

import gc
import importlib.util
import signal
import sys
import threading
import unittest
import weakref
from unittest import mock

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from qa_manual import blocks_of

F, C = np.float32, np.complex64
PAGE = blocks_of("docs/own-block.md", "python")
DEVICE = gr.prefs().get_string("gpudsp", "device", "auto")
ON_GPU = DEVICE == "cuda"


def has(module):
    return importlib.util.find_spec(module) is not None


def from_manual(index, name):
    exec(PAGE[index], names := {})
    return names[name]


class Copy(gpudsp.sync_block):
    """Copies the oldest items of its input, and notes its starts and stops."""

    def __init__(self):
        super().__init__("copy", [F], [F])
        self.events = []

    def start(self):
        self.events.append("start")

    def stop(self):
        self.events.append("stop")

    def work(self, input_items, output_items):
        output_items[0][:] = input_items[0][: len(output_items[0])]
        return len(output_items[0])


def with_work(work, block=None):
    block = block or Copy()
    block.work = lambda ins, outs: work(block, ins, outs)
    return block


def endless(block):
    top = gr.top_block()
    top.connect(blocks.null_source(4), block, blocks.null_sink(4))
    return top


class Streams(qa.Case):
    def test_between_two_filters_nothing_is_copied(self):
        x, block = self.white("c", 300_001), from_manual(0, "difference")()
        chain = gpudsp.fir_filter_ccf(1, [2]), block, gpudsp.fir_filter_fff(1, [3])
        y = qa.run(x, *chain, call_size=7001).items
        self.assert_near(np.exp(1j * y[1:] / 3), np.exp(1j * np.angle(x[1:] / x[:-1])))
        self.assertEqual(block.device(), qa.device())
        self.assertEqual(block.xp.__name__, "cupy" if ON_GPU else "numpy")
        self.assertEqual([block.stats()[f"bytes_{way}loaded"] for way in ("up", "down")], [0, 0])

    def test_ports_of_different_types(self):
        def work(block, ins, outs):
            outs[0][:], outs[1][:] = ins[0].sum(axis=1) * ins[1], ins[0][:, ::-1]
            return len(outs[0])

        rows, z = self.powers(5001, 6), self.white("c", 5001)
        top = gr.top_block()
        block = with_work(work, gpudsp.sync_block("mix", [(F, 6), C], [C, (F, 6)]))
        for port, x in enumerate([rows, z]):
            top.connect(qa.source_of(x), (block, port))
        sinks = qa.Sink(top, block, 0), qa.Sink(top, block, 1, F)
        top.run()
        self.assert_near(sinks[0].items, rows.sum(axis=1) * z)
        self.assert_near(sinks[1].items, rows[:, ::-1], 0)

    def test_rate_changes_with_history_and_tags(self):
        def pick(block, ins, outs):
            outs[0][:] = ins[0][:-4:5]
            return len(outs[0])

        def repeat(block, ins, outs):
            outs[0].reshape(-1, 3)[:] = ins[0][:-4, None]
            return len(outs[0])

        x = self.white("f", 50_003)
        late = np.pad(x, (4, 0))[:-4]
        for block, want, offset in (
            (with_work(pick, gpudsp.decim_block("pick", [F], [F], 5)), late[:50_000:5], 6000),
            (with_work(repeat, gpudsp.interp_block("repeat", [F], [F], 3)), late.repeat(3), 90_000),
        ):
            block.set_history(5)
            sink = qa.run(x, block, tags=[qa.make_tag(30_000, "mark")], call_size=999)
            self.assert_near(sink.items, want, 0)
            self.assertEqual(sink.tags, [(offset, "mark", True)])

    def test_history_changes_while_running(self):
        def work(block, ins, outs):
            calls.append((block.nitems_read(0), len(outs[0]), block.history() - 1))
            block.set_history({3: 50, 5: 40, 6: 45, 8: 2}.get(len(calls), block.history()))
            return Copy.work(block, ins, outs)

        calls, x, block = [], self.white("f", 10_000), with_work(work)
        block.set_history(10)
        y = qa.run(x, block, call_size=1000).items
        want = np.concatenate([np.pad(x, (late, 0))[at:][:count] for at, count, late in calls])
        want[calls[3][0] :][:40] = want[calls[6][0] :][:5] = 0
        self.assert_near(y, want, 0)

    def test_output_multiple(self):
        def work(block, ins, outs):
            outs[0].reshape(-1, 7)[:] = ins[0].reshape(-1, 7)[:, ::-1]
            return len(outs[0])

        x, block = self.white("f", 70_003), with_work(work)
        block.set_output_multiple(7)
        want = x[:70_000].reshape(-1, 7)[:, ::-1].ravel()
        self.assert_near(qa.run(x, block, call_size=1000).items, want, 0)

    def test_a_source_and_a_sink_count_their_items(self):
        def count(block, _, outs):
            outs[0][:] = block.nitems_written(0) + block.xp.arange(len(outs[0]))
            return len(outs[0])

        def check(block, ins, _):
            wrong.append(int((ins[0] != block.nitems_read(0) + block.xp.arange(len(ins[0]))).sum()))
            return len(ins[0])

        wrong, top = [], gr.top_block()
        sink = with_work(check, gpudsp.sync_block("check", [np.int32], None))
        source = with_work(count, gpudsp.sync_block("count", None, [np.int32]))
        top.connect(source, blocks.head(4, 9_000_000), sink)
        top.run()
        self.assertEqual((sink.nitems_read(0), sum(wrong)), (9_000_000, 0))

    def test_work_reads_and_adds_tags(self):
        def work(block, ins, outs):
            for tag in block.get_tags_in_window(0, 0, len(ins[0]), pmt.intern("ask")):
                value = pmt.from_double(float(ins[0][tag.offset - block.nitems_read(0)]))
                block.add_item_tag(0, tag.offset, pmt.intern("answer"), value)
                block.add_item_tag(0, tag=tag)
            return Copy.work(block, ins, outs)

        x, block = self.white("f", 20_000), with_work(work)
        tags = qa.make_tag(5, "other"), qa.make_tag(15_000, "ask")
        for policy in gr.TPP_DONT, gr.TPP_CUSTOM:
            block.set_tag_propagation_policy(policy)
            got = qa.run(x, block, tags=tags, call_size=4000).tags
            self.assertEqual(got, [(15_000, "answer", x[15_000]), (15_000, "ask", True)])

    def test_a_bad_message_is_logged_and_dropped(self):
        block, port, got = Copy(), pmt.intern("in"), []
        block.message_port_register_in(port)
        block.set_msg_handler(port, lambda message: got.append(pmt.to_long(message)))
        top = endless(block)
        self.sender = qa.Sender(top, block, "in")  # A stock block must outlive the run.
        with qa.captured_log() as log:
            self.start(top)
            self.sender.send(pmt.intern("seven"))
            self.sender.send(pmt.from_long(7))
            self.seconds_until(lambda: got == [7])
            self.assertRegex(log(), "(?s)Traceback.*seven")
        self.assertEqual(block.error(), "")

    @unittest.skipUnless(ON_GPU, "needs a GPU")
    def test_work_on_the_default_stream_is_waited_for(self):
        def work(block, ins, outs):
            with block.xp.cuda.Stream.null:
                for _ in range(20):
                    ballast.fill(1)
                return Copy.work(block, ins, outs)

        x, block = self.white("f", 100_000), with_work(work)
        ballast = block.xp.empty(1 << 26, F)
        self.assert_near(qa.run(x, block, call_size=10_000).items, x, 0)

    @unittest.skipUnless(has("torch") and DEVICE != "test", "needs PyTorch")
    def test_the_manuals_pytorch_model(self):
        import torch

        x, model = self.white("c", 64 * 500), torch.nn.Linear(64, 3)
        spectra = qa.run(x, gpudsp.power_spectrum(64), dtype=F).items
        want = model(torch.from_numpy(np.log10(spectra))).softmax(dim=1).detach().numpy()
        block = from_manual(1, "classifier")(model, 64, 3)
        self.assert_near(qa.run(x, gpudsp.power_spectrum(64), block, dtype=F).items, want)


class Faults(qa.Case):
    def assert_stops(self, block, pattern):
        with self.subTest(pattern), qa.captured_log() as log:
            endless(block).run()
            self.assertRegex(block.error(), pattern)
            self.assertIn("Traceback", log())

    def test_faults_of_work_end_the_run(self):
        def replace(block, ins, outs):
            outs[0] = ins[0]
            return len(outs[0])

        for work, pattern in (
            (lambda *_: {}["{dial}"], "^KeyError: '{dial}'$"),
            (lambda *_: sys.exit(3), "SystemExit"),
            (lambda *_: None, r"returned None, but must .* return \d+"),
            (lambda _, ins, outs: len(outs[0]) - 1, r"returned \d+, but must"),
            (lambda _, ins, outs: float(len(outs[0])), r"returned \d+\.0, but must"),
            (replace, "replaced an output"),
            (lambda block, *_: block.consume(0, 1), r"no consume\(\): work"),
            (lambda block, *_: block.get_tags_in_window(1, 0, 1), "which_input is 1, but"),
            (lambda block, *_: block.add_item_tag(1, qa.make_tag(0, "a")), "which_output is 1"),
        ):
            self.assert_stops(block := with_work(work), pattern)
            self.assertEqual(block.events, ["start", "stop"])
        self.assert_stops(gpudsp.sync_block("idle", [F], [F]), "must define work")

    def test_a_fault_in_start_ends_the_run_and_the_next_run_works(self):
        block = Copy()
        block.start = lambda: 1 / 0
        self.assert_stops(block, "ZeroDivisionError")
        del block.start
        self.assert_near(qa.run(np.ones(9, F), block).items, np.ones(9), 0)
        self.assertEqual(block.error(), "")

    def test_bad_arguments(self):
        self.assert_refused("in_sig is .*, but must be a list", gpudsp.sync_block, "b", F, [F])
        self.assert_refused("in_sig is None", gpudsp.sync_block, "b", None, None)
        for entry in "sample", object, None, 64, (F, 0):
            self.assert_refused(r"out_sig\[1\] is ", gpudsp.sync_block, "b", [F], [F, entry])
        optional = gr.gateway.py_io_signature(1, 2, [F])
        self.assert_refused("in_sig has optional ports", gpudsp.sync_block, "b", optional, [F])
        self.assert_refused('device is "gpu"', gpudsp.sync_block, "b", [F], [F], device="gpu")
        for count in 0, 2.5, np.nan, "2", 2**40:
            self.assert_refused("decim is ", gpudsp.decim_block, "b", [F], [F], count)
            self.assert_refused("interp is ", gpudsp.interp_block, "b", [F], [F], count)
            self.assert_refused("history is ", Copy().set_history, count)
        with self.assertRaisesRegex(RuntimeError, "before its flowgraph starts"):
            Copy().add_item_tag(0, qa.make_tag(0, "early"))
        with self.assertRaisesRegex(RuntimeError, "Copy must first call"):
            Copy.__new__(Copy).history()

    def test_a_gpu_without_cupy(self):
        gpu = mock.patch(
            "gnuradio.gpudsp.custom.backends._select_device", {"auto": "cuda:0"}.__getitem__
        )
        with gpu, mock.patch.dict(sys.modules, cupy=None), qa.captured_log() as log:
            self.assertEqual(Copy().device(), "cpu")
            self.assertIn("needs CuPy", log())
            with self.assertRaisesRegex(RuntimeError, "cupy-cuda"):
                gpudsp.sync_block("b", [F], [F], device="cuda:1")


class Lifetime(qa.Case):
    def test_history_grows_under_lock(self):
        def work(block, ins, outs):
            seen.add(len(ins[0]) - len(outs[0]))
            return Copy.work(block, ins, outs)

        seen, block = set(), with_work(work)
        self.start(top := endless(block))
        for history in 0, 10, 100_000:
            top.lock()
            block.set_history(history + 1)
            top.unlock()
            self.seconds_until(lambda history=history: history in seen)
        self.assertEqual(block.error(), "")
        self.assertEqual(block.events[-3:], ["start", "stop", "start"])

    def test_a_flowgraph_keeps_its_block_and_no_longer(self):
        top = endless(block := Copy())
        block = weakref.ref(block)
        gc.collect()
        top.start()
        self.seconds_until(lambda: block().stats()["calls"] > 0)
        top.stop()
        top.wait()
        for thread in threading.enumerate():  # The one behind wait() refers to the flowgraph.
            if getattr(thread, "tb", None):
                thread.join()
        del top, thread
        for _ in range(8):  # Making more blocks frees the unused ones.
            Copy()
        self.assertIsNone(block())

    def test_thread_locals_last_from_call_to_call(self):
        def work(block, ins, outs):
            counts.append(vars(local).setdefault("first", len(counts)))
            return Copy.work(block, ins, outs)

        local, counts = threading.local(), []
        qa.run(np.ones(5000, F), with_work(work), call_size=1000)
        self.assertGreater(len(counts), 4)
        self.assertEqual(set(counts), {0})

    @unittest.skipUnless(has("gnuradio.grc"), "needs GRC")
    def test_grc_finds_the_ports(self):
        from gnuradio.grc.core.utils import epy_block_io

        found = epy_block_io.extract(PAGE[0])
        self.assertEqual(found.params, [("device", "'auto'")])
        self.assertEqual(found.sinks, [("0", "complex", 1)])
        self.assertEqual(found.sources, [("0", "float", 1), ("error", "message", 1)])


RUNNING = f"""{PAGE[0]}
import threading, time
from gnuradio import blocks, gr
top, block = gr.top_block(), difference()
top.connect(blocks.null_source(8), block, blocks.null_sink(4))
top.start()
while block.stats()["calls"] < 3:
    time.sleep(0.001)
"""


@unittest.skipIf(DEVICE == "test", "is as on the CPU")
class Exit(qa.CommandCase):
    def launch(self, ending):
        return self.python(RUNNING + ending)

    def test_the_interpreter_exits_while_work_runs(self):
        self.assert_ends(self.launch("raise SystemExit(3)"), 3)
        self.assert_ends(self.launch("threading.Thread(target=top.wait, daemon=True).start()"))

    def test_ctrl_c(self):
        process = self.launch("threading.Timer(0.3, lambda: print(flush=True)).start(); top.wait()")
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.assert_ends(process)


if __name__ == "__main__":
    if ON_GPU and not has("cupy"):
        print("CuPy is not installed")
        sys.exit(qa.SKIPPED)
    qa.main()
