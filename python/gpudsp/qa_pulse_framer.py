# SPDX-License-Identifier: GPL-3.0-or-later
"""pulse_framer, on streams whose samples hold their own positions."""

import numpy as np
import pmt
import qa_support as qa
from gnuradio import analog, blocks, gpudsp, gr
from gnuradio import filter as stock_filter

RATE = 56e6


def radio(length, losses=(), first_time=0.9999):
    """The samples that are left, with a time tag at the start and after each loss."""
    kept = np.ones(length, bool)
    for first, count in losses:
        kept[first : first + count] = False
    positions = np.flatnonzero(kept)
    breaks = np.flatnonzero(np.diff(positions, prepend=-2) > 1)
    tags = [t for i in breaks for t in qa.radio_tags(i, first_time + positions[i] / RATE)]
    return positions.astype(np.complex64), tags, kept


def frame_tags(sink):
    return [(offset, value) for offset, key, value in sink.tags if key == "frame"]


class Recording(gr.sync_block):
    """With tags, a vector source gives all of its items at once, and unlock() would drop them."""

    def __init__(self, x, tags):
        super().__init__("recording", None, [np.complex64])
        self.x, self.tags, self.given = x, tags, 0

    def work(self, _, outputs):
        part = self.x[self.given :][: min(len(outputs[0]), 4096)]
        outputs[0][: len(part)] = part
        for tag in self.tags:
            if 0 <= (place := tag.offset - self.given) < len(part):
                self.add_item_tag(0, self.nitems_written(0) + place, tag.key, tag.value)
        self.given += len(part)
        return len(part) or -1


