# SPDX-License-Identifier: GPL-3.0-or-later
"""The counterparts of gr.sync_block, gr.decim_block and gr.interp_block on a device."""

import gc
import itertools
import math
import numbers
import operator
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import pmt
from gnuradio import gr

from ..gpudsp_python import _python_block
from .arguments import Signature, to_count, to_port, to_types
from .backends import Array, DType, select_backend

if TYPE_CHECKING:
    from ..gpudsp_python import _Block as _Base
else:
    # GRC accepts only subclasses of this. Its constructor, which makes a CPU block, never runs.
    _Base = gr.gateway.gateway_block

Pmt: TypeAlias = Any
Tag: TypeAlias = Any

_blocks_made = itertools.count(1)


class _block(_Base):
    """What the three have in common. Members that it lacks are those of `gateway`, in C++."""

    def __init__(
        self, name: str, in_sig: Signature, out_sig: Signature, interp: int, decim: int, device: str
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"name is {name!r}, but must be a string")
        self.__inputs, self.__outputs = to_types("in_sig", in_sig), to_types("out_sig", out_sig)
        if not self.__inputs and (not self.__outputs or interp != decim):
            raise ValueError(f"in_sig is {in_sig!r}, but must have a port, except in a source")
        # A block and its gateway form a cycle, and the collector cannot see its buffers' size.
        if next(_blocks_made) % 8 == 0:
            gc.collect()
        self.__interp, self.__decim, self.__multiple = interp, decim, interp
        self.__older: list[Array] = []
        self.__handlers: dict[str, Callable[[Pmt], object]] = {}
        self.__backend = select_backend(device)
        self.xp = self.__backend.xp
        self.logger = gr.logger(name)
        self.gateway = _python_block.make(
            name,
            [dtype.itemsize for dtype in self.__inputs],
            [dtype.itemsize for dtype in self.__outputs],
            interp,
            decim,
            self.__backend.device,
            self.__dispatch,
        )

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if "gateway" not in vars(self):
            raise RuntimeError(f"{type(self).__name__} must first call its base class's __init__")
        if name in ("consume", "consume_each", "produce"):  # Counting twice would hang the run.
            raise AttributeError(f"there is no {name}(): work() must return its number of items")
        return getattr(self.gateway, name)

    def work(self, input_items: list[Array], output_items: list[Array]) -> int:
        """Fills all of each output, and returns its length."""
        raise NotImplementedError(f"{type(self).__name__} must define work()")

    def in_sig(self) -> list[DType]:
        return list(self.__inputs)

    def out_sig(self) -> list[DType]:
        return list(self.__outputs)

    def set_history(self, history: int) -> None:
        """Each input starts `history - 1` items early. Added history starts as zeros."""
        self.__reshape(to_count("history", history), self.__multiple)

    def set_output_multiple(self, multiple: int) -> None:
        """From the next start or unlock() on, each call's output is a multiple of this."""
        whole = math.lcm(to_count("multiple", multiple), self.__interp)
        self.__reshape(self.gateway.history(), whole)

    def output_multiple(self) -> int:
        return self.__multiple

    def set_msg_handler(self, which_port: Pmt, handler_function: Callable[[Pmt], object]) -> None:
        """The handler runs on the block's thread, between calls of work()."""
        self.__handlers[str(which_port)] = handler_function
        self.gateway.handle_messages(which_port)

    def set_tag_propagation_policy(self, p: object) -> None:
        # To the gateway, TPP_CUSTOM means that it moves the tags, and not that work() does.
        self.gateway.set_tag_propagation_policy(gr.TPP_DONT if p == gr.TPP_CUSTOM else p)

    def add_item_tag(self, which_output: int, *parts: Pmt, **fields: Pmt) -> None:
        """Takes a gr.tag_t, or its abs_offset, key, value and optional srcid."""
        given = *parts, *fields.values()
        whole = given[0] if len(given) == 1 else _make_tag(*parts, **fields)
        self.gateway.add_tag(to_port("which_output", which_output, self.__outputs), whole)

    def get_tags_in_range(
        self, which_input: int, abs_start: int, abs_end: int, key: Pmt = None
    ) -> list[Tag]:
        port = to_port("which_input", which_input, self.__inputs)
        tags = self.gateway.tags(port, abs_start, abs_end)
        return [tag for tag in tags if key is None or pmt.eqv(tag.key, key)]

    def get_tags_in_window(
        self, which_input: int, rel_start: int, rel_end: int, key: Pmt = None
    ) -> list[Tag]:
        first = self.gateway.nitems_read(to_port("which_input", which_input, self.__inputs))
        return self.get_tags_in_range(which_input, first + rel_start, first + rel_end, key)

    def __reshape(self, history: int, multiple: int) -> None:
        step = multiple // self.__interp * self.__decim
        self.gateway.set_history_and_step(history - 1, to_count("the smallest call", step))
        self.__multiple = multiple

    def __dispatch(self, event: str, *arguments: Any) -> str:  # noqa: ANN401
        """Runs on the block's thread. Returns the fault that is to stop the block, if any."""
        try:
            if event == "work":
                self.__work(*arguments)
            elif event == "message":
                self.__handlers[str(arguments[0])](arguments[1])
            else:
                self.__older = []
                getattr(self, event)()  # start() or stop().
        except BaseException as fault:
            self.logger.error(traceback.format_exc().rstrip())
            if event == "work":
                self.__dispatch("stop")
            if event != "message":  # A bad message is only dropped.
                return "".join(traceback.format_exception_only(fault)).strip()
        return ""

    def __work(self, stream: int, ins: list[int], outs: list[int], items: int, kept: int) -> None:
        count = items * self.__interp // self.__decim
        view = self.__backend.view
        inputs = [
            view(address - kept * dtype.itemsize, dtype, kept + items)
            for address, dtype in zip(ins, self.__inputs)
        ]
        outputs = [view(address, dtype, count) for address, dtype in zip(outs, self.__outputs)]
        given = list(outputs)
        with self.__backend.ordered_on(stream):
            result = self.work(self.__fit_history(inputs, kept), given)

        if not all(map(operator.is_, given, outputs)):
            raise ValueError("work() replaced an output, but must fill it: output_items[0][:] = y")
        if not isinstance(result, numbers.Integral) or result != count:
            raise ValueError(
                f"work() returned {result!r}, but must process all its items and return {count}"
            )

    def __fit_history(self, inputs: list[Array], kept: int) -> list[Array]:
        """The buffers keep the history that the run began with. Any more takes a copy."""
        missing = self.gateway.history() - 1 - kept
        if missing <= 0:
            self.__older = []
            return [x[-missing:] for x in inputs] if missing else inputs
        older = [x[-missing:] for x in self.__older] or [x[:0] for x in inputs]
        zeros = [self.xp.zeros((missing - len(x), *x.shape[1:]), x.dtype) for x in older]
        inputs = [self.xp.concatenate(parts) for parts in zip(zeros, older, inputs)]
        self.__older = [x[len(x) - kept - missing :][:missing].copy() for x in inputs]
        return inputs


