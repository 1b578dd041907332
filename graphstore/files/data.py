"""A graph as read from a file, ready to be stored."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy import sparse

from ...analytics.graph import Links


@dataclass(frozen=True, eq=False)
class GraphData:
    """Nodes in key order, and everything else by position in that order."""

    #: int64, or an object array of str; distinct and rising.
    keys: np.ndarray
    #: Distinct and sorted, self-loops included.
    links: Links
    directed: bool
    #: One row a key. Each column is Int64, Float64, boolean or string, with NA where there is no value.
    columns: pd.DataFrame
    features: sparse.csr_array | None
    feature_names: list[str]
    #: The number of rows that repeated an earlier link.
    merged: int
    #: What the user should be told about how the input was read.
    notes: list[str]

    def digest(self) -> str:
        """A hash of the content, whatever the order of the input's rows."""
        names = sorted(self.columns)
        types = [str(self.columns[name].dtype) for name in names]
        outline = [self.directed, self.keys.dtype.kind, names, types, self.feature_names]
        arrays = [hash_array(self.keys, categorize=False), *self.links]
        arrays += [self.columns[name].isna().to_numpy() for name in names]
        arrays += [hash_array(self.columns[name].dropna().to_numpy()) for name in names]
        if self.features is not None:
            arrays += [self.features.indptr, self.features.indices, self.features.data]
        digest = hashlib.sha256(json.dumps(outline).encode())
        for array in arrays:
            digest.update(
                b"-" if array is None else hashlib.sha256(np.ascontiguousarray(array).data).digest()
            )
        return digest.hexdigest()
