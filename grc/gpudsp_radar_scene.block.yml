id: gpudsp_radar_scene
label: GPU Radar Scene
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: waveform
    label: Waveform
    dtype: enum
    default: pulse
    options: [pulse, fmcw]
    option_labels: [Pulse, FMCW (dechirped)]
-   id: samples
    label: Chirp (samples)
    dtype: int
    default: '128'
-   id: bandwidth
    label: Bandwidth
    dtype: real
    default: 0.8 * samp_rate
-   id: period
    label: Period (samples)
    dtype: int
    default: '1024'
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: 5.8e9
-   id: targets
    label: Targets
    dtype: raw
    default: '[(1000, 30, 0.2)]'
-   id: noise
    label: Noise
    dtype: real
    default: '1'
-   id: clutter
    label: Clutter
    dtype: real
    default: '0'
    hide: part
-   id: overflows
    label: Overflows
    dtype: raw
    default: '[]'
    hide: part
-   id: length
    label: Length (samples)
    dtype: int
    default: '0'
    hide: part
-   id: repeat
    label: Repeat (periods)
    dtype: int
    default: '0'
    hide: part
-   id: start_time
    label: Start Time (s)
    dtype: real
    default: '0'
    hide: part
-   id: seed
    label: Seed
    dtype: int
    default: '0'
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

outputs:
-   domain: stream
    dtype: complex
-   domain: message
    id: error
    optional: true

asserts:
- ${ samples >= 1 }
- ${ samp_rate > 0 }
- ${ bandwidth > 0 }
- ${ period == 0 or period >= samples }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.radar_scene('${waveform}', ${samples}, ${bandwidth}, ${samp_rate}, ${center_freq}, ${targets}, period=${period}, noise=${noise}, clutter=${clutter}, overflows=${overflows}, length=${length}, repeat=${repeat}, start_time=${start_time}, seed=${seed}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
    callbacks:
    - set_targets(${targets})

documentation: |-
    Stands in for a radar's radio, with UHD's tags. Follow it with a Throttle for real time.

    Targets: a list of (range in m, velocity in m/s, amplitude). Receding is positive.

    Noise and Clutter: amplitudes, of the noise and of the nearest stationary echo.

    Overflows: a list of (first sample, count) to lose.

    Length: 0 for no end.

    Repeat: the periods after which the targets start again; 0 for never.

    Sample Rate: of the output.

    Device: auto, cpu, cuda or cuda:N.

file_format: 1