def _make_tag(abs_offset: int, key: Pmt, value: Pmt, srcid: Pmt = pmt.PMT_F) -> Tag:
    tag = gr.tag_t()
    tag.offset, tag.key, tag.value, tag.srcid = abs_offset, key, value, srcid
    return tag


class sync_block(_block):
    """A gr.sync_block whose items are CuPy arrays on a GPU, and NumPy arrays on the CPU.

    `self.xp` is that module. work() must fill all of its output.
    """

    def __init__(
        self, name: str, in_sig: Signature, out_sig: Signature, *, device: str = "auto"
    ) -> None:
        super().__init__(name, in_sig, out_sig, 1, 1, device)


class decim_block(_block):
    """Like gpudsp.sync_block, with one output item for each `decim` input items."""

    def __init__(
        self, name: str, in_sig: Signature, out_sig: Signature, decim: int, *, device: str = "auto"
    ) -> None:
        super().__init__(name, in_sig, out_sig, 1, to_count("decim", decim), device)


class interp_block(_block):
    """Like gpudsp.sync_block, with `interp` output items for each input item."""

    def __init__(
        self, name: str, in_sig: Signature, out_sig: Signature, interp: int, *, device: str = "auto"
    ) -> None:
        super().__init__(name, in_sig, out_sig, to_count("interp", interp), 1, device)
