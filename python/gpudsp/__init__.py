# SPDX-License-Identifier: GPL-3.0-or-later
"""FIR filters and CFAR detectors that run on the GPU as ordinary GNU Radio blocks.

`gpudsp.kernel` offers the same operations on arrays, without a flowgraph.
"""

# The blocks derive from classes that this import registers.
from gnuradio import gr as _gr  # noqa: F401

from . import kernel as kernel
from .custom.blocks import decim_block as decim_block
from .custom.blocks import interp_block as interp_block
from .custom.blocks import sync_block as sync_block
from .display.map_sink import map_sink as map_sink
from .extract.burst_extractor import burst_extractor as burst_extractor
from .gpudsp_python import *  # noqa: F403
from .gpudsp_python import __version__ as __version__
from .radio.band_receiver import band_receiver as band_receiver
from .radio.passive_scene import passive_scene as passive_scene
from .radio.usrp import usrp as usrp
