id: gpudsp_transmit_guard
label: Transmit Guard
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: type
    label: Type
    dtype: enum
    default: complex
    options: [complex, sc16]
    option_labels: [Complex float32, Complex int16]
    option_attributes:
        size: [8, 4]
    hide: part
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: hold
    label: Hold (s)
    dtype: real
    default: '0.25'
    hide: part

inputs:
-   domain: stream
    dtype: ${ type }
-   domain: message
    id: async_msgs
    optional: true

outputs:
-   domain: stream
    dtype: ${ type }

asserts:
- ${ samp_rate > 0 }
- ${ hold >= 0 }

templates:
    imports: from gnuradio import gpudsp
    make: gpudsp.transmit_guard(${type.size}, ${samp_rate}, ${hold})

documentation: |-
    Drops the samples that a radar received while its transmitter was late or retuning, so that
    Pulse Framer drops and counts those frames. Put it after UHD: USRP Source, and connect the
    USRP Sink's async_msgs. GPU USRP has one built in.

    Hold: how long samples wait for the sink's messages, which come up to 0.1 s late.

file_format: 1
