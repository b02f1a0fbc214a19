"""Sums a series up as a vector. A series without rows, such as the voiced frames of a whisper, gives zeros."""

from itertools import combinations, pairwise

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.analysis import padded_transform
from tonemood.features.sound import FRAMES_PER_S
from tonemood.features.table import Table, joined

_MODULATION_EDGES_HZ = (0, 2, 4, 8, 16, 32, 50)


def difference(table: Table, kept: np.ndarray | None = None) -> Table:
    """Return the change from each row to the next. `kept` is a (rows,) mask that both must be in."""
    change = Table(table.columns, np.diff(table.values, axis=0))
    return change if kept is None else change.rows(kept[1:] & kept[:-1])


def delta(values: Floats) -> Floats:
    """Return the slope per row of a line fitted to five rows. The first and last rows are repeated outwards."""
    padded = np.concatenate([values[:1], values[:1], values, values[-1:], values[-1:]])
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def moments(table: Table) -> Table:
    values = _filled(table)
    return _named(table, mean=values.mean(axis=0), std=values.std(axis=0))


def movement(table: Table, kept: np.ndarray | None = None) -> Table:
    """Return the moments of the absolute differences."""
    change = difference(table, kept)
    return moments(Table(table.columns, np.abs(change.values)).suffixed("change"))


def covariances(table: Table, *, full: bool) -> Table:
    """Return each column's variance and, if `full`, the covariance of each pair."""
    values = _filled(table)
    variances = _named(table, var=values.var(axis=0))
    if not full:
        return variances
    names = [f"{one}_{other}_cov" for one, other in combinations(table.columns, 2)]
    return joined(variances, Table(names, np.cov(values.T, bias=True)[np.triu_indices(len(table.columns), 1)]))


def means(table: Table) -> Table:
    return _named(table, mean=_filled(table).mean(axis=0))


def percentiles(table: Table, shares: tuple[int, ...] = (5, 25, 50, 75, 95)) -> Table:
    # np.percentile gives the same, several times slower.
    ordered = np.sort(np.ascontiguousarray(_filled(table).T)).T
    position = np.array(shares) / 100 * (len(ordered) - 1)
    below, above = ordered[np.floor(position).astype(int)], ordered[np.ceil(position).astype(int)]
    values = below + (above - below) * (position % 1)[:, None]
    return _named(table, **{f"p{share}": row for share, row in zip(shares, values, strict=True)})


def slopes(table: Table) -> Table:
    """Return how fast each column moves: the mean size of its `delta`, and its steep falls and rises."""
    slope = Table(table.columns, delta(table.values)).suffixed("slope")
    return joined(_named(slope, size=np.abs(slope.values).mean(axis=0)), percentiles(slope, (5, 95)))


def modulation(table: Table) -> Table:
    """Return the logarithm of each column's variance within bands of rhythm: phrases, syllables, up to roughness."""
    size = 1024 * -(-len(table.values) // 1024)
    spectrum = padded_transform((table.values - table.values.mean(axis=0)).T, size)
    starts = np.ceil(np.array(_MODULATION_EDGES_HZ[:-1]) * size / FRAMES_PER_S).astype(int)
    variances = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, starts, axis=1) * 2 / len(table.values)
    names = [f"rhythm_{low}_{high}" for low, high in pairwise(_MODULATION_EDGES_HZ)]
    return _named(table, **dict(zip(names, np.log(variances.T + 1e-8), strict=True)))


def thirds(table: Table) -> Table:
    """Return the course of each column: how far its mean in each third of the rows lies from its overall mean."""
    values = _filled(table)
    start, middle, end = (values - values.mean(axis=0)).repeat(3, axis=0).reshape(3, len(values), -1).mean(axis=1)
    return _named(table, start=start, middle=middle, end=end)


def summary(table: Table, kept: np.ndarray | None = None) -> Table:
    """Return nine statistics of each column, over all rows or those in the mask `kept`."""
    chosen = table if kept is None else table.rows(kept)
    return joined(moments(chosen), percentiles(chosen), movement(table, kept))


def runs(mask: np.ndarray) -> np.ndarray:
    """Return the length of each stretch of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[1::2] - edges[::2]


def _filled(table: Table) -> Floats:
    return table.values if len(table.values) else np.zeros((1, len(table.columns)), np.float32)


def _named(table: Table, **statistics: Floats) -> Table:
    return joined(*(Table(table.columns, values).suffixed(name) for name, values in statistics.items()))
