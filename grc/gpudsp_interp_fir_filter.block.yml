id: gpudsp_interp_fir_filter
label: GPU Interpolating FIR Filter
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
- ${ interp >= 1 }
- ${ len(taps) > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.filter import firdes
    make: |-
        gpudsp.interp_fir_filter_${type}(${interp}, ${taps}, device=${device})
        self.${id}.declare_sample_delay(${samp_delay})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${taps})

documentation: |-
    Raises the rate and filters. The taps are at the output's rate.

    Sample Delay: how many input samples to move tags by.

    Sample Rate: optional. The rate of the input. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
