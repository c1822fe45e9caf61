# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random flowgraphs, each beside the same one made of stock blocks."""

import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock

# Longer than a GPU's ring, and a multiple of every rate, so that joined streams end together.
SAMPLES = 6**4 * 1800
RATES = [Fraction(1, d) for d in (1, 2, 3, 4, 6, 9, 12, 18, 36)]


class RandomGraphs(qa.Case):
    def draw(self):
        """A list of (kind, inputs, arguments, device). Node 0 is the source."""
        nodes, rates = [], [Fraction(1)]
        while len(nodes) < 8:
            parent = int(self.rng.integers(max(0, len(rates) - 3), len(rates)))
            kind = self.rng.choice(["filter"] * 4 + ["interpolate", "copy", "add", "add"])
            factor, length = int(self.rng.choice([1, 1, 2, 3])), self.size_up_to(300)
            taps = self.white("f", length) / length**0.5
            rate = rates[parent] * {"filter": Fraction(1, factor), "interpolate": factor}.get(
                kind, 1
            )
            inputs = [parent]
            if kind == "add":
                inputs.append(self.rng.choice([n for n, r in enumerate(rates) if r == rate]))
            if rate in RATES:
                device = self.rng.choice(["auto"] * 6 + ["cpu", "test:1"])
                nodes.append((kind, inputs, (factor, taps), device))
                rates.append(rate)
        return nodes

    def execute(self, nodes, tapped, folder, module):
        top = gr.top_block()
        made = [blocks.stream_to_tagged_stream(8, 1, 6**4 * 90, "mark")]
        top.connect(source := blocks.file_source(8, str(folder / "in")), made[0])
        for kind, inputs, arguments, device in nodes:
            options = {"device": device} if module is gpudsp else {}
            if kind == "filter":
                made.append(module.fir_filter_ccf(*arguments, **options))
            elif kind == "interpolate":
                made.append(module.interp_fir_filter_ccf(*arguments, **options))
            else:
                made.append(blocks.add_cc() if kind == "add" else blocks.copy(8))
            for port, parent in enumerate(inputs):
                top.connect(made[parent], (made[-1], port))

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
            for trial in range(12):
                nodes = self.draw()
                read = {parent for _, inputs, _, _ in nodes for parent in inputs}
                tapped = [n for n in range(1, 9) if n not in read or self.rng.random() < 0.2]
                with self.subTest(trial, graph=[(k, i, a[0], d) for k, i, a, d in nodes]):
                    ours, theirs = (self.execute(nodes, tapped, folder, m) for m in (gpudsp, stock))
                    for (y, tags), (want, wanted_tags) in zip(ours, theirs):
                        self.assert_near(y, want, 4e-6)  # Both sides round, in up to eight stages.
                        self.assertEqual(tags, wanted_tags)
                        self.assertGreaterEqual(len(tags), 20)


if __name__ == "__main__":
    qa.main()
