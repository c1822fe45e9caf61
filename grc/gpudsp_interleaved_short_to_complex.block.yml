id: gpudsp_interleaved_short_to_complex
label: GPU IShort To Complex
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: scale_factor
    label: Scale Factor
    dtype: real
    default: '1'
-   id: vector_input
    label: Vector Input
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
-   id: swap
    label: Swap
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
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
    dtype: short
    vlen: ${ 2 if vector_input else 1 }

outputs:
-   domain: stream
    dtype: complex
-   domain: message
    id: error
    optional: true

asserts:
- ${ scale_factor != 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.interleaved_short_to_complex(${vector_input}, ${swap}, ${scale_factor}, device=${device})
        self.${id}.set_expected_rate((${samp_rate}) * (1 if ${vector_input} else 2))
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_swap(${swap})
    - set_scale_factor(${scale_factor})

documentation: |-
    Turns pairs of 16-bit integers into complex samples, divided by Scale Factor. At the head
    of a chain, a radio's Complex int16 samples cross to the GPU at half the size. For those,
    choose Vector Input and a Scale Factor of 32768.

    Sample Rate: optional. The rate of the input, counting pairs. It lets a slow stream
    have smaller buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
