"""A graph as read from a file, ready to be stored."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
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
        digest = hashlib.sha256(json.dumps([self.directed, self.feature_names, self.keys.tolist()]).encode())
        for name in sorted(self.columns):
            values = self.columns[name].to_numpy(object, na_value=None).tolist()
            digest.update(json.dumps([name, values]).encode())
        arrays = list(self.links)
        if self.features is not None:
            arrays += [self.features.indptr, self.features.indices, self.features.data]
        for array in arrays:
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
        return digest.hexdigest()
