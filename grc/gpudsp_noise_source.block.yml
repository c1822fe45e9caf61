id: gpudsp_noise_source
label: GPU Noise Source
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    options: [complex, float]
    option_labels: [Complex, Float]
    option_attributes:
        fcn: [c, f]
    hide: part
-   id: noise_type
    label: Noise Type
    dtype: enum
    default: gaussian
    options: [gaussian, uniform]
    option_labels: [Gaussian, Uniform]
-   id: amp
    label: Amplitude
    dtype: real
    default: '1'
-   id: seed
    label: Seed
    dtype: int
    default: '0'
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

outputs:
-   domain: stream
    dtype: ${ type }
-   domain: message
    id: error
    optional: true

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.noise_source_${type.fcn}('${noise_type}', ${amp}, ${seed}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
    callbacks:
    - set_amplitude(${amp})

documentation: |-
    White noise, scaled as the stock source's.

    Seed: one seed, 0 included, gives one stream, so give each source its own.

    Sample Rate: optional. The rate of the output. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

file_format: 1
