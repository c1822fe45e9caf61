id: gpudsp_pulse_framer
label: GPU Pulse Framer
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: samples
    label: Samples per Row
    dtype: int
    default: '1024'
-   id: pulses
    label: Pulses per Frame
    dtype: int
    default: '128'
-   id: period
    label: Period (samples)
    dtype: int
    default: '0'
-   id: start
    label: Start (sample)
    dtype: int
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
    dtype: complex
-   domain: message
    id: start_time
    optional: true

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ samples }
-   domain: message
    id: error
    optional: true

asserts:
- ${ samples >= 1 }
- ${ pulses >= 1 }
- ${ samp_rate > 0 }
- ${ period == 0 or period >= samples }
- ${ start >= 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.pulse_framer(${samples}, ${pulses}, ${samp_rate}, ${period}, ${start}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_start(${start})

documentation: |-
    Cuts a stream into frames of rows, one row for each pulse. When an rx_time tag shows lost
    samples, the damaged frames are dropped, so that ranges never shift.

    Period: from one pulse to the next; 0 is Samples per Row.

    Start: the sample at which the first row begins. It counts from the first sample, or from
    the time that the start_time port gets, as from GPU USRP.

    Sample Rate: of the input.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
