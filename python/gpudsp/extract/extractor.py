# SPDX-License-Identifier: GPL-3.0-or-later
"""Shifts each reported signal to zero and decimates it, a chunk at a time."""

import functools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, Protocol

import numpy as np

from .. import kernel
from .._common import ENDLESS, Fields, Powers, Samples, is_same_signal, require
from .history import Overwritten, Segments

Opener = Callable[["Extract"], "Output"]
Warner = Callable[[str], None]
Rate = float | Literal["auto", "full"]
RATE_PER_WIDTH = 2.5
MIN_GPU_SAMPLES = 2**19  # The CPU filters fewer in less time than a GPU takes to set up.
MIN_AUTO_RATE = 125e3  # Decoders such as rtl_433 time their pulses in samples.
DELAY = 26  # The filter's, in output samples. It gives 80 dB between 0.4 and 0.5 of their rate.
MAX_DECIMATION = 2**16  # Keeps the taps within the filter's limit.
CHUNK = 2**20
MAX_BACKLOG = 1024  # Signals that may be added before the stream should wait for advance().


class Store(Protocol):
    """Samples that can be read again: the last `size` of those received."""

    size: int
    segments: Segments

    @property
    def received(self) -> int: ...
    def fetch(self, first: int, count: int) -> Samples: ...


class Output(Protocol):
    """Takes one extract's samples."""

    def write(self, samples: Samples) -> None: ...
    def close(self) -> None: ...


class Signal:
    """A `bursts` message. Until the signal is over, `end` is only as far as it is known."""

    def __init__(self, fields: Fields, is_over: bool) -> None:
        self.fields, self.is_over = fields, is_over
        self.start = int(fields["sample_start"])
        self.end = self.start + int(fields["sample_count"])
        whole, fraction = fields["rx_time"]
        self.time = int(whole) + Fraction(fraction)
        self.lower, self.upper = float(fields["freq_lower"]), float(fields["freq_upper"])
        self.frequency = float(fields.get("frequency", (self.lower + self.upper) / 2))
        self.width = float(fields.get("bandwidth", self.upper - self.lower))
        if not (0 <= self.start <= self.end and math.isfinite(self.frequency + self.width)):
            raise ValueError("its samples or frequencies are out of range")
        # The first row after a retune can begin before it, so the middle decides the segment.
        self.middle = (self.start + self.end) // 2

    def continues(self, earlier: "Signal") -> bool:
        return not earlier.is_over and is_same_signal(self.fields, earlier.fields)


@dataclass
class Settings:
    samp_rate: float
    pad: float
    rate: Rate
    device: str

    def decimation(self, width: float) -> int:
        """For the lowest whole fraction of the sample rate that is high enough."""
        if self.rate == "full":
            return 1
        least = max(RATE_PER_WIDTH * width, MIN_AUTO_RATE) if self.rate == "auto" else self.rate
        # The margin is for a fraction that was rounded up, such as 333333.334.
        return max(1, int(min(self.samp_rate / least * (1 + 1e-6), MAX_DECIMATION)))

    def check_rate(self, name: str) -> None:
        lowest = self.samp_rate / MAX_DECIMATION
        fits = not isinstance(self.rate, str) and lowest <= self.rate <= self.samp_rate
        rule = f"be auto, full, or from {lowest:.10g} to the sample rate, {self.samp_rate:.10g}"
        require(fits or self.rate in ("auto", "full"), name, self.rate, rule)


@functools.lru_cache(512)  # At 56 MS/s, "auto" has 448 decimations.
def _low_pass(decimation: int) -> Powers:
    places = np.arange(-DELAY * decimation, DELAY * decimation + 1)
    taps = np.sinc(0.9 * places / decimation) * np.kaiser(len(places), 8.0)
    return np.asarray(taps / taps.sum(), np.float32)


