id: gpudsp_usrp
label: GPU USRP
category: '[GPU DSP]'
flags: [python, throttle]

parameters:
-   id: mode
    label: Mode
    dtype: enum
    default: receive
    options: [simulator, receive, transmit]
    option_labels: [Simulator, Receive, Receive and transmit]
-   id: address
    label: Device Address
    dtype: string
    default: type=b200
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: samp_rate
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: 2.44e9
-   id: gain
    label: Gain (dB)
    dtype: real
    default: '40'
-   id: antenna
    label: Antenna
    dtype: string
    default: RX2
    options: [RX2, TX/RX]
    hide: part
-   id: channel
    label: Channel
    dtype: int
    default: '0'
    hide: part
-   id: waveform
    label: Waveform
    dtype: complex_vector
    default: '[]'
    hide: ${ 'part' if mode == 'transmit' else 'all' }
-   id: tx_gain
    label: Transmit Gain (dB)
    dtype: real
    default: '0'
    hide: ${ 'none' if mode == 'transmit' else 'all' }
-   id: type
    label: Output Type
    dtype: enum
    default: fc32
    options: [fc32, sc16]
    option_labels: [Complex float32, Complex int16]
    hide: part
-   id: wire_format
    label: Wire Format
    dtype: enum
    default: sc16
    options: [sc16, sc12, sc8]
    option_labels: [Complex int16, Complex int12, Complex int8]
    hide: part
-   id: has_input
    label: Simulator Input
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: part
-   id: device
    label: Device
    dtype: string
    default: auto
    options: [auto, cpu, cuda]
    option_labels: [Automatic, CPU, CUDA]
    hide: part

inputs:
-   domain: stream
    label: simulator
    dtype: ${ type }
    hide: ${ not has_input }
-   domain: message
    id: command
    optional: true

outputs:
-   domain: stream
    dtype: ${ type }
-   domain: message
    id: start_time
    optional: true
-   domain: message
    id: freq
    optional: true

asserts:
- ${ samp_rate > 0 }
- ${ has_input or mode != 'simulator' }
- ${ len(waveform) > 0 or mode != 'transmit' }

templates:
    imports: from gnuradio import gpudsp
    make: |-
        gpudsp.usrp(${address}, ${samp_rate}, ${center_freq}, ${gain}, ${antenna},
            channels=[${channel}], output="${type}", wire_format="${wire_format}",
        % if mode == 'transmit':
            waveform=${waveform}, tx_gain=${tx_gain},
        % endif
            use_input=${mode == 'simulator' if has_input() else None}, device=${device})
    callbacks:
    - set_center_freq(${center_freq})
    - set_gain(${gain})
    - set_tx_gain(${tx_gain})

documentation: |-
    A USRP, set up for a fast stream, with the transmitter of a radar. It needs gr-uhd.

    Mode: Simulator opens no radio, and passes the Simulator Input at the sample rate. The
    other modes stop the simulator. Receive and transmit sends the Waveform in a loop from
    TX/RX; you may need a licence. What is received while the transmitter is late is dropped.

    Waveform: one period, with a peak of at most 1.

    command: as for UHD: USRP Source. A retune is tagged, and moves the transmitter too.

    start_time: for Pulse Framer, which then counts pulses from the radio's start.

    freq: the frequency after each retune, for a QT GUI sink.

file_format: 1
