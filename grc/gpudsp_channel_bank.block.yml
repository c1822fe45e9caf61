id: gpudsp_channel_bank
label: GPU Channel Bank
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: decim
    label: Decimation
    dtype: int
    default: '1'
-   id: taps
    label: Taps
    dtype: real_vector
-   id: center_freqs
    label: Center Frequencies
    dtype: real_vector
    default: '[0]'
-   id: vector_output
    label: Output
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: [A port each, One vector]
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
    id: freq
    optional: true

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ len(center_freqs) if vector_output else 1 }
    multiplicity: ${ 1 if vector_output else len(center_freqs) }
-   domain: message
    id: error
    optional: true

asserts:
- ${ decim >= 1 }
- ${ len(taps) > 0 }
- ${ 1 <= len(center_freqs) <= 1024 }
- ${ samp_rate > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.filter import firdes
    make: |-
        gpudsp.channel_bank_ccf(${decim}, ${taps}, ${center_freqs}, ${samp_rate}, ${vector_output}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_taps(${taps})
    - set_center_freqs(${center_freqs})

documentation: |-
    A Frequency Xlating FIR Filter for each of Center Frequencies, which are offsets in Hz
    from the input's centre. The freq port takes a dict with the keys index and freq.

    Sample Rate: of the input.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
