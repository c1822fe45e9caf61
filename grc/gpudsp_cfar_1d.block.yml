id: gpudsp_cfar_1d
label: GPU CFAR 1D
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: train
    label: Training Cells
    dtype: int
    default: '16'
-   id: guard
    label: Guard Cells
    dtype: int
    default: '2'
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
    default: '1'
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

outputs:
-   label: out
    domain: stream
    dtype: float
    optional: true
-   label: threshold
    domain: stream
    dtype: float
    optional: true
-   domain: message
    id: detections
    optional: true
-   domain: message
    id: error
    optional: true

asserts:
- ${ train >= 1 }
- ${ guard >= 0 }
- ${ 0 < pfa < 1 }
- ${ factor >= 0 }
- ${ looks >= 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.cfar_1d(${train}, ${guard}, '${method}', pfa=${pfa}, factor=${factor}, rank=${rank if str(method) == 'os' else 0}, looks=${looks}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_threshold(${pfa}, ${factor})

documentation: |-
    Detects peaks in a stream of linear power, at a constant false-alarm rate. The output is
    the value at a detection and 0 elsewhere. It lags by Training Cells + Guard Cells, which
    count on each side. To use only the threshold, give the first output a Null Sink.

    False-Alarm Rate: the fraction of noise cells to be detected.

    Fixed Factor: if positive, the threshold is this times the noise, whatever the rate.

    Rank: which training cell is the noise, from the smallest as 1. 0 is three quarters.

    Looks: how many independent powers were summed in each cell.

    Sample Rate: optional. The rate of the input. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
