id: gpudsp_integrate
label: GPU Integrate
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
-   id: decim
    label: Decimation
    dtype: int
    default: '2'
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
- ${ decim >= 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.integrate_${type.fcn}(${decim}, ${vlen}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${vlen}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif

documentation: |-
    Sums each Decimation items into one.

    Sample Rate: optional. The rate of the input, counting elements, not vectors. It
    lets a slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
