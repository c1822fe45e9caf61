id: gpudsp_trend_check
label: GPU Trend Check
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [ii, ff]
    option_labels: [Int, Float]
    option_attributes:
        input: [int, float]
    hide: part
-   id: vlen
    label: Vector Length
    dtype: int
    default: '2000'
-   id: duration
    label: Duration
    dtype: int
    default: '3'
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
    vlen: ${ vlen }

outputs:
-   domain: stream
    dtype: int
    vlen: ${ vlen }
-   domain: message
    id: error
    optional: true

asserts:
- ${ vlen >= 1 }
- ${ duration >= 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.trend_check_${type}(${vlen}, ${duration}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${vlen}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif

documentation: |-
    For each cell of a vector: 1 if the last Duration non-zero values never fall on the way
    to it, -2 if they do, -1 for a zero, and 0 where it is too early to tell.

    Sample Rate: optional. The rate of the input, counting cells, not rows. It lets a
    slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
