# SPDX-License-Identifier: GPL-3.0-or-later
"""Starts a USRP's streams, feeds its transmitter, and passes commands to it."""

import math
import threading
from fractions import Fraction

import numpy as np
import pmt
from gnuradio import gr

from .._common import WORK_DONE, Block, Samples, time_pmt

POLL_SECONDS = 0.05
LEAD_SECONDS = Fraction(3, 10)  # From a start command to its time, at least.
PATIENCE_SECONDS = Fraction(1, 2)  # For the first sample, after that time.
ATTEMPTS = 3
TUNING_KEYS = "freq", "tune", "mtune"
LENGTH_KEY = "burst_length"
QUEUE_SECONDS = 0.1  # The sink can go on this long while Python is busy.


class Waveform(gr.sync_block):
    """Repeats one period, as a single burst whose time is chosen once the flowgraph runs."""

    def __init__(self, samples: Samples, samp_rate: float, ports: int) -> None:
        super().__init__("gpudsp_waveform", in_sig=None, out_sig=[np.complex64] * ports)
        self.period, self._rate = len(samples), Fraction(samp_rate)
        queue = round(QUEUE_SECONDS * samp_rate)
        self._train = np.tile(samples, 2 + queue // 4 // self.period)
        self.set_min_output_buffer(queue)
        self.set_blkd_input_timer_value(10)
        self.start_time: Fraction | None = None
        self.end_time = Fraction(0)  # Of the samples given so far.
        self.has_ended = False

    def start(self) -> bool:
        self.start_time, self.has_ended = None, False
        return True

    def stop(self) -> bool:
        self.set_max_output_buffer(-1)  # A run sets this, and the next would ignore our minimum.
        return True

    def work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        if self.has_ended:
            return WORK_DONE
        if self.start_time is None:
            return 0
        if (given := self.nitems_written(0)) == 0:
            self.add_item_tag(0, 0, pmt.intern("tx_time"), time_pmt(self.start_time))
            self.add_item_tag(0, 0, pmt.intern(LENGTH_KEY), pmt.from_long(2**62))
        samples = self._train[given % self.period :][: len(output_items[0])]
        output_items[0][: len(samples)] = samples
        for silent in output_items[1:]:
            silent[: len(samples)] = 0
        self.end_time = self.start_time + (given + len(samples)) / self._rate
        return len(samples)


class Controller(gr.basic_block):
    """Chooses the start time once every block has started, as that can take seconds."""

    def __init__(self, receiver: Block, waveform: Waveform | None) -> None:
        super().__init__("gpudsp_usrp", in_sig=None, out_sig=None)
        self._receiver, self._waveform = receiver, waveform
        self._log = gr.logger(self.name())
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None
        self.start_time, self.error = Fraction(0), ""
        for port in "start_time", "freq":
            self.message_port_register_out(pmt.intern(port))
        # Through `receiver`, the scheduler ends this block when the receiver ends.
        handlers = {"command": self.obey, "started": self.begin, "receiver": self.ignore}
        for port, handler in handlers.items():
            self.message_port_register_in(pmt.intern(port))
            self.set_msg_handler(pmt.intern(port), handler)

    def start(self) -> bool:
        for port in "system", "started":  # Left from the last run.
            while self.delete_head_nowait(pmt.intern(port)) is not None:
                pass
        self.error = ""
        self._stopped.clear()
        self._post(pmt.intern("started"), pmt.PMT_T)  # Handled when all blocks have started.
        return True

    def stop(self) -> bool:
        self._stopped.set()
        if self._thread:
            self._thread.join()
        if self._waveform:
            self._waveform.has_ended = True
        return True

    def begin(self, _: object) -> None:
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def ignore(self, _: object) -> None:
        pass

    def obey(self, command: object) -> None:
        """gr-uhd tags a retune only if asked, and skips it unless it has a direction."""
        if pmt.is_tuple(command) and pmt.length(command) in (2, 3):
            key, *values = (pmt.tuple_ref(command, n) for n in range(pmt.length(command)))
            fields = dict(zip((str(key), "chan"), values))
        elif pmt.is_dict(command):  # Its latest entry comes first.
            pairs = (pmt.nth(n, command) for n in reversed(range(pmt.length(command))))
            fields = {str(pmt.car(pair)): pmt.cdr(pair) for pair in pairs}
        elif pmt.is_pair(command):
            fields = {str(pmt.car(command)): pmt.cdr(command)}
        else:
            self._log.warn("ignored a command that is neither a dict nor a pair")
            return
        if self._waveform and fields.keys() & TUNING_KEYS and "direction" not in fields:
            tuning = {k: v for k, v in fields.items() if k in (*TUNING_KEYS, "lo_offset")}
            self._command(tuning | {"direction": pmt.intern("TX")})
        fields.setdefault("direction", pmt.intern("RX"))
        self._command(fields | {"tag": pmt.PMT_T})

    def _command(self, fields: dict[str, object]) -> None:
        command = pmt.make_dict()
        for key, value in fields.items():
            command = pmt.dict_add(command, pmt.intern(key), value)
        self._receiver._post(pmt.intern("command"), command)

    def _run(self) -> None:
        try:
            self._start_streams()
            self._follow_tuning()
            self._issue(None)  # The receiver may have stopped before our start command.
        except RuntimeError as fault:
            self.error = str(fault)
            self._log.error(self.error)
            self._receiver._post(pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.to_pmt(1)))

    def _start_streams(self) -> None:
        if self._stopped.wait(POLL_SECONDS):  # Meanwhile, packets left in flight arrive.
            return
        # The radio first sends what the last run has queued.
        free_at = max(self._now(), self._waveform.end_time if self._waveform else 0)
        self.start_time = Fraction(math.ceil(free_at + LEAD_SECONDS))
        if self._waveform:
            self._waveform.start_time = self.start_time
        period = self._waveform.period if self._waveform else 1
        step = period / Fraction(self._receiver.get_samp_rate())
        for _ in range(ATTEMPTS):
            self.message_port_pub(pmt.intern("start_time"), time_pmt(self.start_time))
            self._issue(self.start_time)
            if not self._is_start_missed():
                # A packet left in flight may have taken the first tag.
                self._command({"tag": pmt.PMT_T})
                return
            self._log.warn("the radio missed its start time")
            self._issue(None)
            # The transmitter catches up by itself, so the receiver joins it on a pulse.
            delay = self._now() + LEAD_SECONDS - self.start_time
            self.start_time += step * math.ceil(delay / step)
        raise RuntimeError(f"the radio gave no samples after {ATTEMPTS} start commands")

    def _is_start_missed(self) -> bool:
        leftovers = self._receiver.nitems_written(0)
        while not self._stopped.wait(POLL_SECONDS):
            count, now = self._receiver.nitems_written(0), self._now()
            if now < self.start_time:
                leftovers = count
            elif count > leftovers:
                break
            elif now > self.start_time + PATIENCE_SECONDS:
                return True
        return False

    def _follow_tuning(self) -> None:
        told = None
        while not self._stopped.wait(POLL_SECONDS):
            if (hertz := self._receiver.get_center_freq(0)) != told:
                message = pmt.cons(pmt.intern("freq"), pmt.from_double(told := hertz))
                self.message_port_pub(pmt.intern("freq"), message)

    def _now(self) -> Fraction:
        now = self._receiver.get_time_now()
        return Fraction(now.get_full_secs()) + Fraction(now.get_frac_secs())

    def _issue(self, start_time: Fraction | None) -> None:
        """Starts the receiver at that time, or with None stops it."""
        from gnuradio import uhd

        command = uhd.stream_cmd(uhd.stream_mode.STREAM_MODE_STOP_CONTINUOUS)
        if start_time is not None:
            command.stream_mode = uhd.stream_mode.STREAM_MODE_START_CONTINUOUS
            command.stream_now = False
            command.time_spec = uhd.time_spec(int(start_time), float(start_time % 1))
        self._receiver.issue_stream_cmd(command)
