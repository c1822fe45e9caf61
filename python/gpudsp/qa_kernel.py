# SPDX-License-Identifier: GPL-3.0-or-later
"""gpudsp.kernel: the operations on arrays."""

import ctypes
import importlib.util
import threading
import unittest
import weakref
from types import SimpleNamespace
from unittest import mock

import numpy as np
import qa_support as qa
from gnuradio import gpudsp
from gnuradio.gpudsp import kernel


class OnGpu:
    """A copy of an array on the GPU, made through the driver as another library would."""

    def __init__(self, values, **interface):
        self.driver, self.like = ctypes.CDLL("libcuda.so.1"), values
        self.address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(self.address), ctypes.c_size_t(values.nbytes))
        self.call("cuMemcpyHtoD_v2", self.address, *self.span(values))
        self.__cuda_array_interface__ = {
            "shape": values.shape,
            "typestr": values.dtype.str,
            "data": (self.address.value, False),
            "version": 3,
            **interface,
        }

    def call(self, name, *arguments):
        assert getattr(self.driver, name)(*arguments) == 0, name

    @staticmethod
    def span(values):
        return ctypes.c_void_p(values.ctypes.data), ctypes.c_size_t(values.nbytes)

    def get(self):
        values = np.empty_like(self.like)
        to, size = self.span(values)
        self.call("cuMemcpyDtoH_v2", to, self.address, size)
        return values

    def __del__(self):
        self.driver.cuMemFree_v2(self.address)


