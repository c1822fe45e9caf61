id: gpudsp_burst_detector
label: GPU Burst Detector
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: bins
    label: Bins
    dtype: int
    default: '1024'
-   id: train
    label: Training Rows
    dtype: int
    default: '64'
-   id: pfa
    label: False-Alarm Rate
    dtype: real
    default: 1e-6
-   id: looks
    label: Looks
    dtype: int
    default: '0'
    hide: part
-   id: min_rows
    label: Min Rows
    dtype: int
    default: '2'
-   id: max_gap
    label: Max Gap
    dtype: int
    default: '1'
-   id: relearn_rows
    label: Relearn Rows
    dtype: int
    default: '10000'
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
    vlen: ${ bins }

outputs:
-   domain: message
    id: bursts
    optional: true
-   domain: message
    id: error
    optional: true

asserts:
- ${ bins >= 1 }
- ${ train >= 1 }
- ${ 0 < pfa < 1 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.burst_detector(${bins}, ${train}, ${pfa}, ${looks}, ${min_rows}, ${max_gap}, ${relearn_rows}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${bins}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif

documentation: |-
    Finds bursts in GPU Power Spectrum's rows, and sends a message for each.

    False-Alarm Rate: of one cell.

    Looks: spectra per row; 0 reads that from the stream's tag.

    Min Rows: shorter bursts are not reported.

    Max Gap: rows without a detection that a burst may bridge.

    Relearn Rows: a rise that lasts this long is the new floor.

    Sample Rate: optional. The rate of the input, counting cells, not rows. It lets a
    slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
