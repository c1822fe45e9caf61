id: gpudsp_burst_extractor
label: GPU Burst Extractor
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: '0'
-   id: pad
    label: Pad (s)
    dtype: real
    default: '0.01'
-   id: mode
    label: Output
    dtype: enum
    default: auto
    options: [auto, fixed, full]
    option_labels: [Fit each signal, Fixed rate, Whole band]
-   id: rate
    label: Output Rate
    dtype: real
    default: 250e3
    hide: ${ 'none' if mode == 'fixed' else 'all' }
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, CUDA]
    hide: part

inputs:
-   domain: stream
    dtype: complex
-   domain: message
    id: bursts
-   domain: message
    id: active
    optional: true

outputs:
-   domain: message
    id: pdus
    optional: true

asserts:
- ${ samp_rate > 0 }
- ${ pad >= 0 }
- ${ mode != 'fixed' or 0 < rate <= samp_rate }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.burst_extractor(${samp_rate}, ${center_freq}, ${pad}, ${rate if mode == 'fixed' else repr(str(mode))}, device=${device})
    callbacks:
    - set_center_freq(${center_freq})

documentation: |-
    Sends each of GPU Burst Detector's bursts as a PDU, shifted to zero and decimated.
    Give it the stream, Sample Rate and Center Frequency that GPU Power Spectrum has.
    The metadata holds rx_rate, rx_freq and rx_time.

    Pad: kept before and after each burst.

    Output: Fit each signal takes the lowest whole fraction of the sample rate that is at
    least 2.5 times the signal's width and 125 kS/s. Fixed rate takes the lowest that is at
    least Output Rate. Whole band neither shifts nor filters.

    active: takes the same messages for signals that are still on, which may then be of
    any length.

    Device: auto, cpu, cuda or cuda:N.

file_format: 1
