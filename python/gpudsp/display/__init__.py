# SPDX-License-Identifier: GPL-3.0-or-later
"""Maps of power on the screen and in pictures. Only the modules that draw import a toolkit."""
