id: gpudsp_detection_log
label: Detection Log
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: path
    label: File
    dtype: file_save
    default: detections.csv
-   id: mode
    label: If It Exists
    dtype: enum
    default: new
    options: [new, append, overwrite]
    option_labels: [Refuse, Append, Overwrite]

inputs:
-   domain: message
    id: in

outputs:
-   domain: message
    id: error
    optional: true

templates:
    imports: from gnuradio import gpudsp
    make: gpudsp.detection_log(${path}, '${mode}')

documentation: |-
    Writes one detector's messages to a .csv, .jsonl or .sigmf-meta file, a record for each
    detection, target, track or burst. A slow disk holds up a file's stream, but never a radio's.

file_format: 1
