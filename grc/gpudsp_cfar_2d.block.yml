id: gpudsp_cfar_2d
label: GPU CFAR 2D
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
-   id: train
    label: Training Cells
    dtype: raw
    default: (8, 16)
-   id: guard
    label: Guard Cells
    dtype: raw
    default: (3, 4)
-   id: window
    label: Window
    dtype: enum
    default: box
    options: [box, cross]
    option_labels: [Box, Cross]
-   id: row_edge
    label: Top and Bottom Edge
    dtype: enum
    default: shrink
    options: [shrink, wrap, clamp]
    option_labels: [Shrink, Wrap, Clamp]
    hide: part
-   id: col_edge
    label: Left and Right Edge
    dtype: enum
    default: shrink
    options: [shrink, wrap, clamp]
    option_labels: [Shrink, Wrap, Clamp]
    hide: part
-   id: method
    label: Method
    dtype: enum
    default: ca
    options: [ca, go, so, os, median]
    option_labels: [Cell averaging, Greatest of, Smallest of, Ordered statistic, Median]
-   id: pfa
    label: False-Alarm Rate
    dtype: real
    default: 1e-6
    hide: ${ 'part' if factor > 0 else 'none' }
-   id: factor
    label: Fixed Factor
    dtype: real
    default: '0'
    hide: ${ 'none' if factor > 0 else 'part' }
-   id: rank
    label: Rank
    dtype: int
    default: '0'
    hide: ${ 'part' if method == 'os' else 'all' }
-   id: looks
    label: Looks
    dtype: int
    default: '0'
    hide: part
-   id: max_detections
    label: Max Detections
    dtype: int
    default: '4096'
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
    dtype: float
    vlen: ${ cols }

outputs:
-   label: out
    domain: stream
    dtype: float
    vlen: ${ cols }
    optional: true
-   label: threshold
    domain: stream
    dtype: float
    vlen: ${ cols }
    optional: true
-   domain: message
    id: detections
    optional: true
-   domain: message
    id: error
    optional: true

asserts:
- ${ rows >= 1 }
- ${ cols >= 1 }
- ${ 0 < pfa < 1 }
- ${ factor >= 0 }
- ${ looks >= 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.cfar_2d(${rows}, ${cols}, ${train}, ${guard}, '${window}', '${method}', pfa=${pfa}, factor=${factor}, rank=${rank if str(method) == 'os' else 0}, looks=${looks}, edge=('${row_edge}', '${col_edge}'), device=${device})
        self.${id}.set_max_detections(${max_detections})
        self.${id}.set_expected_rate((${samp_rate}) / (${cols}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_threshold(${pfa}, ${factor})
    - set_max_detections(${max_detections})

documentation: |-
    Detects peaks in frames of linear power, at a constant false-alarm rate. An item is one
    row. The output is the value at a detection and 0 elsewhere. To use only the threshold,
    give the first output a Null Sink.

    Training Cells and Guard Cells: on each side; one number, or (rows, columns).

    False-Alarm Rate: the fraction of noise cells to be detected.

    Fixed Factor: if positive, the threshold is this times the noise, whatever the rate.

    Rank: which training cell is the noise, from the smallest as 1. 0 is three quarters.

    Looks: how many independent powers were summed in each cell. 0 takes the
    average of a GPU Power Spectrum upstream, and is otherwise 1.

    Sample Rate: optional. The rate of the input, counting cells, not rows. It lets a
    slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
