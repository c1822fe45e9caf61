# SPDX-License-Identifier: GPL-3.0-or-later
"""The factor that is solved for a false-alarm rate."""

import csv
import itertools
import math

import numpy as np
import qa_support as qa
from gnuradio import gpudsp

METHODS = "ca", "go", "so", "os"


def factor(train, method, **rule):
    return gpudsp.cfar_1d(train, 0, method, **rule).factor()


class CfarFactor(qa.Case):
    def test_tabulated_factors(self):
        """The table holds the closed forms of Gandhi and Kassam (IEEE Trans. AES 24(4), 1988)
        and Rohling (IEEE Trans. AES 19(4), 1983), solved to 12 digits."""
        table = qa.ROOT / "python" / "gpudsp" / "qa_cfar_factors.csv"
        for row in csv.DictReader(table.read_text().splitlines()):
            rule = {"pfa": float(row["pfa"]), "rank": int(row["rank"]), "looks": int(row["looks"])}
            got = factor(int(row["n_train"]) // 2, row["kind"].lower(), **rule)
            self.assertAlmostEqual(got / float(row["factor"]), 1, delta=1e-6, msg=str(row))

    def test_ordered_statistic_gives_its_closed_form_at_the_extremes(self):
        for train, pfa in itertools.product((1, 5, 2000), (1e-30, 1e-6, 0.5, 0.999)):
            for rank in 1, train, 2 * train:
                cells, got = 2 * train, factor(train, "os", pfa=pfa, rank=rank)
                rate = math.exp(-sum(math.log1p(got / (cells - i)) for i in range(rank)))
                self.assertAlmostEqual(rate / pfa, 1, delta=1e-4, msg=f"{train} {rank} {pfa}")

    def test_with_one_cell_a_side_groups_are_ranks(self):
        for looks, pfa in itertools.product((1, 3, 500), (1e-12, 1e-3)):
            for method, rank in ("so", 1), ("go", 2):
                by_rank = factor(1, "os", pfa=pfa, looks=looks, rank=rank)
                by_group = factor(1, method, pfa=pfa, looks=looks)
                self.assertAlmostEqual(by_group / by_rank, 1, delta=1e-6)

    def test_large_windows_and_many_looks_near_a_known_noise(self):
        for method, looks in itertools.product(METHODS[:3], (1, 150, 60_000)):
            known = factor(60_000, "ca", looks=looks)
            block = gpudsp.cfar_2d(512, 4096, 40, 0, method=method, looks=looks)
            self.assertAlmostEqual(block.factor() / known, 1, delta=0.02)

    def test_noise_is_detected_at_the_asked_rate_in_every_cell(self):
        frames, pfa = 40_000, 0.05
        spread = math.sqrt(pfa * (1 - pfa) / frames)
        for method, window, looks in itertools.product(METHODS, ("box", "cross"), (1, 5)):
            with self.subTest(method, window=window, looks=looks):
                noise = self.rng.gamma(looks, 7, (frames, 6, 9))
                detector = gpudsp.kernel.cfar_2d(
                    6, 9, (1, 3), 1, window, method, pfa=pfa, looks=looks
                )
                rates = np.mean(detector.detect(noise) > 0, 0)
                self.assertLess(abs(rates - pfa).max(), 5 * spread)


if __name__ == "__main__":
    qa.main()
