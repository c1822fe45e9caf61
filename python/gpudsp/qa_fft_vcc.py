# SPDX-License-Identifier: GPL-3.0-or-later
"""fft_vcc beside stock and NumPy, at sizes that between them take each of its ways."""

import itertools
import os

import numpy as np
import qa_support as qa
from gnuradio import fft, gpudsp


def transformed(x, forward, window):
    """With a shift, in double precision."""
    weighted = x * window.astype(float)
    if forward:
        return np.fft.fftshift(np.fft.fft(weighted), 1)
    return np.fft.ifft(np.fft.ifftshift(weighted, 1), norm="forward")


def run(x, block, **options):
    return qa.run(x, block, dtype=np.complex64, **options)


class Transforms(qa.Case):
    def rows(self, count, size):
        return self.white("c", count * size).reshape(count, size)

    def assert_as_stock(self, x, *arguments, call_size=0):
        with self.subTest(shape=x.shape, arguments=arguments[:1] + arguments[2:]):
            size, tags = x.shape[1], [qa.make_tag(len(x) // 8, "mark")]
            ours, stock = gpudsp.fft_vcc(size, *arguments), fft.fft_vcc(size, *arguments)
            got = run(x, ours, tags=tags, call_size=call_size or self.size_up_to(1e6) + 20)
            want = run(x, stock, tags=tags)
            self.assert_near(got.items, want.items)
            self.assertEqual(got.tags, want.tags)

    def assert_as_numpy(self, sizes):
        for size, forward in itertools.product(sizes, (True, False)):
            with self.subTest(size=size, forward=forward):
                x, window = self.rows(3 + 5000 // size, size), self.white("f", size)
                got = run(x, gpudsp.fft_vcc(size, forward, window, True)).items
                self.assert_near(got.reshape(x.shape), transformed(x, forward, window))

    def test_every_choice_of_arguments(self):
        for size, forward, shift, windowed in itertools.product(
            (1, 15, 256, 1009, 5000), *[(False, True)] * 3
        ):
            window = self.rng.uniform(size=size * windowed).tolist()
            self.assert_as_stock(self.rows(23, size), forward, window, shift)

    def test_a_batch_just_short_of_a_power_of_two(self):
        for count in 127, 191, 1021:
            self.assert_as_stock(self.rows(count, 17), True, [], False, call_size=2000)
        size = 37 * 256
        self.assert_as_stock(self.rows(127, size), True, [0.5] * size, False, call_size=2000)

    def test_short_rows(self):
        self.assert_as_numpy([*range(1, 35), 343, 4 * 127, 511, 513])

    def test_every_small_radix(self):
        self.assert_as_numpy(radix**power for radix in range(4, 17) for power in (2, 3))
        self.assert_as_numpy([18 * 16, 20 * 16, 18 * 15 * 16, 4000])  # Of a first pass alone.
        self.assert_as_numpy([1001, 2048, 3000, 5**5, 8192, 8250, 14_000, 16384, 25_000, 32768])

    def test_every_large_radix(self):
        for prime in 17, 19, 23, 29, 31:
            self.assert_as_numpy([3 * prime, prime**2, 2 * prime**2, 20 * prime])
        self.assert_as_numpy([17 * 21, 25**3, 27**3, 7**5])

    def test_larger_primes_on_both_sides_of_each_power_of_two(self):
        self.assert_as_numpy([37, 61, 67, 127, 131, 251, 257, 509, 521, 1021, 1031])
        self.assert_as_numpy([7 * 127, 2 * 1021, 2053, 4 * 1021, 4099, 8191, 8209])

    def test_long_rows(self):
        self.assert_as_numpy([100_000, 1 << 17, 7 * 11 * 13 * 80, 17 * 19 * 23 * 8, 29 * 31 * 64])
        self.assert_as_numpy([3**10, 131 * 256])
        if "GPUDSP_TEST_BRIEF" not in os.environ:
            self.assert_as_numpy([1 << 18, 1 << 20])

    def test_a_row_does_not_reach_its_neighbours(self):
        for size, value in itertools.product((7, 37, 100, 131, 1009, 5000), (np.nan, 1e30)):
            with self.subTest(size=size, value=value):
                x, window = self.rows(9, size), self.white("f", size)
                x[4, [0, -1]] = value
                got = run(x, gpudsp.fft_vcc(size, True, window, True)).items
                self.assert_near(
                    np.delete(got, 4, 0), transformed(np.delete(x, 4, 0), True, window)
                )


if __name__ == "__main__":
    qa.main()
