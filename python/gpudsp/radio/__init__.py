# SPDX-License-Identifier: GPL-3.0-or-later
"""A USRP and a receiver as hierarchical blocks. gr-uhd is imported only when a radio is opened."""
