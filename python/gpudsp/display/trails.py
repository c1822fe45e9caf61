# SPDX-License-Identifier: GPL-3.0-or-later
"""The paths of a tracker's tracks."""

from .maps import Fields, Point

MAX_POINTS = 256  # Per trail.


class Trails:
    """Each track's (range, velocity) since it began. Older points are thinned out."""

    def __init__(self, keeps_ended: bool = False) -> None:
        self._keeps_ended = keeps_ended
        self._trails: dict[int, list[Point]] = {}

    def note(self, tracks: Fields) -> None:
        ids, ranges, velocities = (tracks[key].tolist() for key in ("id", "range", "velocity"))
        if not self._keeps_ended:
            self._trails = {number: self._trails.get(number, []) for number in ids}
        for number, point in zip(ids, zip(ranges, velocities)):
            trail = self._trails.setdefault(number, [])
            if len(trail) == MAX_POINTS:
                del trail[1::2]
            trail.append(point)

    def by_id(self) -> dict[int, list[Point]]:
        """A copy, for a map's `trails`."""
        return {number: trail.copy() for number, trail in self._trails.items()}
