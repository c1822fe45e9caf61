# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts detected signals out of a band, for burst_extractor and gpudsp_scan --extract."""
