# SPDX-License-Identifier: GPL-3.0-or-later
"""The element-wise and regrouping blocks, each beside its stock block."""

import numpy as np
import qa_support as qa
from gnuradio import analog, blocks, gpudsp, gr

MARKS = 0, 2, 3, 5, 1000


def run(block, inputs, dtype=None, call_size=None):
    """Gives each array a port, with tags of its own."""
    top = gr.top_block()
    for port, x in enumerate(inputs):
        tags = [qa.make_tag(offset + port, f"port {port}") for offset in MARKS]
        top.connect(qa.source_of(x, tags), (block, port))
    sink = qa.Sink(top, block, dtype=dtype)
    qa.cap_calls([block], call_size)
    top.run()
    return sink


class BesideStock(qa.Case):
    def compare(self, ours, stock, inputs, out, tolerance, call_size=None):
        got = run(ours, inputs, qa.DTYPES[out], call_size)
        want = run(stock, inputs, qa.DTYPES[out])
        self.assert_near(got.items, want.items, tolerance)
        self.assertEqual(got.tags, want.tags)
        self.assertEqual(len(got.tags), len(MARKS) * len(inputs))

    def test_each_formula(self):
        # The stock angle and logarithm are approximations.
        for name, arguments, ports, out, tolerance in (
            ("multiply_ff", {}, "f", "f", 0),
            ("multiply_ff", {}, "ffff", "f", 1e-7),
            ("multiply_cc", {}, "ccc", "c", 2e-7),
            ("multiply_conjugate_cc", {}, "cc", "c", 2e-7),
            ("complex_to_real", {}, "c", "f", 0),
            ("complex_to_mag", {}, "c", "f", 2e-7),
            ("complex_to_arg", {}, "c", "f", 2e-6),
            ("float_to_complex", {}, "f", "c", 0),
            ("float_to_complex", {}, "ff", "c", 0),
            ("nlog10_ff", {"n": 20, "k": 7}, "f", "f", 2e-6),
        ):
            for vlen in 1, 3:
                with self.subTest(name, ports=ports, vlen=vlen):
                    inputs = [self.white(p, 9001 * vlen).reshape(-1, vlen) for p in ports]
                    pair = (getattr(m, name)(vlen=vlen, **arguments) for m in (gpudsp, blocks))
                    self.compare(*pair, inputs, out, tolerance)

    def test_the_demodulator_across_calls(self):
        x = self.white("c", 20_001)
        x[::100] = 0
        ours = gpudsp.quadrature_demod_cf(1)
        ours.set_gain(-2.5)
        self.assertEqual(ours.gain(), -2.5)
        for call_size in None, 777:  # The second run begins with zeros again.
            self.compare(ours, analog.quadrature_demod_cf(-2.5), [x], "f", 2e-6, call_size)

    def test_regrouping(self):
        for letter, count in ("c", 5), ("s", 4), ("f", 1):
            x = self.white(letter, 6003)
            rows = x[: 1200 * count].reshape(-1, count)
            for name, data in ("stream_to_vector", x), ("vector_to_stream", rows):
                with self.subTest(name, count=count):
                    pair = (getattr(m, name)(x.itemsize, count) for m in (gpudsp, blocks))
                    self.compare(*pair, [data], letter, 0)


class Exact(qa.Case):
    def test_angles_at_every_scale_and_on_the_axes(self):
        z = (self.white("c", 50_000) * 10 ** self.rng.uniform(-35, 35, 50_000)).astype(np.complex64)
        got = qa.run(z, gpudsp.complex_to_arg()).items
        np.testing.assert_allclose(got, np.angle(z.astype(complex)), rtol=0, atol=4e-7)
        axes = [0, complex(-0.0, -0.0), 1, 1j, -1, complex(-1, -0.0), -1j, complex(1, np.nan)]
        got = qa.run(np.array(axes, np.complex64), gpudsp.complex_to_arg()).items
        np.testing.assert_allclose(got / np.pi, [0, 0, 0, 0.5, 1, 1, -0.5, np.nan], atol=1e-7)

    def test_the_logarithm_has_a_floor(self):
        x = np.array([100, 1e-30, 0, -5] * 16, np.float32)
        got = qa.run(x, gpudsp.nlog10_ff(10, 1, -50)).items
        np.testing.assert_allclose(got, [-30, -350, -429.298, -429.298] * 16, atol=1e-3)

    def test_a_chain_stays_on_its_device(self):
        x = np.exp(1j * np.cumsum(np.full(300_000, 0.25))).astype(np.complex64)
        chain = [gpudsp.multiply_const_cc(3), gpudsp.quadrature_demod_cf(4)]
        chain += [gpudsp.stream_to_vector(4, 100), gpudsp.vector_to_stream(4, 100)]
        self.assert_near(qa.run(x, *chain, call_size=50_001).items[1:], np.ones(len(x) - 1))
        self.assertEqual([block.stats()["bytes_downloaded"] for block in chain[:-1]], [0] * 3)

    def test_bad_sizes_and_ports(self):
        self.assert_refused("itemsize times nitems", gpudsp.stream_to_vector, 1 << 16, 1 << 16)
        self.assert_refused("nitems_per_block is 0", gpudsp.vector_to_stream, 4, 0)
        with self.assertRaisesRegex((ValueError, RuntimeError), "port"):
            run(gpudsp.float_to_complex(), [self.white("f", 8)] * 3)


if __name__ == "__main__":
    qa.main()
