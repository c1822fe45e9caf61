#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Lists the bursts in a tenth of a second of a simulated band, with a flowgraph."""

import sys

import numpy as np
import pmt
from gnuradio import blocks, gpudsp, gr

SAMP_RATE = 56e6
CENTER_FREQ = 2.44e9


def keyed_tone(offset: float, start: float, duration: float) -> gr.basic_block:
    """A source of 25 ms, repeated, with a tone `offset` Hz from the centre in part of it."""
    time = np.arange(round(0.025 * SAMP_RATE)) / SAMP_RATE
    is_on = (start <= time) & (time < start + duration)
    return blocks.vector_source_c(0.2 * is_on * np.exp(2j * np.pi * offset * time), repeat=True)


def main() -> None:
    top = gr.top_block()
    noise, band = gpudsp.noise_source_c("gaussian", 1), gpudsp.add_cc()
    head = blocks.head(gr.sizeof_gr_complex, round(0.1 * SAMP_RATE))
    scanner = gpudsp.scanner(SAMP_RATE, CENTER_FREQ)
    found = blocks.message_debug()
    top.connect(noise, band, head, scanner)
    top.connect(keyed_tone(offset=7e6, start=0.015, duration=0.005), (band, 1))
    top.msg_connect(scanner, "bursts", found, "store")
    top.run()

    for block in noise, band, scanner:
        if block.error():
            sys.exit(block.error())
    bursts = [pmt.to_python(found.get_message(index)) for index in range(found.num_messages())]
    for burst in sorted(bursts, key=lambda burst: burst["sample_start"]):
        start, megahertz = sum(burst["rx_time"]), burst["frequency"] / 1e6
        print(f"{start:.4f} s  {burst['duration']:.4f} s  {megahertz:.2f} MHz")


if __name__ == "__main__":
    main()
