id: gpudsp_multiply_matrix
label: GPU Multiply by Matrix
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: A
    label: Matrix A
    dtype: raw
    default: ((1, 0), (0, 1))
-   id: tag_propagation_policy
    label: Tag Propagation
    dtype: enum
    default: gr.TPP_ALL_TO_ALL
    options: [gr.TPP_ALL_TO_ALL, gr.TPP_ONE_TO_ONE, gr.TPP_DONT, gr.TPP_CUSTOM]
    option_labels: [All to all, One to one, 'None', Where A is not zero]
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
    dtype: complex
    multiplicity: ${ len(A[0]) }
-   domain: message
    id: set_A
    optional: true

outputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ len(A) }
-   domain: message
    id: error
    optional: true

asserts:
- ${ len(A) > 0 and len(A[0]) > 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.multiply_matrix_cc(${A}, ${tag_propagation_policy}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_A(${A})

documentation: |-
    y = A x for a sample of each input, as a beamformer needs. A has a row for each output and
    a column for each input. It may change while running, but not its shape.

    Sample Rate: optional. The rate of the input. It lets a slow stream have smaller
    buffers.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
