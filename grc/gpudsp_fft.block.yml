id: gpudsp_fft
label: GPU FFT
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '1024'
-   id: forward
    label: Direction
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: [Forward, Reverse]
-   id: window
    label: Window
    dtype: real_vector
    default: window.blackmanharris(1024)
-   id: shift
    label: Shift
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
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
    dtype: complex
    vlen: ${ fft_size }

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ fft_size }
-   domain: message
    id: error
    optional: true

asserts:
- ${ fft_size >= 1 }
- ${ len(window) in (0, fft_size) }

templates:
    imports: |-
        from gnuradio import gpudsp
        from gnuradio.fft import window
    make: |-
        gpudsp.fft_vcc(${fft_size}, ${forward}, ${window}, ${shift}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) / (${fft_size}))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_window(${window})

documentation: |-
    The Fourier transform of each vector, not scaled.

    Window: FFT Size weights, or [] for none.

    Shift: zero frequency is in the middle of the spectrum.

    Sample Rate: optional. The rate of the input, counting elements, not vectors. It
    lets a slow stream have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
