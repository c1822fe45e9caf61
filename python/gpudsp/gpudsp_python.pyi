# SPDX-License-Identifier: GPL-3.0-or-later

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypedDict, TypeVar

import numpy as np
from gnuradio import analog, fft, gr
from numpy.typing import ArrayLike, NDArray

from . import kernel as kernel

__version__: str

_T = TypeVar("_T", float, complex)
# A float that is whole, as `samp_rate / 1000` gives, will do for a count.
_Count: TypeAlias = int | float
_Counts: TypeAlias = _Count | tuple[_Count, _Count]
_Method: TypeAlias = Literal["ca", "go", "so", "os", "median"]
_Edge: TypeAlias = Literal["shrink", "wrap", "clamp"]
_Mti: TypeAlias = Literal["none", "mean", "two_pulse", "three_pulse"]
_Noise: TypeAlias = Literal["gaussian", "uniform"] | analog.noise_type_t
_WindowName: TypeAlias = Literal[
    "none",
    "rectangular",
    "hann",
    "hamming",
    "blackman",
    "blackman_harris",
    "kaiser",
    "bartlett",
    "flattop",
    "nuttall",
    "nuttall_cfd",
    "welch",
    "parzen",
    "exponential",
    "riemann",
    "gaussian",
    "tukey",
]
_Window: TypeAlias = _WindowName | fft.window.win_type

class _Stats(TypedDict):
    calls: int
    bytes_uploaded: int
    bytes_downloaded: int

class device_block:
    def device(self) -> str: ...
    def error(self) -> str: ...
    def stats(self) -> _Stats: ...
    def set_max_latency(self, seconds: float) -> None: ...
    def max_latency(self) -> float: ...
    def set_expected_rate(self, items_per_second: float) -> None: ...
    def expected_rate(self) -> float: ...
    def decimation(self) -> int: ...
    def interpolation(self) -> int: ...

# GNU Radio has no stubs, so what its blocks offer is not checked.
class _Connectable:
    def __getattr__(self, name: str) -> Any: ...

class _Block(_Connectable, device_block): ...

class _python_block(_Block):
    @staticmethod
    def make(
        name: str,
        inputs: list[int],
        outputs: list[int],
        interpolation: int,
        decimation: int,
        device: str,
        callback: Callable[..., str],
    ) -> _python_block: ...

def _select_device(name: str) -> str: ...

# Filters

class _Filter(_Block, Generic[_T]):
    def taps(self) -> list[_T]: ...
    def set_taps(self, taps: ArrayLike) -> None: ...

class _Fir(_Filter[_T]):
    def __init__(self, decimation: _Count, taps: ArrayLike, *, device: str = "auto") -> None: ...

class _Translating(_Filter[_T]):
    def __init__(
        self,
        decimation: _Count,
        taps: ArrayLike,
        center_freq: float,
        sampling_freq: float,
        *,
        device: str = "auto",
    ) -> None: ...
    def center_freq(self) -> float: ...
    def set_center_freq(self, center_freq: float) -> None: ...

class _Interpolating(_Filter[_T]):
    def __init__(self, interpolation: _Count, taps: ArrayLike, *, device: str = "auto") -> None: ...

class _Resampler(_Filter[_T]):
    def __init__(
        self,
        interpolation: _Count,
        decimation: _Count,
        taps: ArrayLike = [],
        fractional_bw: float = 0,
        *,
        device: str = "auto",
    ) -> None: ...

class _ArbResampler(_Block):
    def __init__(
        self, rate: float, taps: ArrayLike, filter_size: _Count = 32, *, device: str = "auto"
    ) -> None: ...
    def taps(self) -> list[list[float]]: ...
    def set_taps(self, taps: ArrayLike) -> None: ...
    def print_taps(self) -> None: ...
    def taps_per_filter(self) -> int: ...
    def set_rate(self, rate: float) -> None: ...
    def set_phase(self, ph: float) -> None: ...
    def phase(self) -> float: ...
    def interpolation_rate(self) -> int: ...
    def decimation_rate(self) -> int: ...
    def fractional_rate(self) -> float: ...
    def group_delay(self) -> int: ...
    def phase_offset(self, freq: float, fs: float) -> float: ...

