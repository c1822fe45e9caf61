# SPDX-License-Identifier: GPL-3.0-or-later
"""The base classes of the blocks that users write in Python."""
