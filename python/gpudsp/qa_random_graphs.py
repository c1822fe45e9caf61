# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random flowgraphs, each beside the same one made of stock blocks."""

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

# Longer than a GPU's buffers, and a multiple of every rate, so that joined streams end together.
SAMPLES = 6**4 * 1800
RATES = [Fraction(1, d) for d in (1, 2, 3, 4, 6, 9, 12, 18, 36, 72, 108, 1296)]
KINDS = ["filter"] * 4 + ["long filter", "interpolate", "copy", "decimate", "add", "our add"]


class RandomGraphs(qa.Case):
    def draw(self, min_rate):
        """Nodes as (kind, inputs, factor, taps, device), and their rates. Node 0 is the source."""
        nodes, rates = [], [Fraction(1)]
        while len(nodes) < 8:
            parent = int(self.rng.integers(max(0, len(rates) - 3), len(rates)))
            kind = self.rng.choice(KINDS)
            factor = int(self.rng.choice([36, 1296] if kind == "decimate" else [1, 1, 2, 3]))
            length = (
                3000 + self.size_up_to(30_000) if kind == "long filter" else self.size_up_to(300)
            )
            taps = self.white("f", length) / length**0.5
            change = {"interpolate": factor, "copy": 1, "add": 1, "our add": 1}
            rate = rates[parent] * change.get(kind, Fraction(1, factor))
            inputs = [parent]
            if "add" in kind:
                inputs.append(self.rng.choice([n for n, r in enumerate(rates) if r == rate]))
            # The stock filter is in direct form, so a long one needs a low rate.
            if rate in RATES and rate >= min_rate and length * rate < 1000:
                device = self.rng.choice(["auto"] * 6 + ["cpu", "test:1"])
                nodes.append((kind, inputs, factor, taps, device))
                rates.append(rate)
        return nodes, rates

    def build(self, top, source, nodes, module):
        made = [blocks.stream_to_tagged_stream(8, 1, 6**4 * 90, "mark")]
        top.connect(source, made[0])
        for kind, inputs, factor, taps, device in nodes:
            options = {"device": device} if module is gpudsp else {}
            if "filter" in kind:
                made.append(module.fir_filter_ccf(factor, taps, **options))
            elif kind == "interpolate":
                made.append(module.interp_fir_filter_ccf(factor, taps, **options))
            elif kind == "decimate":
                made.append(blocks.integrate_cc(factor))
            elif kind == "our add" and module is gpudsp:
                made.append(gpudsp.add_cc(**options))
            else:
                made.append(blocks.copy(8) if kind == "copy" else blocks.add_cc())
            for port, parent in enumerate(inputs):
                top.connect(made[parent], (made[-1], port))
        return made

    def trials(self, count, min_rate=0):
        """Yields a subtest, its nodes, their rates, and the nodes that get a sink."""
        for trial in range(count):
            nodes, rates = self.draw(min_rate)
            read = {parent for node in nodes for parent in node[1]}
            tapped = [n for n in range(1, 9) if n not in read or self.rng.random() < 0.2]
            label = [(kind, inputs, f, len(taps), d) for kind, inputs, f, taps, d in nodes]
            yield self.subTest(trial, graph=label), nodes, rates, tapped

    def execute(self, nodes, tapped, folder, module):
        top, source = gr.top_block(), blocks.file_source(8, str(folder / "in"))
        made = self.build(top, source, nodes, module)
        files, tags = [], []
        for node in tapped:
            files.append(blocks.file_sink(8, str(folder / f"out{node}")))
            tags.append(blocks.tag_debug(8, ""))
            tags[-1].set_display(False)
            tags[-1].set_save_all(True)
            top.connect(made[node], files[-1])
            top.connect(made[node], tags[-1])
        top.run()
        source.close()
        for file in files:
            file.close()
            file.do_update()
        return [
            (
                np.fromfile(folder / f"out{n}", np.complex64),
                sorted(t.offset for t in d.current_tags()),
            )
            for n, d in zip(tapped, tags)
        ]

    def test_samples_and_tags_match_stock(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.white("c", SAMPLES).tofile(folder / "in")
            for subtest, nodes, _, tapped in self.trials(12):
                with subtest:
                    ours, theirs = (self.execute(nodes, tapped, folder, m) for m in (gpudsp, stock))
                    for (y, tags), (want, wanted_tags) in zip(ours, theirs):
                        self.assert_near(y, want, 4e-6)  # Both sides round, in up to eight stages.
                        self.assertEqual(tags, wanted_tags)
                        self.assertGreaterEqual(len(tags), 20)

    def queued(self, nodes, rates, tapped, module):
        """The most source items on their way to the last node's sink, which is slow."""
        top, source, slow = gr.top_block(), blocks.null_source(8), qa.paced(8, 10e3)
        made = self.build(top, source, nodes, module)
        for node in tapped:
            top.connect(made[node], *[slow] * (node == len(nodes)), blocks.null_sink(8))
        # The queues must have time to fill, which takes longer behind a decimator.
        written = []

        def is_full():
            written.append(source.nitems_written(0) - slow.nitems_read(0) / rates[-1])
            return slow.nitems_read(0) > 5000 and max(written[-300:]) <= max(
                written[:-300], default=0
            )

        self.start(top)
        self.seconds_until(is_full, 60)
        top.stop()
        top.wait()
        return max(written)

    def test_a_slow_sink_queues_about_as_much_as_with_stock(self):
        # At lower rates, the stock filters would be slower than the sink.
        for subtest, *graph in self.trials(8, Fraction(1, 36)):
            with subtest:
                ours, theirs = (self.queued(*graph, module) for module in (gpudsp, stock))
                self.assertLessEqual(ours, 2 * theirs)


if __name__ == "__main__":
    qa.main()
