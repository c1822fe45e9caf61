id: gpudsp_fir_filter
label: GPU FIR Filter
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ccc, ccf, fcc, fff, fsf, scc]
    option_labels:
    - Complex->Complex (Complex Taps)
    - Complex->Complex (Real Taps)
    - Float->Complex (Complex Taps)
    - Float->Float (Real Taps)
    - Float->Short (Real Taps)
    - Short->Complex (Complex Taps)
    option_attributes:
        input: [complex, complex, float, float, float, short]
        output: [complex, complex, complex, float, short, complex]
        taps: [complex_vector, real_vector, complex_vector, real_vector, real_vector, complex_vector]
    hide: part
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: ${ type.taps }
-   id: samp_delay
    label: Sample Delay
    dtype: int
    default: '0'
    hide: part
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
- ${ decim >= 1 }
- ${ len(taps) > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.filter import firdes
    make: |-
        gpudsp.fir_filter_${type}(${decim}, ${taps}, device=${device})
        self.${id}.declare_sample_delay(${samp_delay})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${taps})

documentation: |-
    Replaces the Decimating FIR Filter and the FFT Filter. It picks the algorithm by the
    sizes. The taps may change while running, to any length.

    Sample Delay: how many input samples to move tags by.

    Sample Rate: optional. The rate of the input. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
