"""Feature values together with their column names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tonemood.arrays import Floats


@dataclass(frozen=True)
class Table:
    """`values` is (rows, columns) for a series and (columns,) for a vector.

    `starts_s` is (rows,): where each row begins in the sound. It is None for a vector, and for rows of 10 ms.
    """

    columns: Sequence[str]
    values: Floats
    starts_s: Floats | None = None

    def rows(self, chosen: np.ndarray | slice) -> "Table":
        return Table(self.columns, self.values[chosen])

    def without(self, column: str) -> "Table":
        index = self.columns.index(column)
        return Table([*self.columns[:index], *self.columns[index + 1 :]], np.delete(self.values, index, axis=-1))

    def suffixed(self, suffix: str) -> "Table":
        return Table([f"{column}_{suffix}" for column in self.columns], self.values, self.starts_s)


def series(**groups: Floats) -> Table:
    """Name columns of (rows,). A group of (rows, n) becomes the columns name_0 to name_{n-1}."""
    columns: list[str] = []
    for name, values in groups.items():
        columns += [name] if values.ndim == 1 else [f"{name}_{index}" for index in range(values.shape[1])]
    return Table(columns, np.column_stack(list(groups.values())).astype(np.float32, copy=False))


def scalars(**values: float) -> Table:
    return Table(list(values), np.array(list(values.values()), np.float32))


def flattened(table: Table) -> Table:
    """Turn a series into a vector, row after row. Each name gains its row's number."""
    return Table([f"{name}_{row}" for row in range(len(table.values)) for name in table.columns], table.values.ravel())


def joined(*tables: Table) -> Table:
    """Set vectors, or series of the same rows, side by side."""
    values = np.concatenate([table.values for table in tables], axis=-1, dtype=np.float32)
    return Table([column for table in tables for column in table.columns], values, tables[0].starts_s)