class fir_filter_ccc(_Fir[complex]): ...
class fir_filter_ccf(_Fir[float]): ...
class fir_filter_fcc(_Fir[complex]): ...
class fir_filter_fff(_Fir[float]): ...
class fir_filter_fsf(_Fir[float]): ...
class fir_filter_scc(_Fir[complex]): ...
class freq_xlating_fir_filter_ccc(_Translating[complex]): ...
class freq_xlating_fir_filter_ccf(_Translating[float]): ...
class freq_xlating_fir_filter_fcc(_Translating[complex]): ...
class freq_xlating_fir_filter_fcf(_Translating[float]): ...
class freq_xlating_fir_filter_scc(_Translating[complex]): ...
class freq_xlating_fir_filter_scf(_Translating[float]): ...
class interp_fir_filter_ccc(_Interpolating[complex]): ...
class interp_fir_filter_ccf(_Interpolating[float]): ...
class interp_fir_filter_fff(_Interpolating[float]): ...
class pfb_arb_resampler_ccf(_ArbResampler): ...
class pfb_arb_resampler_fff(_ArbResampler): ...
class rational_resampler_ccc(_Resampler[complex]): ...
class rational_resampler_ccf(_Resampler[float]): ...
class rational_resampler_fff(_Resampler[float]): ...

class channel_bank_ccf(_Filter[float]):
    def __init__(
        self,
        decimation: _Count,
        taps: ArrayLike,
        center_freqs: ArrayLike,
        sampling_freq: float,
        vector_output: bool = False,
        *,
        device: str = "auto",
    ) -> None: ...
    def center_freq(self, index: int) -> float: ...
    def set_center_freq(self, index: int, hz: float) -> None: ...
    def center_freqs(self) -> list[float]: ...
    def set_center_freqs(self, center_freqs: ArrayLike) -> None: ...

class channelizer_ccf(_Block):
    def __init__(
        self,
        numchans: _Count,
        taps: ArrayLike | None = None,
        oversample_rate: float = 1,
        atten: float = 100,
        vector_output: bool = False,
        *,
        device: str = "auto",
    ) -> None: ...
    def taps(self) -> list[list[float]]: ...
    def set_taps(self, taps: ArrayLike) -> None: ...
    def channel_map(self) -> list[int]: ...
    def set_channel_map(self, map: Iterable[_Count]) -> None: ...

class demodulator_bank(_Block):
    def __init__(
        self,
        channels: _Count,
        channel_rate: float,
        audio_rate: float,
        mode: str | Iterable[str] = "nfm",
        squelch_db: float | None = 6,
        tau: float | None = None,
        max_dev: float | None = None,
        *,
        device: str = "auto",
    ) -> None: ...

class channel_recorder(_Block):
    def __init__(
        self,
        directory: str | os.PathLike[str],
        channels: _Count,
        audio_rate: float,
        center_freqs: ArrayLike = [],
        names: Sequence[str] = [],
        *,
        device: str = "auto",
    ) -> None: ...
    def set_band(self, samp_rate: float, bandwidths: Sequence[float]) -> None: ...
    def dropped(self) -> int: ...

class receiver_bank(_Block):
    def __init__(
        self,
        samp_rate: float,
        channel_rate: float,
        center_freqs: ArrayLike,
        bandwidths: ArrayLike,
        *,
        device: str = "auto",
    ) -> None: ...
    def set_channel(self, index: int, center_freq: float, bandwidth: float = 0) -> None: ...
    def set_channels(self, center_freqs: ArrayLike, bandwidths: ArrayLike) -> None: ...
    def follow_retunes(self, center_freq: float) -> None: ...
    def center_freqs(self) -> list[float]: ...
    def bandwidths(self) -> list[float]: ...

