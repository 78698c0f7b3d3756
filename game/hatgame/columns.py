"""Find the equal columns of an array of small non-negative integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_keys(rows: NDArray[Any], largest: int) -> NDArray[np.bytes_]:
    """Turn each column into one string of bytes, which sorts and hashes as a whole."""
    # With no rows, all columns are equal; numpy has no strings of width 0.
    cells = rows if len(rows) else np.zeros((1, rows.shape[1]))
    columns = np.ascontiguousarray(cells.T, np.min_scalar_type(largest))
    return columns.view(f"S{columns.shape[1] * columns.itemsize}").ravel()


def distinct(keys: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return where each distinct key first occurs, in sorted order, and each key's rank."""
    _, firsts, ranks = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, ranks
