id: gpudsp_passive_scene
label: Passive Radar Scene
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: 220e6
-   id: targets
    label: Targets
    dtype: raw
    default: '[(5e3, 8e3, -150, 40, -30)]'
-   id: baseline
    label: Baseline (m)
    dtype: real
    default: 20e3
-   id: repeat
    label: Repeat (s)
    dtype: real
    default: '0'
    hide: part
-   id: length
    label: Length
    dtype: int
    default: '0'
    hide: part

outputs:
-   label: ref
    dtype: complex
-   label: surv
    dtype: complex

asserts:
- ${ samp_rate > 0 and center_freq > 0 and baseline > 0 }

templates:
    imports: from gnuradio import gpudsp
    make: gpudsp.passive_scene(${samp_rate}, ${center_freq}, ${targets}, ${baseline}, ${repeat}, ${length})

documentation: |-
    Simulates a passive radar's two channels on the CPU: a noise-like broadcast, and its direct
    path, clutter and echoes. The receiver is at the origin, and the transmitter at x = -Baseline.

    Targets: a list of (x, y, vx, vy, dB over the noise), in metres and m/s.

    Repeat: when the targets start again. Length: samples until the end. 0 means never.

file_format: 1