# Detectors

class cfar_block(_Block):
    def factor(self) -> float: ...
    def pfa(self) -> float: ...
    def set_factor(self, factor: float) -> None: ...
    def set_pfa(self, pfa: float) -> None: ...
    def set_threshold(self, pfa: float, factor: float) -> None: ...

class cfar_1d(cfar_block):
    def __init__(
        self,
        train: _Count,
        guard: _Count,
        method: _Method = "ca",
        pfa: float = 1e-6,
        factor: float = 0,
        rank: _Count = 0,
        looks: _Count = 1,
        *,
        device: str = "auto",
    ) -> None: ...

class cfar_2d(cfar_block):
    def __init__(
        self,
        rows: _Count,
        cols: _Count,
        train: _Counts,
        guard: _Counts,
        window: Literal["box", "cross"] = "box",
        method: _Method = "ca",
        pfa: float = 1e-6,
        factor: float = 0,
        rank: _Count = 0,
        looks: _Count = 0,
        edge: _Edge | tuple[_Edge, _Edge] = "shrink",
        *,
        channels: _Count = 1,
        device: str = "auto",
    ) -> None: ...
    def max_detections(self) -> int: ...
    def set_max_detections(self, n: _Count) -> None: ...

class power_spectrum(_Block):
    def __init__(
        self,
        fft_size: _Count,
        average: _Count = 1,
        window: _Window = "hann",
        samp_rate: float = 1,
        center_freq: float = 0,
        overlap: float = 0,
        *,
        device: str = "auto",
    ) -> None: ...
    def set_center_freq(self, center_freq: float) -> None: ...

class burst_detector(_Block):
    def __init__(
        self,
        bins: _Count,
        train: _Count,
        pfa: float = 1e-6,
        looks: _Count = 0,
        min_rows: _Count = 2,
        max_gap: _Count = 1,
        relearn_rows: _Count = 10000,
        *,
        device: str = "auto",
    ) -> None: ...

class scanner(_Connectable):
    def __init__(
        self,
        samp_rate: float,
        center_freq: float = 0.0,
        *,
        fft_size: _Count = 0,
        average: _Count = 1,
        window: _Window = "hann",
        train: _Count = 0,
        pfa: float = 1e-6,
        looks: _Count = 0,
        min_rows: _Count = 2,
        max_gap: _Count = 1,
        relearn_rows: _Count = 0,
        device: str = "auto",
    ) -> None: ...
    def fft_size(self) -> int: ...
    def device(self) -> str: ...
    def error(self) -> str: ...
    def set_center_freq(self, center_freq: float) -> None: ...
    def set_max_latency(self, seconds: float) -> None: ...

class _Trend(_Block):
    def __init__(self, vlen: _Count, duration: _Count, *, device: str = "auto") -> None: ...

class trend_check_ff(_Trend): ...
class trend_check_ii(_Trend): ...

class _item_counter(_Connectable):
    def __init__(self, item_size: int) -> None: ...
    @property
    def last_run(self) -> int: ...

class target_extractor(_Connectable):
    def __init__(
        self,
        min_snr_db: float = 0,
        exclude: Iterable[Sequence[float]] = [],
        drop_sidelobes: bool = True,
        spacing: float = 0.5,
    ) -> None: ...
    def min_snr_db(self) -> float: ...
    def set_min_snr_db(self, min_snr_db: float) -> None: ...

class tracker(_Connectable):
    def __init__(
        self,
        confirm: Sequence[_Count] = (3, 5),
        drop_after: _Count = 5,
        max_acceleration: float = 20,
    ) -> None: ...

class detection_log(_Connectable):
    def __init__(
        self,
        path: str | os.PathLike[str],
        mode: Literal["new", "append", "overwrite"] = "new",
        *,
        samp_rate: float = 0,
    ) -> None: ...
    def error(self) -> str: ...
    def dropped(self) -> int: ...

