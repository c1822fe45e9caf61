id: gpudsp_filter_2d
label: GPU Filter 2D
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: rows
    label: Rows
    dtype: int
    default: '128'
-   id: cols
    label: Columns
    dtype: int
    default: '1024'
-   id: kernel
    label: Kernel
    dtype: raw
    default: '[[1 / 9] * 3] * 3'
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
    dtype: float
    vlen: ${ cols }

outputs:
-   domain: stream
    dtype: float
    vlen: ${ cols }
-   domain: message
    id: error
    optional: true

asserts:
- ${ rows >= 1 }
- ${ cols >= 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.filter_2d(${rows}, ${cols}, ${kernel}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${cols}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_kernel(${kernel})

documentation: |-
    Convolves each frame with Kernel, a list of rows, with zeros around the frame. An item is
    one row.

    Sample Rate: optional. The rate of the input, counting elements, not vectors. It
    lets a slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
