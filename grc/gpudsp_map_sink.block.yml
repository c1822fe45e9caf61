id: gpudsp_map_sink
label: QT GUI Map Sink
category: '[GPU DSP]'
flags: [python]

parameters:
-   id: rows
    label: Rows
    dtype: int
    default: '128'
-   id: cols
    label: Columns
    dtype: int
    default: '1024'
-   id: title
    label: Title
    dtype: string
    default: ''
-   id: db_range
    label: Colour Scale (dB)
    dtype: raw
    default: None
    hide: part
-   id: update_time
    label: Update Period (s)
    dtype: real
    default: '0.1'
    hide: part
-   id: scanner_ports
    label: Scanner Ports
    dtype: bool
    default: 'False'
    options: ['False', 'True']
    option_labels: [Hide, Show]
    hide: part
-   id: gui_hint
    label: GUI Hint
    dtype: gui_hint
    hide: part

inputs:
-   domain: stream
    dtype: float
    vlen: ${ cols }
-   domain: message
    id: targets
    optional: true
-   domain: message
    id: active
    optional: true
    hide: ${ not scanner_ports }
-   domain: message
    id: floor
    optional: true
    hide: ${ not scanner_ports }
-   domain: message
    id: tracks
    optional: true
    hide: ${ scanner_ports }

asserts:
- ${ rows >= 1 }
- ${ cols >= 1 }
- ${ update_time >= 0.001 }

templates:
    imports: from gnuradio import gpudsp
    make: |-
        <% win = 'self._%s_win' % id %>\
        gpudsp.map_sink(${rows}, ${cols}, ${title}, db_range=${db_range}, update_time=${update_time})
        ${win} = self.${id}.qwidget()
        ${gui_hint() % win}
    callbacks:
    - set_title(${title})
    - set_db_range(${db_range})

documentation: |-
    Shows rows of linear power in dB, with the axes of their frame tags. Cells are pooled by
    maximum, so a one-cell target stays visible. Frames that come faster than the display
    are dropped. The wheel zooms, dragging pans, and a double click shows all again.

    Rows: those of a frame. After Power Spectrum the display is a waterfall, and this is
    how many rows it looks back, which may be millions.

    Colour Scale: (lowest, highest), or None to follow the data.

    targets: Target Extractor's targets, which are circled, or Scanner's bursts, which are
    outlined.

    tracks: Tracker's tracks, which are drawn as trails with their ids.

    Scanner Ports: a waterfall's inputs for Scanner's active, the carriers that are on, and
    for its floor, which is drawn in the spectrum as a Hann window would read it.

file_format: 1
