"""Keeps twins to the channel values that real images of their group have.

Photographs have them all, and pass unchanged. Scans, masks and drawings have few, and a tree would tell a twin by a
faint 3 where every real image has 0.
"""

import numpy as np

from fairtwin import Dataset, Images, Ints, Pixels

SAMPLE = 2000
VALUES = np.arange(256)


def learn_palettes(data: Dataset, size: int) -> Pixels:
    """For each group that has rows, channel and value: the nearest value that the group has in that channel."""
    assert isinstance(data.features, Images)
    palettes = np.tile(VALUES.astype(np.uint8), (len(data.groups.present), 3, 1))
    for place, group in enumerate(data.groups.present):
        rows = np.flatnonzero(data.groups.codes == group)
        seen = np.zeros((3, 256), bool)
        for pixels in data.features.take(rows[:: -(-len(rows) // SAMPLE)]).batches(size):
            seen[np.arange(3), pixels] = True
            if seen.all():
                break
        for channel, values in enumerate(map(np.flatnonzero, seen)):
            palettes[place, channel] = values[np.abs(VALUES[:, None] - values).argmin(axis=1)]
    return palettes


def snap(pixels: Pixels, palettes: Pixels) -> Pixels:
    """Each image on its own palette."""
    snapped: Pixels = palettes[np.arange(len(pixels))[:, None, None, None], np.arange(3), pixels]
    return snapped


def bound(values: Ints, palettes: Pixels) -> Pixels:
    """Each image within its palette's range, which is all that holds at another size."""
    return values.clip(palettes[:, None, None, :, 0], palettes[:, None, None, :, -1]).astype(np.uint8)
