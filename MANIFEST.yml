title: gr-gpudsp
version: 0.2.0
brief: FIR filters, CFAR detectors and radar blocks that run on the GPU
tags:
  - cuda
  - filter
  - radar
author:
  - The gr-gpudsp contributors
copyright_owner:
  - The gr-gpudsp contributors
license: GPL-3.0-or-later
gr_supported_version: v3.10
description: |-
  Drop-in FIR filters, resamplers and a channel bank, CFAR detectors, a scanner,
  receivers, and active and passive radars, for wideband radios. Samples stay on the GPU between neighbouring blocks. Without a GPU,
  the same blocks run on the CPU.
