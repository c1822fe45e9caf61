# SPDX-License-Identifier: GPL-3.0-or-later
"""The CFAR definitions as masks over a window, in float64."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def group_masks(train, guard, window):
    high, wide = np.add(train, guard)
    down, right = np.ogrid[-high : high + 1, -wide : wide + 1]
    trains = (abs(down) > guard[0]) | (abs(right) > guard[1])
    if window == "box":
        first = (right < 0) | ((right == 0) & (down < 0))
        return [trains & first, trains & ~first]
    arms = [(down == 0) & (right * side > 0) for side in (1, -1)]
    arms += [(right == 0) & (down * side > 0) for side in (1, -1)]
    return [trains & arm for arm in arms]


def noise(frame, train, guard, window="box", method="ca", rank=0, edge=("shrink", "shrink")):
    # An axis of one cell has no window, if the other has one.
    kept = [frame.shape[a] > 1 or frame.shape[1 - a] == 1 or train[1 - a] == 0 for a in (0, 1)]
    train, guard = np.multiply(train, kept), np.multiply(guard, kept)
    cells = np.ma.masked_array(frame, dtype=float)
    for axis, size in enumerate(frame.shape):
        reach = train[axis] + guard[axis]
        places = np.arange(-reach, size + reach)
        cells = cells.take(places, axis, mode="wrap" if edge[axis] == "wrap" else "clip")
        if edge[axis] == "shrink":
            np.moveaxis(cells, axis, 0)[(places < 0) | (places >= size)] = np.nan
    masks = group_masks(train, guard, window)
    windows = sliding_window_view(cells.filled(), masks[0].shape)
    training = np.ma.masked_invalid(windows[..., np.any(masks, 0)])

    if method == "ca":
        return training.mean(-1).filled(np.nan)
    if method == "median":
        middle = np.ceil(training.shape[-1] / 2)
        return noise(frame, train, guard, window, "os", middle, edge) / np.log(2)
    if method == "os":
        full = training.shape[-1]
        ranks = np.ceil((rank or np.ceil(0.75 * full)) * training.count(-1) / full).astype(int)
        ordered = np.sort(training.filled(np.nan))
        return np.take_along_axis(ordered, ranks[..., None] - 1, -1)[..., 0]
    means = np.ma.stack([np.ma.masked_invalid(windows[..., m]).mean(-1) for m in masks if m.any()])
    return (means.max(0) if method == "go" else means.min(0)).filled(np.nan)


def assert_verdicts(got, values, threshold):
    """A cell within rounding of its threshold may go either way."""
    decided = ~np.isclose(values, threshold, rtol=1e-5, atol=0)
    np.testing.assert_array_equal(got[decided], np.where(values > threshold, values, 0)[decided])