class Tensor:
    """Offers another library's array through DLPack alone."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Fir(qa.Case):
    def joined(self, fir, x):
        cuts = [0, 1, *np.sort(self.rng.integers(1, x.shape[-1], 3))]
        return np.concatenate([*map(fir.push, np.split(x, cuts, axis=-1)), fir.flush()], axis=-1)

    def test_rows_and_interpolation(self):
        for letter, up, down, length in (
            ("c", 1, 3, 300),
            ("f", 4, 1, 30),
            ("c", 6, 4, 1001),
            ("f", 5, 7, 5),
        ):
            with self.subTest(up=up, down=down):
                taps = self.white("f", length)
                fir = kernel.fir(taps, down, qa.DTYPES[letter], interpolation=up)
                for rows in 3, 1, 2:  # A flush frees the number of rows.
                    x = self.white(letter, rows * 2001).reshape(rows, -1)
                    count = -(-(2000 * up + length) // down)
                    want = np.array([qa.upfirdn(taps, row, up, down)[:count] for row in x])
                    self.assert_near(self.joined(fir, x), want)
                self.assert_near(self.joined(fir, x[0]), want[0])

    def test_each_row_is_translated_alike(self):
        x, taps = self.white("c", 6000).reshape(3, -1), self.white("f", 100)
        fir = kernel.fir(taps, 2, center_freq=11, sampling_freq=100)
        shifted = x * np.exp(-2j * np.pi * 0.11 * (np.arange(2000) + 49.5))
        self.assert_near(self.joined(fir, x), [qa.upfirdn(taps, row, 1, 2) for row in shifted])

    def test_rows_into_a_wider_array(self):
        fir, out = kernel.fir([1, 1], dtype=np.float32), np.full((2, 3), 9, np.float32)
        self.assertEqual(fir.push_into([[1, 2], [3, 4]], out), 2)
        self.assertEqual(out.tolist(), [[1, 3, 9], [3, 7, 9]])
        self.assert_refused("number of rows is 1, but must stay 2", fir.push, [1])
        self.assert_refused(
            r"shape of out .* \(2, at least 4\)", fir.push_into, np.ones((2, 4)), out
        )
        memory = np.ones((3, 4), np.float32)
        self.assert_refused("out is overlapping", fir.push_into, memory[:2], memory[1:])
        self.assertEqual(fir.flush().tolist(), [[2], [4]])

    def test_dlpack_tensors_on_the_host(self):
        x, out = np.arange(12.0).reshape(2, 6)[:, 1::2], np.zeros((2, 3), np.complex64)
        fir = kernel.fir(Tensor(np.array([1, 1j])))
        self.assertEqual(fir.push_into(Tensor(x), Tensor(out)), 3)
        self.assertEqual(out.tolist(), [[1, 3 + 1j, 5 + 3j], [7, 9 + 7j, 11 + 9j]])
        self.assert_refused("dtype of out", fir.push_into, x, Tensor(np.zeros((2, 3))))
        self.assert_refused("x cannot be shared .* byte", fir.push, Tensor(x.astype(">f4")))
        elsewhere = Tensor(x)
        elsewhere.__dlpack_device__ = lambda: (10, 0)
        self.assert_refused(r"DLPack device of x is \(10, 0\)", fir.push, elsewhere)

    def test_masked_arrays_are_refused(self):
        masked = np.ma.array([[1, 2]], np.float32, mask=[[0, 1]])
        fir = kernel.fir([1], dtype=np.float32)
        self.assert_refused("x is a masked array", fir.push, masked)
        self.assert_refused("out is a masked array", fir.push_into, [[1, 2]], masked)
        self.assert_refused("taps is a masked array", kernel.fir, masked[0])
        self.assert_refused("frames is a masked", kernel.cfar_2d(1, 2, (0, 1), 0).detect, masked)

    def test_chunks_join_to_the_full_convolution(self):
        for sample, tap in ("ff", "cf", "cc", "fc") * 4:
            length, decimation = self.size_up_to(10_000), self.size_up_to(100)
            with self.subTest(sample + tap, taps=length, decimation=decimation):
                taps = self.white(tap, length)
                fir = kernel.fir(taps, decimation, qa.DTYPES[sample])
                for _ in range(2):  # A flush begins a new stream.
                    x, outputs = self.white(sample, 5000 + self.size_up_to(700_000)), []
                    for chunk in np.split(x, [0, 1, 1, *np.sort(self.rng.integers(1, len(x), 9))]):
                        foretold = fir.output_size(len(chunk))
                        outputs.append(fir.push(chunk))
                        self.assertEqual(len(outputs[-1]), foretold)
                    got = np.concatenate([*outputs, fir.flush()])
                    self.assert_near(got, qa.upfirdn(taps, x, 1, decimation))

    def test_other_types_and_strides_are_converted(self):
        for x in np.arange(9.0)[::2], [0, 2, 4, 6, 8], np.arange(0, 9, 2, dtype=">i2"):
            y = kernel.fir([1, 1], dtype=np.float32).push(x)
            self.assertEqual((y.dtype, y.tolist()), (np.float32, [0, 2, 6, 10, 14]))

    def test_push_into_pinned_arrays(self):
        x, out = kernel.empty(3_000_001, np.complex64), kernel.empty(1_000_009, np.complex64)
        x[:], out[:], taps = self.white("c", len(x)), 7, self.white("f", 200)
        self.assertEqual(kernel.fir(taps, 3).push_into(x, out), 1_000_001)
        self.assert_near(out[:-8], qa.upfirdn(taps, x, 1, 3)[:1_000_001])
        self.assertEqual(out[-8:].tolist(), [7] * 8)

    def test_one_push_of_more_than_2_gib(self):
        if qa.device().startswith("test"):
            self.skipTest("the test device would only be slow")
        x, tail = np.zeros(2**29 + 4096, np.float32), self.white("f", 4096)
        x[-4096:], taps = tail, self.white("f", 100)
        y = kernel.fir(taps, 64, np.float32).push(x)
        self.assert_near(y[-64:], qa.filtered(taps, tail, 64))
        self.assertFalse(y[:-64].any())

    def test_threads_may_share_an_object(self):
        fir, counts = kernel.fir(np.ones(100), 7, np.float32), []
        x = np.ones(100_003, np.float32)
        threads = [threading.Thread(target=lambda: counts.append(len(fir.push(x)))) for _ in "1234"]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(sum(counts), -(-4 * len(x) // 7))

    def test_bad_arrays_are_refused_and_change_nothing(self):
        fir, x = kernel.fir([1, 1], dtype=np.float32), np.ones(8, np.float32)
        self.assert_refused("dtype of x is 'complex64'", fir.push, x.astype(np.complex64))
        self.assert_refused("shape of x", fir.push, x.reshape(2, 2, 2))
        self.assert_refused("interpolation is 2", kernel.fir, [1], interpolation=2, center_freq=1)
        self.assert_refused("size of out is 7, .* 8", fir.push_into, x, x[:7].copy())
        self.assert_refused("dtype of out is 'float64'", fir.push_into, x, np.ones(8))
        self.assert_refused("out is .* strided", fir.push_into, x, np.ones(16, np.float32)[::2])
        self.assert_refused("out is overlapping", fir.push_into, x, x)
        self.assert_refused("out is None", fir.push_into, x, None)
        self.assert_refused("dtype is 'int8'", kernel.fir, [1], dtype=np.int8)
        self.assertEqual(fir.push(x[:2]).tolist(), [1, 2])


class Cfar(qa.Case):
    def test_one_frame_or_many(self):
        frames, detector = self.powers(5, 300, 700), kernel.cfar_2d(300, 700, 3, 1, pfa=1e-2)
        out = kernel.empty(frames.shape, np.float32)
        detector.detect_into(frames, out)
        self.assertTrue(out.any())
        np.testing.assert_array_equal(out, [detector.detect(frame) for frame in frames])
        self.assertEqual(detector.detect(frames[:0]).shape, (0, 300, 700))

    def test_bad_arrays(self):
        detector, frame = kernel.cfar_2d(4, 6, 1, 0), self.powers(4, 6)
        self.assert_refused(r"is \(6, 4\), but must be \(4, 6\)", detector.detect, frame.T)
        self.assert_refused("complex", detector.detect, frame * 1j)
        self.assert_refused("shape of out", detector.detect_into, frame, frame[:2].copy())


class ArraysSaidToBeOnTheGpu(qa.Case):
    """Host memory behind a GPU's interfaces, for a CPU filter that is told it is on a GPU."""

    def setUp(self):
        super().setUp()
        self.fir = kernel.fir([1, 1], dtype=np.float32, device="cpu")
        self.fir._device = "cuda:0"
        patch = mock.patch("gnuradio.gpudsp.kernel.arrays._wait_for")
        self.wait_for = patch.start()
        self.addCleanup(patch.stop)

    @staticmethod
    def posing(array, **fields):
        return SimpleNamespace(
            owner=array, __cuda_array_interface__=array.__array_interface__ | fields
        )

    def test_each_arrays_stream_is_awaited(self):
        x, out = np.ones((2, 2), np.float32), np.zeros((2, 3), np.float32)
        self.fir.push_into(self.posing(x, stream=77, strides=x.strides), self.posing(out))
        self.assertEqual(out.tolist(), [[1, 2, 0]] * 2)
        self.assertEqual(self.wait_for.mock_calls, [mock.call("cuda:0", s) for s in (77, 0)])

    def test_a_tensor_is_ordered_on_the_default_stream_and_released(self):
        def export(stream):
            array = np.ones(3, np.float32)
            exported.append((stream, weakref.ref(array)))
            return array.__dlpack__()

        exported = []
        tensor = SimpleNamespace(__dlpack__=export, __dlpack_device__=lambda: (2, 0))
        self.assertEqual(self.fir.push(tensor).tolist(), [1, 2, 2])
        self.assertEqual([(stream, array()) for stream, array in exported], [(1, None)])
        self.wait_for.assert_called_once_with("cuda:0", 1)

    def test_an_interface_that_fails_leaves_dlpack(self):
        class Failing(Tensor):
            __cuda_array_interface__ = property(lambda self: 1 / 0)

        self.assertEqual(self.fir.push(Failing(np.ones(2))).tolist(), [1, 2])

    def test_unsuitable_arrays(self):
        x, fixed = np.ones((2, 4), np.float32), np.frombuffer(bytes(8), np.float32)
        for strided in x[0, ::2], x[:, :2], x.T:
            self.assert_refused("stride of x", self.fir.push, self.posing(strided))
        self.assert_refused("dtype of x is 'float64'", self.fir.push, self.posing(np.ones(2)))
        self.assert_refused("out is read-only", self.fir.push_into, [1], self.posing(fixed))
        self.assert_refused("x is on a GPU", kernel.fir([1], device="cpu").push, self.posing(x))


