# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands that are written in Python. These modules are not a public interface."""
