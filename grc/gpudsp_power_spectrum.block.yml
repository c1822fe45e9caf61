id: gpudsp_power_spectrum
label: GPU Power Spectrum
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '1024'
-   id: average
    label: Average
    dtype: int
    default: '1'
-   id: overlap
    label: Overlap
    dtype: real
    default: '0'
    hide: part
-   id: window
    label: Window
    dtype: enum
    default: hann
    options: [hann, hamming, blackman, blackman_harris, nuttall, flattop, kaiser, bartlett, none]
    option_labels: [Hann, Hamming, Blackman, Blackman-Harris, Nuttall, Flat top, Kaiser, Bartlett, Rectangular]
-   id: center_freq
    label: Center Frequency
    dtype: real
    default: '0'
-   id: samp_rate
    label: Sample Rate
    dtype: real
    default: '0'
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

outputs:
-   domain: stream
    dtype: float
    vlen: ${ fft_size }
-   domain: message
    id: error
    optional: true

asserts:
- ${ fft_size >= 4 }
- ${ average >= 1 }
- ${ 0 <= overlap < 1 }
- ${ samp_rate >= 0 }

templates:
    imports: |-
        from gnuradio import gpudsp
    make: |-
        gpudsp.power_spectrum(${fft_size}, ${average}, '${window}', (${samp_rate}) or 1, ${center_freq}, ${overlap}, device=${device})
        self.${id}.set_expected_rate(${samp_rate})
        % if str(max_latency) not in ('-1', '(-1)'):
        if ${max_latency} >= 0:
            self.${id}.set_max_latency(${max_latency})
        % endif
    callbacks:
    - set_center_freq(${center_freq})

documentation: |-
    Rows of linear power, lowest frequency first, each the mean of Average spectra. A unit
    tone on a bin reads 1. A radio's tags override Sample Rate and Center Frequency.

    Overlap: the fraction of a spectrum's samples that the next one shares. Before a
    detector, Average * (1 - Overlap) should be a whole number.

    Sample Rate: of the input, for the axes. 0 takes it from the stream's rx_rate tag.
    If that tag differs by over 1 %, as behind a stock decimator, Sample Rate and Center
    Frequency are kept.

    Device: auto, cpu, cuda or cuda:N.

    Max Latency: the longest wait for a batch. A negative value leaves it to the
    preference [gpudsp] max_latency, by default 0.01.

file_format: 1
