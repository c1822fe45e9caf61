id: gpudsp_tracker
label: Tracker
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: confirm
    label: Confirm (M, N)
    dtype: raw
    default: (3, 5)
-   id: drop_after
    label: Drop After (frames)
    dtype: int
    default: '5'
-   id: max_acceleration
    label: Max Acceleration (m/s²)
    dtype: real
    default: '20'

inputs:
-   domain: message
    id: targets

outputs:
-   domain: message
    id: tracks
    optional: true

asserts:
- ${ 1 <= confirm[0] <= confirm[1] <= 64 }
- ${ drop_after >= 0 }
- ${ max_acceleration > 0 }

templates:
    imports: from gnuradio import gpudsp
    make: gpudsp.tracker(${confirm}, ${drop_after}, ${max_acceleration})

documentation: |-
    Follows Target Extractor's targets in range and velocity, and sends the confirmed tracks
    of each frame, for Detection Log or QT GUI Map Sink.

    Confirm: a track is listed once it has M detections in N frames.

    Drop After: a track coasts through this many frames without a detection.

    Max Acceleration: a lower one gives fewer false tracks.

file_format: 1