class Framer(qa.Case):
    def frames(self, x, *arguments, **options):
        self.framer = gpudsp.pulse_framer(*arguments)
        return qa.run(x, self.framer, dtype=np.complex64, **options)

    def test_exactly_the_whole_frames_come_out_whatever_is_lost(self):
        for _ in range(60):
            samples, pulses = self.size_up_to(200), self.size_up_to(12)
            period = samples + self.rng.choice([0, self.size_up_to(300)])
            start, step = self.size_up_to(5000) - 1, period * pulses
            length = start + self.rng.integers(3 * step, 14 * step)
            edges = start + step * self.rng.integers(1, 12, 2) + self.rng.integers(-1, 2, 2)
            firsts = [*self.rng.integers(1, length, 2), *np.maximum(edges, 1)]
            losses = [(first, self.size_up_to(2 * step)) for first in firsts]
            x, tags, kept = radio(length, losses[: self.rng.integers(5)])
            with self.subTest(shape=(samples, pulses, period, start), length=length, losses=losses):
                arguments = samples, pulses, RATE, period, start
                sink = self.frames(x, *arguments, tags=tags, call_size=self.size_up_to(1e4))
                span = step - period + samples
                whole = [n for n in range(15) if kept[start + n * step :][:span].sum() == span]
                rows = [start + n * step + period * p for n in whole for p in range(pulses)]
                want = np.add.outer(rows, np.arange(samples))
                np.testing.assert_array_equal(sink.items.ravel(), want.ravel())

                found = frame_tags(sink)
                numbers = [(row * pulses, n) for row, n in enumerate(whole)]
                self.assertEqual([(row, tag["frame"]) for row, tag in found], numbers)
                times = [(qa.seconds_of(tag["rx_time"]) - 0.9999) * RATE for _, tag in found]
                np.testing.assert_allclose(times, rows[::pulses], atol=1e-3)
                if whole:
                    self.assertGreaterEqual(self.framer.lost_frames(), whole[-1] + 1 - len(whole))

    def test_lost_frames_are_counted_and_logged(self):
        x, tags, _ = radio(1000, [(150, 1), (420, 200)])
        with qa.captured_log() as log:
            self.frames(x, 10, 10, RATE, tags=tags)
            self.assertIn("4 frames so far", log())
        self.assertEqual(self.framer.lost_frames(), 4)

    def test_a_retune_is_no_loss_and_the_radios_own_rate_counts(self):
        tags = qa.radio_tags(0, 5, rx_rate=1000, rx_freq=1e9) + qa.radio_tags(
            255, 5.255, rx_freq=2e9
        )
        tags.append(qa.make_tag(39, "mark"))
        sink = self.frames(radio(420)[0], 10, 4, 995, 0, 20, tags=tags)
        self.assertEqual((len(sink.items), self.framer.lost_frames()), (40, 0))
        others = [tag for tag in sink.tags if tag[1] != "frame"]
        want = [(0, "rx_freq", 1e9), (0, "rx_rate", 100), (1, "mark", True), (23, "rx_freq", 2e9)]
        self.assertEqual(others, want)

    def test_behind_a_decimator_many_losses_move_the_grid_by_a_sample_at_most(self):
        firsts = np.arange(1, 200) * 2000 + self.rng.integers(0, 500, 199)
        x, tags, _ = radio(400_000, zip(firsts, self.rng.integers(1, 500, 199)))
        tags += qa.radio_tags(0, rx_rate=RATE)
        for module in gpudsp, stock_filter:
            framer = gpudsp.pulse_framer(50, 2, RATE / 4)
            rows = qa.run(x, module.fir_filter_ccf(4, [1]), framer, tags=tags, dtype=x.dtype).items
            self.assertGreater(len(rows), 500)
            self.assertLessEqual(abs((rows[:, 25].real % 200) - 100).max(), 4)

    def test_an_unlock_before_the_first_frame_shifts_nothing(self):
        scene = gpudsp.radar_scene("pulse", 3, 1, 1e4, 1e9, [(0, 0, 1)], period=1009, noise=0)
        top, framer = gr.top_block(), gpudsp.pulse_framer(5, 64, 1e4, 1009)
        throttle = blocks.throttle(8, 1e5)
        top.connect(scene, throttle, framer)
        sink = qa.Sink(top, framer, dtype=np.complex64)
        self.start(top)
        self.seconds_until(lambda: throttle.nitems_written(0))
        top.lock()
        top.unlock()
        throttle.set_sample_rate(1e7)
        self.seconds_until(lambda: len(sink.items))
        self.assertEqual(abs(sink.items[0]).round().tolist(), [1, 1, 1, 0, 0])

    def test_a_clock_that_is_set_back_shifts_nothing(self):
        sink = self.frames(
            radio(400)[0], 10, 4, RATE, tags=qa.radio_tags(0, 9) + qa.radio_tags(55, 1)
        )
        self.assertEqual(set(sink.items[:, 0].real % 10), {0})

    def test_without_tags_time_counts_from_the_first_sample(self):
        times = [t["rx_time"] for _, t in frame_tags(self.frames(radio(9)[0], 2, 2, 2, 0, 1))]
        self.assertEqual(times, [(0, 0.5), (2, 0.5)])

    def test_set_start_moves_the_grid_between_frames(self):
        top, framer = gr.top_block(), gpudsp.pulse_framer(4, 3, RATE, 10, 7)
        framer.set_expected_rate(1e4)
        source = qa.source_of(np.arange(10, dtype=np.complex64), repeat=True)
        top.connect(source, blocks.throttle(8, 1e4), framer)
        sink = qa.Sink(top, framer, dtype=np.complex64)
        self.start(top)
        self.seconds_until(lambda: len(sink.items))
        framer.set_start(2)
        self.seconds_until(lambda: sink.items[-1, 0] == 2)
        top.stop()
        top.wait()
        frames = {tuple(frame) for frame in sink.items[:, 0].real.reshape(-1, 3)}
        self.assertEqual((frames, framer.lost_frames()), ({(7, 7, 7), (2, 2, 2)}, 0))

    def test_the_grid_is_found_again_after_unlock(self):
        scene = gpudsp.radar_scene("pulse", 3, 1, 1e4, 1e9, [(0, 0, 1)], period=101, noise=0)
        top, framer = gr.top_block(), gpudsp.pulse_framer(5, 7, 1e4, 101)
        top.connect(scene, blocks.throttle(8, 1e5), framer)
        sink = qa.Sink(top, framer, dtype=np.complex64)
        self.start(top)
        for _ in range(4):
            rows = len(sink.items)
            self.seconds_until(lambda rows=rows: len(sink.items) > rows + 20)
            top.lock()
            top.unlock()
        self.assertEqual({tuple(row) for row in abs(sink.items).round()}, {(1, 1, 1, 0, 0)})

    def play_with_unlocks(self, *chain, losses=None, decimation=1, mix=None):
        """The recording has time tags unless `losses` is None."""
        x, tags, _ = radio(300_000, losses or ())
        top, self.framer = gr.top_block(), gpudsp.pulse_framer(5, 7, RATE / decimation, 101)
        source, throttle = Recording(x, () if losses is None else tags), qa.paced(8, 1e5)
        top.connect(source, throttle, *chain, self.framer)
        if mix:
            top.connect(mix, (chain[0], 1))
        sink = qa.Sink(top, self.framer, dtype=np.complex64)
        self.start(top)
        for _ in range(5):
            # A stock buffer holds 8191 items, so these unlocks cannot reach the end.
            self.seconds_until(lambda: throttle.nitems_written(0) > 3000 * decimation)
            top.lock()
            top.unlock()
        throttle.set_sample_rate(1e9)
        top.wait()
        self.assertGreater(self.framer.lost_frames(), 4)
        return sink

    def assert_on_the_grid(self, sink, decimation=1, first=0):
        rows = sink.items[::7, 0].real
        frames = [
            pmt.to_python(t.value)["frame"] for t in sink.block.tags() if str(t.key) == "frame"
        ]
        off = (rows - first) / decimation - 707 * np.array(frames)
        self.assertLessEqual(abs(off[1:]).max(), 0.5 if decimation > 1 else 0)
        self.assertGreater(rows[-1], 300_000 - 2 * 707 * decimation)

    def test_unlock_on_a_recording_shifts_no_range_and_frames_go_on(self):
        delayed = [0] * 40 + [1]
        for losses in None, [], [(n, 33) for n in range(2500, 290_000, 5003)]:
            for name, chain, decimation, first in (
                ("direct", [], 1, 0),
                ("stock", [stock_filter.fir_filter_ccf(1, delayed)], 1, -40),
                ("stock decimator", [stock_filter.fir_filter_ccf(4, delayed)], 4, -40),
                ("ours", [gpudsp.multiply_const_cc(1), blocks.copy(8)], 1, 0),
                ("our decimator", [gpudsp.fir_filter_ccf(4, [1])], 4, 0),
            ):
                if losses and len(chain) == 1:  # A filter smears a gap, and rounds its place.
                    continue
                with self.subTest(name, tags=losses and len(losses)):
                    sink = self.play_with_unlocks(*chain, losses=losses, decimation=decimation)
                    self.assert_on_the_grid(sink, decimation, first)

    def test_unlock_counts_the_recording_and_not_the_noise_that_is_added(self):
        noise = analog.noise_source_c(analog.GR_GAUSSIAN, 0)
        self.assert_on_the_grid(self.play_with_unlocks(blocks.add_cc(), mix=noise))

    def test_pulses_count_from_the_start_time(self):
        for pulse_at, firsts, lost in (23, [25, 65], 0), (-50, [32, 72], 2):
            framer = gpudsp.pulse_framer(4, 4, RATE, 10, 2)
            framer.set_start_time(qa.EPOCH, 0.5 + pulse_at / RATE)
            x, tags, _ = radio(110, first_time=0.5)
            rows = qa.run(x, framer, tags=tags, dtype=x.dtype).items
            self.assertEqual((rows[::4, 0].real.tolist(), framer.lost_frames()), (firsts, lost))

    def test_bad_arguments(self):
        for pattern, *arguments in (
            ("samples is 0", 0, 4, 1),
            ("pulses is -4", 4, -4, 1),
            ("samp_rate is nan", 4, 4, np.nan),
            ("period is 3", 4, 4, 1, 3),
            ("pulses times period", 4, 1 << 20, 1, 1 << 20),
            ("start is -1", 4, 4, 1, 0, -1),
        ):
            self.assert_refused(pattern, gpudsp.pulse_framer, *arguments)

    def test_odd_tags_pass_or_are_ignored(self):
        tags = [qa.make_tag(1, key, pmt.intern("?")) for key in ("rx_time", "rx_rate", "frame")]
        sink = self.frames(radio(8)[0], 4, 2, RATE, tags=tags)
        self.assertEqual([key for _, key, _ in sink.tags], ["frame", "rx_rate"])


if __name__ == "__main__":
    qa.main()
