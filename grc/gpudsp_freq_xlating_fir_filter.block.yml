id: gpudsp_freq_xlating_fir_filter
label: GPU Frequency Xlating FIR Filter
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccc, ccf, fcc, fcf, scc, scf]
    option_labels:
    - Complex->Complex (Complex Taps)
    - Complex->Complex (Real Taps)
    - Float->Complex (Complex Taps)
    - Float->Complex (Real Taps)
    - Short->Complex (Complex Taps)
    - Short->Complex (Real Taps)
    option_attributes:
        input: [complex, complex, float, float, short, short]
        output: [complex, complex, complex, complex, complex, complex]
        taps: [complex_vector, real_vector, complex_vector, real_vector, complex_vector, real_vector]
    hide: part
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ type.taps }
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: '0'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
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
-   domain: message
    id: freq
    optional: true

outputs:
-   domain: stream
    dtype: ${ type.output }
-   domain: message
    id: error
    optional: true

asserts:
- ${ decim >= 1 }
- ${ len(taps) > 0 }
- ${ samp_rate > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.filter import firdes
    make: |-
        gpudsp.freq_xlating_fir_filter_${type}(${decim}, ${taps}, ${center_freq}, ${samp_rate}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${taps})
    - set_center_freq(${center_freq})

documentation: |-
    Shifts Center Frequency, an offset in Hz from the input's centre, down to zero, then
    filters and decimates. The freq port takes a dict with the key freq, a pair or a number.

    Sample Rate: of the input.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
