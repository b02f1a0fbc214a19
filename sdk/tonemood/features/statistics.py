"""Sums a series up as a vector. A series without rows, such as the voiced frames of a whisper, gives zeros."""

import numpy as np

from tonemood.arrays import Floats
from tonemood.features.table import Table, joined

_PERCENTILES = np.array([5, 25, 50, 75, 95])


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
    first, second = np.triu_indices(len(table.columns), 1)
    names = [f"{table.columns[one]}_{table.columns[other]}_cov" for one, other in zip(first, second, strict=True)]
    return joined(variances, Table(names, np.cov(values.T, bias=True)[first, second]))


def means(table: Table) -> Table:
    return _named(table, mean=_filled(table).mean(axis=0))


def percentiles(table: Table) -> Table:
    # np.percentile gives the same, several times slower.
    ordered = np.sort(np.ascontiguousarray(_filled(table).T)).T
    position = _PERCENTILES / 100 * (len(ordered) - 1)
    below, above = ordered[np.floor(position).astype(int)], ordered[np.ceil(position).astype(int)]
    values = below + (above - below) * (position % 1)[:, None]
    return _named(table, **{f"p{share}": row for share, row in zip(_PERCENTILES, values, strict=True)})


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
