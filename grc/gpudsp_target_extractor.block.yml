id: gpudsp_target_extractor
label: Target Extractor
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: min_snr_db
    label: Min SNR (dB)
    dtype: real
    default: '0'
-   id: exclude
    label: Exclude
    dtype: raw
    default: '[]'
-   id: drop_sidelobes
    label: Drop Sidelobes
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: part
-   id: spacing
    label: Spacing (wavelengths)
    dtype: real
    default: '0.5'
    hide: part

inputs:
-   domain: message
    id: detections

outputs:
-   domain: message
    id: targets
    optional: true

asserts:
- ${ spacing > 0 }

templates:
    imports: from gnuradio import gpudsp
    make: gpudsp.target_extractor(${min_snr_db}, ${exclude}, ${drop_sidelobes}, ${spacing})
    callbacks:
    - set_min_snr_db(${min_snr_db})

documentation: |-
    Turns GPU CFAR 2D's detections into targets: the peaks, in the units of the frame's axes.

    Exclude: a list of rectangles (row_lo, row_hi, col_lo, col_hi), also in those units.

    Drop Sidelobes: leaves out peaks that lie on a ridge through a much stronger one.

    Spacing: between the antennas of a uniform line. With several channels, targets have angle_deg.

file_format: 1
