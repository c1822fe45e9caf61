id: gpudsp_rational_resampler
label: GPU Rational Resampler
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccc, ccf, fff]
    option_labels:
    - Complex->Complex (Complex Taps)
    - Complex->Complex (Real Taps)
    - Float->Float (Real Taps)
    option_attributes:
        input: [complex, complex, float]
        output: [complex, complex, float]
        taps: [complex_vector, real_vector, real_vector]
    hide: part
-   id: interp
    label: Interpolation
    dtype: int
    default: '1'
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ type.taps }
    default: '[]'
-   id: fbw
    label: Fractional BW
    dtype: real
    default: '0'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: '0'
    hide: part
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, CUDA]
    hide: part
-   id: max_latency
    label: Max Latency (s)
    dtype: real
    default: '-1'
    hide: part

inputs:
-   domain: stream
    dtype: ${ type.input }

outputs:
-   domain: stream
    dtype: ${ type.output }
-   domain: message
    id: error
    optional: true

asserts:
- ${ interp >= 1 }
- ${ decim >= 1 }
- ${ fbw < 0.5 }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.filter import firdes
    make: |-
        gpudsp.rational_resampler_${type}(${interp}, ${decim}, ${taps if str(taps) else []}, ${fbw}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${taps})

documentation: |-
    Changes the rate by Interpolation / Decimation.

    Taps: leave the list empty for the stock block's low-pass filter.

    Fractional BW: that filter's pass band as a fraction of the lower rate, below 0.5.
    0 stands for 0.4.

    Sample Rate: optional. The rate of the input. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
