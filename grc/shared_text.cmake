# SPDX-License-Identifier: GPL-3.0-or-later
#
# Text that several entries share. An entry that ends in .in names it as @NAME@. The entry
# indents the first line, and the later lines are indented here.

# Parameters and ports

set(vlen [[
-   id: vlen
    label: Vector Length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }]])

set(optional_samp_rate [[
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: '0'
    hide: part]])

set(device [[
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, CUDA]
    hide: part]])

set(max_latency [[
-   id: max_latency
    label: Max Latency (s)
    dtype: real
    default: '-1'
    hide: part]])

set(device_latency "${device}\n${max_latency}")
set(rate_device_latency "${optional_samp_rate}\n${device_latency}")

set(error_port [[
-   domain: message
    id: error
    optional: true]])

# For the make template

set(set_max_latency [[
% if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif]])

# For the documentation

set(optional_samp_rate_help [[
Sample Rate: optional. The rate of the input, counting each element of a vector. It
    lets a slow stream have smaller buffers.]])

set(device_help [[
Device: auto, cpu, cuda or cuda:N.]])

set(max_latency_help [[
Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.]])

set(device_latency_help "${device_help}\n\n    ${max_latency_help}")
set(rate_device_latency_help "${optional_samp_rate_help}\n\n    ${device_latency_help}")

# For the filters that design their taps with firdes

set(real_types [[
-   id: type
    label: FIR Type
    dtype: enum
    options:
    - fir_filter_ccf
    - interp_fir_filter_ccf
    - fir_filter_fff
    - interp_fir_filter_fff
    option_labels:
    - Complex->Complex (Decimating)
    - Complex->Complex (Interpolating)
    - Float->Float (Decimating)
    - Float->Float (Interpolating)
    option_attributes:
        input: [complex, complex, float, float]
        output: [complex, complex, float, float]
    hide: part]])

set(band_types [[
-   id: type
    label: FIR Type
    dtype: enum
    options:
    - fir_filter_ccf
    - interp_fir_filter_ccf
    - fir_filter_fff
    - interp_fir_filter_fff
    - fir_filter_ccc
    - interp_fir_filter_ccc
    - fir_filter_fcc
    option_labels:
    - Complex->Complex (Decimating)
    - Complex->Complex (Interpolating)
    - Float->Float (Decimating)
    - Float->Float (Interpolating)
    - Complex->Complex (Decimating, Complex Taps)
    - Complex->Complex (Interpolating, Complex Taps)
    - Float->Complex (Decimating, Complex Taps)
    option_attributes:
        input: [complex, complex, float, float, complex, complex, float]
        output: [complex, complex, float, float, complex, complex, complex]
        prefix: ['', '', '', '', complex_, complex_, complex_]
    hide: part]])

set(ratio_and_gain [[
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
    hide: ${ 'all' if 'interp' in str(type) else 'none' }
-   id: interp
    label: Interpolation
    dtype: int
    default: '1'
    hide: ${ 'none' if 'interp' in str(type) else 'all' }
-   id: gain
    label: Gain
    dtype: real
    default: '1'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate]])

set(width_and_window [[
-   id: width
    label: Transition Width
    dtype: real
-   id: win
    label: Window
    dtype: raw
    default: window.WIN_HAMMING
    options: [window.WIN_HAMMING, window.WIN_HANN, window.WIN_BLACKMAN, window.WIN_RECTANGULAR, window.WIN_KAISER]
    option_labels: [Hamming, Hann, Blackman, Rectangular, Kaiser]
-   id: beta
    label: Beta
    dtype: real
    default: '6.76']])

set(ratio [[
${ interp if 'interp' in str(type) else decim }]])

set(design_help [[
Sample Rate: the rate that the taps are designed for, which is the input's times
    Interpolation. The design's values may change while running.]])

# For the receivers

set(mode_and_squelch [[
-   id: mode
    label: Mode
    dtype: raw
    default: "'nfm'"
    options: ["'nfm'", "'wfm'", "'am'"]
    option_labels: [Narrowband FM, Broadcast FM, AM]
-   id: squelch_db
    label: Squelch (dB)
    dtype: raw
    default: '6']])

set(mode_and_squelch_help [[
Mode: 'nfm', 'wfm' or 'am', or a list with one for each channel.

    Squelch: the carrier-to-noise ratio that opens a channel. None leaves it open.]])

set(channels [[
-   id: channels
    label: Channels
    dtype: int
    default: '1']])

set(audio_rate [[
-   id: audio_rate
    label: Audio Rate
    dtype: real
    default: 16e3]])

set(directory_and_names [[
-   id: directory
    label: Folder
    dtype: string
    default: recordings
-   id: names
    label: Names
    dtype: raw
    default: '[]'
    hide: part]])

set(recorder_ports [[
-   domain: message
    id: active
    optional: true
-   domain: message
    id: recorded
    optional: true]])

set(radar_channels [[
-   id: channels
    label: Channels
    dtype: int
    default: '1'
    hide: ${ 'part' if channels == 1 else 'none' }]])
