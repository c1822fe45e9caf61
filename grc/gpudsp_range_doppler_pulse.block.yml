id: gpudsp_range_doppler_pulse
label: GPU Range-Doppler (Pulse)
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
-   id: reference
    label: Reference
    dtype: complex_vector
    default: gpudsp.chirp(128, 0.8, 1)
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: 5.8e9
-   id: period
    label: Period (samples)
    dtype: real
    default: '0'
-   id: range_window
    label: Range Window
    dtype: enum
    default: hamming
    options: [hann, hamming, blackman, blackman_harris, kaiser, nuttall, flattop, bartlett, none]
    option_labels: [Hann, Hamming, Blackman, Blackman-Harris, Kaiser, Nuttall, Flat top, Bartlett, 'None']
    hide: part
-   id: doppler_window
    label: Doppler Window
    dtype: enum
    default: hann
    options: [hann, hamming, blackman, blackman_harris, kaiser, nuttall, flattop, bartlett, none]
    option_labels: [Hann, Hamming, Blackman, Blackman-Harris, Kaiser, Nuttall, Flat top, Bartlett, 'None']
    hide: part
-   id: mti
    label: MTI
    dtype: enum
    default: none
    options: [none, mean, two_pulse, three_pulse]
    option_labels: ['None', Subtract the mean, Two-pulse canceller, Three-pulse canceller]
-   id: range_offset
    label: Range Offset (m)
    dtype: real
    default: '0'
    hide: part
-   id: flat_noise
    label: Flat Noise
    dtype: bool
    default: 'True'
    options: ['False', 'True']
    option_labels: ['No', 'Yes']
    hide: part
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
    vlen: ${ samples }

outputs:
-   domain: stream
    dtype: float
    vlen: ${ samples }
-   domain: message
    id: error
    optional: true

asserts:
- ${ samples >= 1 }
- ${ pulses >= 1 }
- ${ samp_rate > 0 }
- ${ center_freq > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.range_doppler_pulse(${samples}, ${pulses}, ${reference}, ${samp_rate}, ${center_freq}, ${period}, '${range_window}', '${doppler_window}', '${mti}', ${range_offset}, flat_noise=${flat_noise}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / ((${period}) or (${samples})))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_range_offset(${range_offset})
    - set_center_freq(${center_freq})

documentation: |-
    Turns the Pulse Framer's frames into maps of power, with a row for each velocity and a
    column for each range.

    Reference: the pulse as sent. For a phase code, set Range Window to None.

    Period: from one pulse to the next; 0 is Samples per Row. It only scales velocity.

    MTI: removes stationary echoes.

    Range Offset: subtracted from every range, for the delay of the radio and its cables.

    Flat Noise: divides the last columns, where the pulse runs off the row, by their noise
    gain. Without it a pulse of under 80 samples gives many false alarms there.

    Sample Rate: of the input.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
