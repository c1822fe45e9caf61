# SPDX-License-Identifier: GPL-3.0-or-later
"""The commands gpudsp_radar and gpudsp_scan. These modules are not a public interface."""
