# SPDX-License-Identifier: GPL-3.0-or-later
"""Hands a flowgraph's messages to Python."""

from collections.abc import Callable

import pmt
from gnuradio import gr

from ..display.maps import Fields
from ..display.row_sink import fields_of


class Inbox(gr.basic_block):
    """Calls each reader with each message of the port `in`, in the block's own thread."""

    def __init__(self) -> None:
        super().__init__("gpudsp_inbox", in_sig=None, out_sig=None)
        self.readers: list[Callable[[Fields], None]] = []
        self._problem: Exception | None = None
        self._port = pmt.intern("in")
        self.message_port_register_in(self._port)
        self.set_msg_handler(self._port, self.deliver)

    def deliver(self, message: object) -> None:
        fields = fields_of(message)
        try:
            for reader in self.readers:
                reader(fields)
        except Exception as problem:  # The scheduler would only log it.
            self._problem = self._problem or problem

    def drain(self) -> None:
        """For after the run: the scheduler can end this block before its sender's last message."""
        while (message := self.delete_head_nowait(self._port)) is not None:
            self.deliver(message)

    def check(self) -> None:
        """Raises what a reader has raised."""
        if self._problem:
            raise self._problem
