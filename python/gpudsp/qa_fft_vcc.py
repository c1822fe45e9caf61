# SPDX-License-Identifier: GPL-3.0-or-later
"""fft_vcc beside stock and NumPy, at sizes that between them take each of its ways."""

import itertools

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
        self.assert_as_numpy(range(1, 35))

    def test_every_radix_of_the_fused_kernel(self):
        radices = 4, 5, 6, 8, 9, 10, 12, 15, 16
        self.assert_as_numpy(radix**power for radix in radices for power in (2, 3))
        self.assert_as_numpy([18 * 16, 20 * 16, 18 * 15 * 16, 4000])  # Of a first pass alone.
        self.assert_as_numpy([2048, 3000, 5**5, 8192, 16384, 25_000])

    def test_other_factors(self):
        self.assert_as_numpy([37, 343, 511, 1001, 7 * 127, 4099, 5**6])

    def test_long_rows(self):
        if not qa.device().startswith("cuda"):
            # FFTW treats all alike, but takes seconds to measure each, up to a size of 2^20.
            return self.assert_as_numpy([32768, 1 << 21])
        self.assert_as_numpy([32768, 100_000, 3**10, 131 * 256, *qa.slow(1 << 18, 1 << 20)])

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
