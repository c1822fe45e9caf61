id: gpudsp_single_pole_iir_filter
label: GPU Single Pole IIR Filter
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    option_attributes:
        fcn: [cc, ff]
    hide: part
-   id: alpha
    label: Alpha
    dtype: real
    default: '0.1'
-   id: vlen
    label: Vector Length
    dtype: int
    default: '1'
    hide: ${ 'part' if vlen == 1 else 'none' }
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
    dtype: ${ type }
    vlen: ${ vlen }

outputs:
-   domain: stream
    dtype: ${ type }
    vlen: ${ vlen }
-   domain: message
    id: error
    optional: true

asserts:
- ${ vlen >= 1 }
- ${ 0 <= alpha <= 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.single_pole_iir_filter_${type.fcn}(${alpha}, ${vlen}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${vlen}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${alpha})

documentation: |-
    y[n] = Alpha x[n] + (1 - Alpha) y[n - 1], for each element of an item.

    Sample Rate: optional. The rate of the input, counting elements, not vectors. It
    lets a slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