class ArraysOnTheGpu(qa.Case):
    def setUp(self):
        super().setUp()
        if not qa.device().startswith("cuda"):
            raise unittest.SkipTest("these are for a GPU")

    def test_either_side_may_be_on_the_gpu(self):
        x, taps = self.white("c", 2_000_003), self.white("f", 300)
        want, out = qa.filtered(taps, x), np.zeros_like(x)
        kernel.fir(taps).push_into(OnGpu(x, stream=1), out)
        self.assert_near(out, want)
        for source in x, OnGpu(x):
            target = OnGpu(np.zeros_like(x))
            kernel.fir(taps).push_into(source, target)
            self.assert_near(target.get(), want)

    def test_one_push_of_more_than_2_gib(self):
        x, tail = np.zeros(2**29 + 40_000, np.float32), self.white("f", 40_000)
        x[-40_000:] = tail
        source, target = OnGpu(x), OnGpu(x)
        for length, decimation in (9, 1), (300, 1), (300, 2), (300, 64), (20_000, 1):
            taps = self.white("f", length)
            count = kernel.fir(taps, decimation, np.float32).push_into(source, target)
            want = qa.filtered(taps, tail, decimation)
            self.assert_near(target.get()[count - len(want) : count], want)

    def test_rows_on_the_gpu(self):
        x, taps = self.white("c", 50_000).reshape(5, -1), self.white("f", 300)
        target = OnGpu(np.zeros_like(x))
        kernel.fir(taps).push_into(OnGpu(x), target)
        self.assert_near(target.get(), [qa.filtered(taps, row) for row in x])

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "CuPy is not installed")
    def test_dlpack_tensors(self):
        import cupy

        x, taps = self.white("c", 600_000).reshape(2, -1), self.white("f", 300)
        with cupy.cuda.Stream(non_blocking=True):
            source, target = cupy.asarray(x), cupy.empty(x.shape, x.dtype)
            kernel.fir(taps).push_into(Tensor(source), Tensor(target))
            self.assert_near(target.get(), [qa.filtered(taps, row) for row in x])
        self.assert_refused("stride of x", kernel.fir(taps).push, Tensor(source[:, ::2]))

    def test_detect_into(self):
        frames, detector = self.powers(3, 70, 300), kernel.cfar_2d(70, 300, 4, 1, pfa=1e-2)
        out = OnGpu(np.ones_like(frames))
        detector.detect_into(OnGpu(frames), out)
        np.testing.assert_array_equal(out.get(), detector.detect(frames))

    def test_unsuitable_arrays(self):
        x, fir = np.ones(8, np.float32), kernel.fir([1], dtype=np.float32)
        self.assert_refused("stride of x", fir.push, OnGpu(x, shape=(4,), strides=(8,)))
        self.assert_refused("dtype of x", fir.push, OnGpu(x.astype(float)))
        on_cpu = gpudsp.kernel.fir([1], dtype=np.float32, device="cpu")
        self.assert_refused("x is on a GPU", on_cpu.push, OnGpu(x))


if __name__ == "__main__":
    qa.main()
