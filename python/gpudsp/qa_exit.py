# SPDX-License-Identifier: GPL-3.0-or-later
"""How a script ends while blocks are alive."""

import json
import os
import signal
import time

import qa_support as qa

FLOWGRAPH = """
from gnuradio import blocks, gpudsp, gr
top = gr.top_block()
chain = (
    gpudsp.noise_source_c("gaussian", 1),
    gpudsp.fir_filter_ccf(1, [1] * 500),
    gpudsp.pulse_framer(64, 16, 1e6),
    gpudsp.range_doppler_fmcw(64, 16, 1e12, 1e6, 1e9),
    gpudsp.cfar_2d(16, 64, 3, 1, pfa=0.01),
)
top.connect(*chain, blocks.null_sink(256))
targets = gpudsp.target_extractor()
top.msg_connect(chain[-1], "detections", targets, "detections")
top.msg_connect(targets, "targets", gpudsp.detection_log("log.csv", "overwrite"), "in")
array, filter = gpudsp.kernel.empty(100), gpudsp.kernel.fir([1, 2])

def await_samples():
    while chain[-1].stats()["calls"] == 0:
        pass
"""

# The detector is the slowest block, so the exit finds it in mid-call. By then the text log has
# written all it had, and the SigMF log still waits to save.
TWO_LOGS = """
import threading, time
from gnuradio import gpudsp, gr
top = gr.top_block()
detector = gpudsp.cfar_1d(64, 1, method="os", pfa=0.01)
top.connect(gpudsp.noise_source_c("gaussian", 1), gpudsp.complex_to_mag_squared(), detector)
for name in "log.csv", "log.sigmf-meta":
    top.msg_connect(detector, "detections", gpudsp.detection_log(name), "in")
threading.Thread(target=top.run, daemon=True).start()
while detector.stats()["calls"] < 3:
    time.sleep(0.001)
"""

# Its log has far more to write than a pipe holds.
BACKLOG = """
import ctypes, pmt
from gnuradio import blocks, gpudsp, gr
top, log = gr.top_block(), gpudsp.detection_log("log.jsonl", "append")
top.msg_connect(blocks.message_strobe(pmt.PMT_NIL, 3_600_000), "strobe", log, "in")
top.start()
ctypes.pythonapi.Py_IncRef(ctypes.py_object(top))
offsets = pmt.init_s32vector(50_000, range(50_000))
log._post(pmt.intern("in"), pmt.dict_add(pmt.make_dict(), pmt.intern("offset"), offsets))
input()
"""

# The child leaves with 7 once our exit handler has run. That of ControlPort, which the first
# flowgraph sets up, comes later and would hang.
FORK = """
import ctypes, os
from gnuradio import blocks, gr
gr.top_block().connect(blocks.null_source(1), blocks.null_sink(1))
libc = ctypes.PyDLL(None)
libc["__cxa_atexit"](libc["_exit"], 7, None)
{}
libc.fork() or libc.exit(0)
os._exit(os.WEXITSTATUS(os.wait()[1]))
"""


class Exit(qa.CommandCase):
    def launch(self, ending, flowgraph=FLOWGRAPH):
        return self.python(flowgraph + ending)

    def test_the_interpreter_exits_cleanly(self):
        running = "top.start(); await_samples()\n"
        for ending in (
            "",
            running,
            running + "top.stop(); top.wait()",
            running + "chain[1].stop(); chain[1].start(); top.stop(); top.wait()",
            running + "import threading as t; t.Thread(target=top.wait, daemon=True).start()",
            running + "import ctypes; ctypes.pythonapi.Py_IncRef(ctypes.py_object(top))",
        ):
            with self.subTest(ending):
                self.assert_ends(self.launch(ending))
        self.assert_ends(self.launch(running + "raise SystemExit(3)"), 3)

    def test_logs_are_whole_though_nobody_stops_the_flowgraph(self):
        self.assert_ends(self.launch("", TWO_LOGS))
        lines = len((self.folder / "log.csv").read_text().splitlines()) - 1
        annotations = json.loads((self.folder / "log.sigmf-meta").read_text())["annotations"]
        self.assertGreater(lines, 0)
        self.assertEqual(len(annotations), lines)

    def test_logs_are_whole_after_a_signal_that_the_program_does_not_handle(self):
        for number in signal.SIGHUP, signal.SIGTERM:
            process = self.launch(
                f"import os; os.kill(os.getpid(), {number}); time.sleep(60)", TWO_LOGS
            )
            self.assert_ends(process, -number)
            table, meta = self.folder / "log.csv", self.folder / "log.sigmf-meta"
            lines = len(table.read_text().splitlines()) - 1
            self.assertGreater(lines, 0)
            self.assertEqual(len(json.loads(meta.read_text())["annotations"]), lines)
            table.unlink()
            meta.unlink()

    def end_with_backlog(self, script=BACKLOG):
        """Returns the process, and its log, of which one line has been read."""
        os.mkfifo(pipe := self.folder / "log.jsonl")
        process = self.launch("", script)
        log = self.enterContext(pipe.open())
        log.readline()
        print(file=process.stdin, flush=True)
        return process, log

    def test_the_exit_waits_for_a_slow_log(self):
        process, log = self.end_with_backlog()
        time.sleep(5)
        self.assertEqual(1 + len(log.readlines()), 50_000)
        self.assert_ends(process)

    def test_ctrl_c_ends_that_wait(self):
        process, _ = self.end_with_backlog()
        time.sleep(3)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), -signal.SIGINT)

    def test_a_forked_child_does_not_wait_for_its_parents_log(self):
        process, _ = self.end_with_backlog(FORK.format(BACKLOG))
        self.assertEqual(process.wait(20), 7)

    def test_ctrl_c_stops_a_running_flowgraph(self):
        announce = "import threading; threading.Timer(0.5, lambda: print(flush=True)).start()"
        process = self.launch(
            f"top.start(); await_samples(); {announce}; top.wait(); print('ended')"
        )
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        self.assertEqual((process.wait(60), process.stdout.read()), (0, "ended\n"))
        self.assertNotIn(":error:", process.stderr.read())


if __name__ == "__main__":
    qa.main()