class Extract:
    """One signal with its pads. Output `n` is centred on input `first + n * decimation`."""

    def __init__(self, signal: Signal, settings: Settings, not_before: int = 0) -> None:
        self.signal, self._settings, self._not_before = signal, settings, not_before
        self.decimation = settings.decimation(signal.width)
        self.samp_rate = settings.samp_rate / self.decimation
        self._pad = round(min(settings.pad * settings.samp_rate, ENDLESS))
        self._reach = DELAY * self.decimation if self.decimation > 1 else 0
        self._filter: kernel.fir | None = None
        self.output: Output | None = None
        self.count = 0  # Of the outputs so far.
        self.has_begun = False

    @property
    def time(self) -> Fraction:
        """The first sample's."""
        lead = (self.signal.start - self.first) / Fraction(self._settings.samp_rate)
        return max(self.signal.time - lead, Fraction(0))

    def signal_span(self) -> tuple[int, int]:
        """The start and count of the signal among the outputs so far."""
        start = (self.signal.start - self.first) // self.decimation
        end = -((self.first - self.signal.end) // self.decimation)
        start, end = min(max(start, 0), self.count), min(end, self.count)
        return start, (end if self.signal.is_over else self.count) - start

    def due(self, store: Store, has_ended: bool) -> tuple[range, bool]:
        """The inputs to filter now, and whether they are the last.

        An incomplete extract takes only those that the store will soon overwrite.
        """
        signal, received = self.signal, store.received
        start, end, self._band_center = store.segments.around(signal.middle)
        self._low = max(min(start, signal.start), self._not_before)
        self._high = min(max(end, signal.end), received if has_ended else ENDLESS)
        if not self.has_begun:
            self.first = max(signal.start - self._pad, self._low)
            self._next = self.first - self._reach
        stop = min(signal.end + self._pad if signal.is_over else ENDLESS, self._high)
        if min(stop + self._reach, self._high) <= received:
            return range(self._next, stop + self._reach if stop > self.first else self._next), True
        return range(self._next, oldest_safe(store)), False

    def is_in_band(self) -> bool:
        offset = abs(self.signal.frequency - self._band_center)
        return offset <= (self._settings.samp_rate + self.signal.width) / 2

    def filter(self, store: Store, count: int) -> Samples:
        """The outputs for the next inputs. Those beyond a gap, a retune or an end are zeros."""
        first, settings = self._next, self._settings
        low, high = max(first, self._low), min(first + count, self._high)
        samples = store.fetch(low, high - low) if low < high else np.zeros(count, np.complex64)
        if len(samples) < count:
            samples = np.pad(samples, (low - first, first + count - high))
        self._next, self.has_begun = first + count, True
        if settings.rate == "full":
            self.center_freq = self._band_center
            return samples
        if not self._filter:
            self.center_freq = self.signal.frequency
            is_small = self.signal.is_over and count < MIN_GPU_SAMPLES
            self._filter = kernel.fir(
                _low_pass(self.decimation) if self._reach else [1.0],
                self.decimation,
                center_freq=self.center_freq - self._band_center,
                sampling_freq=settings.samp_rate,
                device="cpu" if is_small and settings.device == "auto" else settings.device,
            )
        early = (self.first + self._reach - first) // self.decimation  # Centred before `first`.
        return self._filter.push(samples)[max(early, 0) :]

    def close(self) -> None:
        """Frees the filter and the output at once, as many extracts may be waiting."""
        output, self.output, self._filter = self.output, None, None
        if output:
            output.close()


def oldest_safe(store: Store) -> int:
    """Older samples are in the last quarter of their time in the store."""
    return store.received - store.size * 3 // 4


class Extractor:
    """One thread may append signals to `backlog` while another calls advance().

    A signal that is not over must be appended again when it is, with the same start.
    """

    def __init__(self, store: Store, settings: Settings, open_output: Opener, warn: Warner) -> None:
        self._store, self._settings = store, settings
        self._open_output, self._warn = open_output, warn
        self.backlog: deque[Signal] = deque()
        self._waiting: list[Extract] = []
        self._advanced_at = store.received
        self._ended: deque[Signal] = deque(maxlen=MAX_BACKLOG)
        self.has_all_samples = self.has_all_signals = False

    def is_behind(self) -> bool:
        """Whether a stream that can wait should wait for advance()."""
        unseen = self._store.received - self._advanced_at
        return len(self.backlog) >= MAX_BACKLOG or unseen > self._store.size // 8

    def advance(self) -> None:
        """Writes all that is due."""
        received = self._store.received
        announced = [extract for extract in self._waiting if not extract.signal.is_over]
        for _ in range(len(self.backlog)):
            signal = self.backlog.popleft()
            if signal.is_over:
                self._ended.append(signal)
            elif any(ended.continues(signal) for ended in self._ended):
                continue  # Messages on two ports can overtake each other.
            extract = Extract(signal, self._settings)
            if known := next((e for e in announced if signal.continues(e.signal)), None):
                if known.has_begun:
                    known.signal = signal
                    continue
                announced.remove(known)
                self._waiting.remove(known)
            self._waiting.append(extract)
            if not signal.is_over:
                announced.append(extract)
        self._waiting = [rest for extract in self._waiting if (rest := self._write(extract))]
        self._advanced_at = received

    def _write(self, extract: Extract) -> Extract | None:
        """Returns what is left to write later."""
        signal = extract.signal
        has_ended = self.has_all_samples and (signal.is_over or self.has_all_signals)
        inputs, is_last = extract.due(self._store, has_ended)
        if inputs and not extract.has_begun and not extract.is_in_band():
            self._warn(f"the signal at {signal.frequency:.0f} Hz is outside the band")
            return None
        try:
            for first in inputs[::CHUNK]:
                samples = extract.filter(self._store, min(CHUNK, inputs.stop - first))
                if len(samples):
                    extract.output = extract.output or self._open_output(extract)
                    extract.count += len(samples)
                    extract.output.write(samples)
        except Overwritten:
            extract.close()
            resume = oldest_safe(self._store)
            is_gone = signal.is_over and signal.end <= resume
            result = "is not extracted" if is_gone and not extract.count else "lacks a part"
            self._warn(f"the signal at sample {signal.start} is no longer in memory, and {result}")
            return None if is_gone else self._write(Extract(signal, self._settings, resume))
        if is_last:
            extract.close()
        return None if is_last else extract

    def discard(self) -> None:
        """Drops the unfinished outputs without closing them."""
        for extract in self._waiting:
            extract.output = None
