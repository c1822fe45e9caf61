# SPDX-License-Identifier: GPL-3.0-or-later
"""filter_2d and transpose."""

import numpy as np
import pmt
import qa_support as qa
from gnuradio import blocks, gpudsp, gr


def convolved(frames, kernel):
    """The middle of the full convolution, as SciPy's convolve2d(..., "same") cuts it."""
    (rows, cols), (high, wide) = frames.shape[1:], kernel.shape
    full = np.zeros((len(frames), rows + high - 1, cols + wide - 1))
    for (i, j), weight in np.ndenumerate(kernel.astype(float)):
        full[:, i : i + rows, j : j + cols] += weight * frames.astype(float)
    return full[:, (high - 1) // 2 :, (wide - 1) // 2 :][:, :rows, :cols]


def frame_tag(row, **fields):
    return qa.make_tag(row, "frame", pmt.to_pmt(fields))


class Frames(qa.Case):
    def frames(self, letter, *shape):
        return self.white(letter, np.prod(shape)).reshape(shape)

    def through(self, frames, block, **options):
        return qa.run(frames.reshape(-1, frames.shape[-1]), block, dtype=frames.dtype, **options)

    def test_convolutions(self):
        shapes = [
            ((100, 1100), (3, 3)),
            ((70, 200), (5, 4)),
            ((3, 2), (8, 9)),
            ((60, 150), (30, 70)),
        ]
        shapes += [
            np.reshape([self.size_up_to(n) for n in (90, 300, 12, 12)], (2, 2)) for _ in range(20)
        ]
        for frame, size in shapes:
            with self.subTest(frame=frame, kernel=size):
                frames, kernel = self.frames("f", 3, *frame), self.frames("f", *size)
                y = self.through(frames, gpudsp.filter_2d(*frame, kernel)).items
                self.assert_near(y.reshape(frames.shape), convolved(frames, kernel))

    def test_a_nan_stays_under_the_kernel(self):
        frames, kernel = self.frames("f", 2, 40, 70), np.ones((4, 2))
        frames[0, -1, -1] = frames[1, 20, 30] = np.nan
        y = self.through(frames, gpudsp.filter_2d(40, 70, kernel)).items.reshape(frames.shape)
        np.testing.assert_array_equal(np.isnan(y), np.isnan(convolved(frames, kernel)))

    def test_another_kernel_while_running(self):
        top, block, probe = gr.top_block(), gpudsp.filter_2d(1, 3, [[2]]), blocks.probe_signal_vf(3)
        top.connect(qa.source_of(np.ones((1, 3), np.float32), repeat=True), block, probe)
        self.start(top)
        self.seconds_until(lambda: probe.level() == [2, 2, 2])
        block.set_kernel([[1, 1, 1]])
        self.seconds_until(lambda: probe.level() == [2, 3, 2])
        self.assertEqual(block.kernel(), [[1, 1, 1]])

    def test_transposes(self):
        shapes = [(1, 1), (1, 70), (70, 1), (128, 64), (513, 300)]
        shapes += [(self.size_up_to(200), self.size_up_to(200)) for _ in range(10)]
        for rows, cols in shapes:
            for letter in "fc":
                frames = self.frames(letter, 3, rows, cols)
                y = self.through(frames, getattr(gpudsp, f"transpose_{letter * 2}")(rows, cols))
                np.testing.assert_array_equal(y.items.ravel(), frames.swapaxes(1, 2).ravel())

    def test_frames_cut_short(self):
        x = self.frames("f", 4 + 3 + 4 + 2, 6)
        tags = [frame_tag(row, frame=n, row_axis="r") for n, row in enumerate((0, 4, 7, 11))]
        with qa.captured_log() as log:
            filtered = self.through(x, gpudsp.filter_2d(4, 6, [[1]]), tags=tags)
            turned = self.through(x, gpudsp.transpose_ff(4, 6), tags=tags)
            self.assertRegex(log(), "(?s)only 3 of 4 rows, and comes out as zeros.*is dropped")
        whole = np.repeat([True, False, True, False], [4, 3, 4, 2])
        np.testing.assert_array_equal(filtered.items, x * whole[:, None])
        np.testing.assert_array_equal(turned.items, np.vstack([x[:4].T, x[7:11].T]))
        want = [(row, "frame", {"frame": n, "col_axis": "r"}) for row, n in ((0, 0), (6, 2))]
        self.assertEqual(turned.tags, want)

    def test_a_tag_stays_in_its_frame(self):
        tags = [qa.make_tag(row, "mark") for row in (3, 7)]
        turned = self.through(self.frames("f", 8, 2), gpudsp.transpose_ff(4, 2), tags=tags)
        self.assertEqual([tag[0] for tag in turned.tags], [1, 3])

    def test_bad_arguments(self):
        for pattern, make, *arguments in (
            ("rows is 0", gpudsp.transpose_ff, 0, 4),
            ("rows times cols", gpudsp.transpose_cc, 1 << 15, 1 << 15),
            ("cols is -1", gpudsp.filter_2d, 4, -1, [[1]]),
            ("size of kernel is 0", gpudsp.filter_2d, 4, 4, [[]]),
            ("size of kernel is 90000", gpudsp.filter_2d, 4, 4, np.ones((300, 300))),
            ("a row of kernel is 1", gpudsp.filter_2d, 4, 4, [1, 2]),
            ("be real", gpudsp.filter_2d(4, 4, [[1]]).set_kernel, [[1j]]),
        ):
            self.assert_refused(pattern, make, *arguments)


if __name__ == "__main__":
    qa.main()
