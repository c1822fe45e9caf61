# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import qa_support as qa
from gnuradio import gpudsp


def verdicts(row, duration):
    places = np.flatnonzero(row)
    result = np.full(len(row), -1)
    for order, place in enumerate(places):
        run = row[places[max(order - duration, 0) : order + 1]]
        result[place] = 0 if order == 0 else -2 if (run[1:] < run[:-1]).any() else 1
    result[:duration] = 0
    return result


class TrendCheck(qa.Case):
    def test_an_example(self):
        row = np.array([[3, 0, 4, 4, 0, 2, 5, 0, 6, 7]], np.int32)
        got = qa.run(row, gpudsp.trend_check_ii(10, 2), dtype=np.int32).items
        self.assertEqual(got.tolist(), [[0, 0, 1, 1, -1, -2, -2, -1, 1, 1]])

    def test_random_rows_match_the_definition(self):
        for trial in range(24):
            length, duration = 1 + self.size_up_to(3000), self.size_up_to(70)
            kept = self.rng.choice([0.003, 0.1, 0.9, 1])
            with self.subTest(length=length, duration=duration, kept=kept):
                steps = self.rng.integers(0, 3, (9, length))
                steps[self.rng.random(steps.shape) < 0.5 / duration] = -40
                rows = steps.cumsum(1) * (self.rng.random(steps.shape) < kept)
                make, dtype = [
                    (gpudsp.trend_check_ii, np.int32),
                    (gpudsp.trend_check_ff, np.float32),
                ][trial % 2]
                got = qa.run(rows.astype(dtype), make(length, duration), dtype=np.int32).items
                np.testing.assert_array_equal(got, [verdicts(row, duration) for row in rows])

    def test_a_long_row_of_nearly_all_zeros(self):
        row = np.zeros(1 << 21, np.int32)
        row[[7, 1_000_000, 2_000_000]] = 2**31 - 1, -(2**31), 5
        got = qa.run(row[None], gpudsp.trend_check_ii(len(row), 1), dtype=np.int32).items
        np.testing.assert_array_equal(got[0], verdicts(row, 1))

    def test_bad_arguments(self):
        self.assert_refused("vlen is 0", gpudsp.trend_check_ii, 0, 1)
        self.assert_refused("duration is 0", gpudsp.trend_check_ff, 8, 0)


if __name__ == "__main__":
    qa.main()
