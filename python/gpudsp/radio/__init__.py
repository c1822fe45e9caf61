# SPDX-License-Identifier: GPL-3.0-or-later
"""A USRP as a hierarchical block. gr-uhd is imported only when a radio is opened."""