# Array blocks

class interleaved_short_to_complex(_Block):
    def __init__(
        self,
        vector_input: bool = False,
        swap: bool = False,
        scale_factor: float = 1,
        *,
        device: str = "auto",
    ) -> None: ...
    def set_swap(self, swap: bool) -> None: ...
    def set_scale_factor(self, new_value: float) -> None: ...

class _PerVector(_Block):
    def __init__(self, vlen: _Count = 1, *, device: str = "auto") -> None: ...

class _MultiplyConst(_Block, Generic[_T]):
    def __init__(self, k: _T, vlen: _Count = 1, *, device: str = "auto") -> None: ...
    def k(self) -> _T: ...
    def set_k(self, k: _T) -> None: ...

class _Integrate(_Block):
    def __init__(self, decim: _Count, vlen: _Count = 1, *, device: str = "auto") -> None: ...

class _SinglePole(_Block):
    def __init__(self, alpha: float, vlen: _Count = 1, *, device: str = "auto") -> None: ...
    def set_taps(self, alpha: float) -> None: ...

class _Transpose(_Block):
    def __init__(self, rows: _Count, cols: _Count, *, device: str = "auto") -> None: ...

class _NoiseSource(_Block):
    def __init__(
        self, type: _Noise, ampl: float, seed: int = 0, *, device: str = "auto"
    ) -> None: ...
    def set_type(self, type: _Noise) -> None: ...
    def type(self) -> analog.noise_type_t: ...
    def set_amplitude(self, ampl: float) -> None: ...
    def amplitude(self) -> float: ...

class _Regrouping(_Block):
    def __init__(
        self, itemsize: _Count, nitems_per_block: _Count, *, device: str = "auto"
    ) -> None: ...

class nlog10_ff(_Block):
    def __init__(
        self, n: float = 1, vlen: _Count = 1, k: float = 0, *, device: str = "auto"
    ) -> None: ...

class quadrature_demod_cf(_Block):
    def __init__(self, gain: float, *, device: str = "auto") -> None: ...
    def gain(self) -> float: ...
    def set_gain(self, gain: float) -> None: ...

class stream_to_vector(_Regrouping): ...
class vector_to_stream(_Regrouping): ...
class complex_to_arg(_PerVector): ...
class complex_to_mag(_PerVector): ...
class complex_to_mag_squared(_PerVector): ...
class complex_to_real(_PerVector): ...
class float_to_complex(_PerVector): ...
class multiply_cc(_PerVector): ...
class multiply_ff(_PerVector): ...
class multiply_conjugate_cc(_PerVector): ...
class add_cc(_PerVector): ...
class add_ff(_PerVector): ...
class multiply_const_cc(_MultiplyConst[complex]): ...
class multiply_const_ff(_MultiplyConst[float]): ...
class integrate_cc(_Integrate): ...
class integrate_ff(_Integrate): ...
class single_pole_iir_filter_cc(_SinglePole): ...
class single_pole_iir_filter_ff(_SinglePole): ...
class transpose_cc(_Transpose): ...
class transpose_ff(_Transpose): ...
class noise_source_c(_NoiseSource): ...
class noise_source_f(_NoiseSource): ...

class multiply_matrix_cc(_Block):
    def __init__(
        self,
        A: ArrayLike,
        tag_propagation_policy: gr.tag_propagation_policy_t = ...,
        *,
        device: str = "auto",
    ) -> None: ...
    MSG_PORT_NAME_SET_A: str
    def get_A(self) -> list[list[complex]]: ...
    def set_A(self, new_A: ArrayLike) -> bool: ...

class fft_vcc(_Block):
    def __init__(
        self,
        fft_size: _Count,
        forward: bool,
        window: ArrayLike,
        shift: bool = False,
        nthreads: int = 1,
        *,
        device: str = "auto",
    ) -> None: ...
    def set_window(self, window: ArrayLike) -> bool: ...
    def set_nthreads(self, n: int) -> None: ...
    def nthreads(self) -> int: ...

