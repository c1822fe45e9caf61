# SPDX-License-Identifier: GPL-3.0-or-later
"""The array blocks that have a stock equivalent, beside it or beside NumPy."""

import itertools

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr
from gnuradio import filter as stock_filter


def run_many(block, inputs, outputs=1, tags=None, call_size=10_000_000):
    top = gr.top_block()
    for port, x in enumerate(inputs):
        top.connect(qa.source_of(x, (tags or {}).get(port, ())), (block, port))
    sinks = [qa.Sink(top, block, port, inputs[0].dtype) for port in range(outputs)]
    top.run(call_size)
    return sinks


class Case(qa.Case):
    def items(self, letter, count, vlen=1):
        x = self.white(letter, count * vlen)
        return x.reshape(-1, vlen) if vlen > 1 else x

    def assert_as_stock(self, module, name, x, *arguments, dtype=None, tolerance=2e-6):
        with self.subTest(name=name, arguments=arguments[:2], shape=x.shape):
            dtype, tags = dtype or x.dtype, [qa.make_tag(len(x) // 8, "mark")]
            ours = getattr(gpudsp, name)(*arguments)
            got = qa.run(x, ours, dtype=dtype, tags=tags, call_size=self.size_up_to(1e6) + 20)
            want = qa.run(x, getattr(module, name)(*arguments), dtype=dtype, tags=tags)
            self.assert_near(got.items, want.items, tolerance)
            self.assertEqual(got.tags, want.tags)


class AsStock(Case):
    def test_shorts(self):
        for vectors, swap in itertools.product((False, True), repeat=2):
            x = self.items("s", 20_011, 1 + vectors)
            name = "interleaved_short_to_complex"
            self.assert_as_stock(blocks, name, x, vectors, swap, 3000.0, dtype=np.complex64)

    def test_power_and_constants(self):
        for vlen, count in (1, 70_001), (3, 1), (1025, 40):
            x = self.items("c", count, vlen)
            self.assert_as_stock(blocks, "complex_to_mag_squared", x, vlen, dtype=np.float32)
            self.assert_as_stock(blocks, "multiply_const_cc", x, 0.3 - 2j, vlen)
            self.assert_as_stock(blocks, "multiply_const_ff", x.real, -1.5, vlen)

    def test_integration(self):
        for letter, decim, vlen in itertools.product("fc", (1, 3, 5, 37, 300), (1, 3, 70)):
            x = self.items(letter, 20_000 // vlen + 3 * decim + 1, vlen)
            self.assert_as_stock(blocks, f"integrate_{letter * 2}", x, decim, vlen)

    def test_a_long_sum_stays_exact(self):
        for vlen in 1, 4:
            x = np.full((400_000, vlen), 0.1, np.float32)
            y = qa.run(x, gpudsp.integrate_ff(200_000, vlen), dtype=np.float32).items
            self.assert_near(y.ravel(), np.full(2 * vlen, 20_000))

    def test_single_pole(self):
        alphas = 0.01, *qa.slow(0.0, 1.0)
        for letter, alpha, vlen in itertools.product("fc", alphas, (1, 3, 33, 500)):
            x = self.items(letter, 60_000 // vlen + 300, vlen)
            name = f"single_pole_iir_filter_{letter * 2}"
            self.assert_as_stock(stock_filter, name, x, alpha, vlen)

    def test_the_slowest_pole_is_exact_over_many_calls(self):
        for vlen, call_size in (1, 10_000_000), (1, 999), (5, 10_000_000):
            count, block = 2_000_000 // vlen, gpudsp.single_pole_iir_filter_ff(1e-7, vlen)
            x = np.ones((count, vlen), np.float32)
            y = qa.run(x, block, dtype=np.float32, call_size=call_size).items.reshape(count, vlen)
            want = -np.expm1(np.arange(1, count + 1) * np.log1p(-1e-7))
            np.testing.assert_allclose(y[:, -1], want, rtol=1e-6)


class ManyPorts(Case):
    def test_an_input_that_ends_early_waits_for_a_slower_one(self):
        x = self.white("c", 2000)
        for slow, is_sum in itertools.product(range(3), (True, False)):
            top = gr.top_block()
            block = gpudsp.add_cc() if is_sum else gpudsp.multiply_matrix_cc([[1, 1, 1]])
            throttle = blocks.throttle(8, 20_000)
            throttle.set_max_noutput_items(100)
            for port in range(3):
                top.connect(qa.source_of(x), *[throttle] * (port == slow), (block, port))
            sink = qa.Sink(top, block)
            top.run()
            self.assert_near(sink.items, 3 * x)

    def test_one_adder_takes_any_number_of_inputs_in_turn(self):
        for letter, vlen in ("f", 1), ("c", 5):
            block = getattr(gpudsp, f"add_{letter * 2}")(vlen)
            for count in 2, 1, 9, 16:
                inputs = [self.items(letter, 3001 + port, vlen) for port in range(count)]
                (sink,) = run_many(block, inputs)
                self.assert_near(sink.items, sum(x[:3001].astype(complex) for x in inputs))

    def test_matrices(self):
        for rows, cols in (1, 1), (3, 4), (11, 70):
            weights, x = self.white("c", rows * cols).reshape(rows, -1), self.items("c", cols, 2500)
            sinks = run_many(gpudsp.multiply_matrix_cc(weights), x.reshape(cols, -1), rows)
            want = weights.astype(complex) @ x.reshape(cols, -1)
            self.assert_near(np.array([sink.items for sink in sinks]), want)

    def test_tags_follow_the_policy_as_in_stock(self):
        tags = {0: [qa.make_tag(3, "a")], 1: [qa.make_tag(5, "b")]}
        for policy in gr.TPP_ALL_TO_ALL, gr.TPP_ONE_TO_ONE, gr.TPP_DONT, gr.TPP_CUSTOM:
            got, want = (
                run_many(
                    m.multiply_matrix_cc([[0, 1], [1, 1]], policy), self.items("c", 2, 9), 2, tags
                )
                for m in (gpudsp, blocks)
            )
            self.assertEqual([sink.tags for sink in got], [sink.tags for sink in want])


class Setters(Case):
    def test_each_takes_effect_while_running(self):
        def by_message(block):
            row = pmt.init_c32vector(1, [3j])
            block.to_basic_block()._post(pmt.intern("set_A"), pmt.PMT_T)
            block.to_basic_block()._post(pmt.intern("set_A"), pmt.make_vector(1, row))

        ones, pairs = np.ones(64, np.complex64), np.int16([[2, 4]] * 64)
        shorts, matrix = gpudsp.interleaved_short_to_complex, gpudsp.multiply_matrix_cc
        for x, block, change, before, after in (
            (ones, gpudsp.multiply_const_cc(2), lambda b: b.set_k(1j), 2, 1j),
            (pairs, shorts(True), lambda b: b.set_swap(True), 2 + 4j, 4 + 2j),
            (pairs, shorts(True), lambda b: b.set_scale_factor(2), 2 + 4j, 1 + 2j),
            (ones, gpudsp.single_pole_iir_filter_cc(0), lambda b: b.set_taps(1), 0, 1),
            (ones, gpudsp.fft_vcc(1, True, []), lambda b: b.set_window([5]), 1, 5),
            (ones, matrix([[1]]), lambda b: b.set_A([[7]]), 1, 7),
            (ones, matrix([[1]]), by_message, 1, 3j),
        ):
            with self.subTest(block.name()):
                top, probe = gr.top_block(), blocks.probe_signal_c()
                top.connect(qa.source_of(x, repeat=True), block, probe)
                self.start(top)
                self.seconds_until(lambda: probe.nitems_read(0) and probe.level() == before)  # noqa: B023
                change(block)
                self.seconds_until(lambda: probe.level() == after)  # noqa: B023
                top.stop()
                top.wait()

    def test_a_wrong_shape_changes_nothing(self):
        block = gpudsp.multiply_matrix_cc([[1, 2j]])
        self.assertFalse(block.set_A([[1], [2]]))
        self.assertEqual(block.get_A(), [[1, 2j]])
        self.assertFalse(gpudsp.fft_vcc(4, True, []).set_window([1, 2]))

    def test_bad_arguments(self):
        for pattern, make, *arguments in (
            ("vlen is 0", gpudsp.add_cc, 0),
            ("vlen is 268435456", gpudsp.complex_to_mag_squared, 1 << 28),
            ("k is nan", gpudsp.multiply_const_ff, np.nan),
            ("scale_factor is 0", gpudsp.interleaved_short_to_complex, True, False, 0),
            ("decim is -1", gpudsp.integrate_ff, -1),
            ("decim times vlen", gpudsp.integrate_cc, 1 << 20, 1 << 20),
            ("alpha is 1.5", gpudsp.single_pole_iir_filter_ff, 1.5),
            ("alpha is nan", gpudsp.single_pole_iir_filter_cc(0.5).set_taps, np.nan),
            ("fft_size is 0", gpudsp.fft_vcc, 0, True, []),
            ("length of window is 1", gpudsp.fft_vcc, 4, True, [1]),
            (r"window\[1\] is inf", gpudsp.fft_vcc, 2, True, [1, np.inf]),
            ("rows of A is 0", gpudsp.multiply_matrix_cc, []),
            ("length of a row of A is 1", gpudsp.multiply_matrix_cc, [[1, 2], [3]]),
            (r"A\[0\]\[1\] is nan", gpudsp.multiply_matrix_cc, [[1, np.nan]]),
            ("not square", gpudsp.multiply_matrix_cc, [[1, 2]], gr.TPP_ONE_TO_ONE),
        ):
            self.assert_refused(pattern, make, *arguments)


class Chain(Case):
    def test_a_spectrum_crosses_once_each_way(self):
        x = self.items("s", 64 * 300, 2)
        chain = (
            gpudsp.interleaved_short_to_complex(True, False, 3000),
            gpudsp.transpose_cc(64, 1),
            gpudsp.fft_vcc(64, True, [], True),
            gpudsp.complex_to_mag_squared(64),
            gpudsp.integrate_ff(100, 64),
        )
        power = (
            abs(np.fft.fftshift(np.fft.fft((x / 3000).view(complex).reshape(3, 100, 64)), 2)) ** 2
        )
        self.assert_near(qa.run(x, *chain, dtype=np.float32).items, power.sum(1))
        moved = [sum(b.stats()[f"bytes_{way}loaded"] for b in chain) for way in ("up", "down")]
        self.assertEqual(moved, [0, 0] if qa.device() == "cpu" else [x.nbytes, 3 * 64 * 4])


if __name__ == "__main__":
    qa.main()