class filter_2d(_Block):
    def __init__(
        self, rows: _Count, cols: _Count, kernel: ArrayLike, *, device: str = "auto"
    ) -> None: ...
    def kernel(self) -> list[list[float]]: ...
    def set_kernel(self, kernel: ArrayLike) -> None: ...

# Radar

def chirp(
    samples: _Count, bandwidth: float, samp_rate: float, period: _Count = 0
) -> NDArray[np.complex64]: ...

class pulse_framer(_Block):
    def __init__(
        self,
        samples: _Count,
        pulses: _Count,
        samp_rate: float,
        period: _Count = 0,
        start: _Count = 0,
        *,
        channels: _Count = 1,
        device: str = "auto",
    ) -> None: ...
    def set_start(self, start: _Count) -> None: ...
    def set_start_time(self, seconds: _Count, fraction: float = 0) -> None: ...
    def lost_frames(self) -> int: ...

class transmit_guard(_Connectable):
    def __init__(self, item_size: _Count, samp_rate: float, hold: float = 0.25) -> None: ...

class _RangeDoppler(_Block):
    def set_range_offset(self, range_offset: float) -> None: ...
    def range_offset(self) -> float: ...
    def set_center_freq(self, center_freq: float) -> None: ...
    def center_freq(self) -> float: ...

class range_doppler_pulse(_RangeDoppler):
    def __init__(
        self,
        samples: _Count,
        pulses: _Count,
        reference: ArrayLike,
        samp_rate: float,
        center_freq: float,
        period: float = 0,
        range_window: _Window = "hamming",
        doppler_window: _Window = "hann",
        mti: _Mti = "none",
        range_offset: float = 0,
        *,
        flat_noise: bool = True,
        channels: _Count = 1,
        device: str = "auto",
    ) -> None: ...

class range_doppler_fmcw(_RangeDoppler):
    def __init__(
        self,
        samples: _Count,
        pulses: _Count,
        slope: float,
        samp_rate: float,
        center_freq: float,
        period: float = 0,
        range_window: _Window = "hann",
        doppler_window: _Window = "hann",
        mti: _Mti = "none",
        range_offset: float = 0,
        *,
        channels: _Count = 1,
        device: str = "auto",
    ) -> None: ...

class clutter_canceller(_Block):
    def __init__(
        self,
        frame: _Count,
        delay_min: _Count,
        delay_max: _Count,
        remove_dc: bool = False,
        *,
        device: str = "auto",
    ) -> None: ...
    def suppression_db(self) -> float: ...
    def correlation(self) -> NDArray[np.complex64]: ...

class cross_ambiguity(_Block):
    def __init__(
        self,
        batch: _Count,
        batches: _Count,
        delay_min: _Count,
        delay_max: _Count,
        samp_rate: float,
        center_freq: float,
        doppler_window: _Window = "hann",
        *,
        device: str = "auto",
    ) -> None: ...
    def set_center_freq(self, center_freq: float) -> None: ...
    def center_freq(self) -> float: ...
    def lost_frames(self) -> int: ...

class radar_scene(_Block):
    def __init__(
        self,
        waveform: Literal["pulse", "fmcw"],
        samples: _Count,
        bandwidth: float,
        samp_rate: float,
        center_freq: float,
        targets: Iterable[Sequence[float]] = [],
        period: _Count = 0,
        noise: float = 1,
        clutter: float = 0,
        overflows: Iterable[Sequence[_Count]] = [],
        length: _Count = 0,
        repeat: _Count = 0,
        start_time: float = 0,
        seed: int = 0,
        *,
        device: str = "auto",
    ) -> None: ...
    def set_targets(self, targets: Iterable[Sequence[float]]) -> None: ...
    def overflow(self, samples: _Count) -> None: ...
