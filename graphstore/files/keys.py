"""Node ids: their type, their limits and their order."""

import numpy as np
import pyarrow as pa

from ...analytics.errors import LidgraphError
from .arrow import Column, as_text, is_text, mask, matches, pc
from .table import Table, shown
from .values import INTEGER, plain_integers

#: Neo4j cannot index a key of much more than 8,000 bytes.
MAX_ID_BYTES = 4_000
#: Nodes are numbered with 32-bit integers.
MAX_NODES = 2**31 - 1


def require_size(origin: object, nodes: int) -> None:
    """Refuse a graph with more nodes than can be numbered."""
    if nodes > MAX_NODES:
        raise LidgraphError(
            f"{origin} has {nodes:,} nodes, and the limit is {MAX_NODES:,}. Load a part of it."
        )


def read_ids(table: Table, column: int, key_type: str | None) -> Column:
    """A column of ids: int64 if each is a plain integer, and otherwise text."""
    cells = table.columns[column]
    table.refuse(mask(cells.is_null()), column, "where a node's id is needed. Fill it in or remove the row.")
    if (integers := plain_integers(cells)) is not None:
        return integers
    if pa.types.is_floating(cells.type):
        inexact = np.abs(cells.to_numpy()) > 2 ** (np.finfo(cells.to_numpy().dtype).nmant + 1)
        table.refuse(
            inexact, column, "a float too large to be an exact id. Give the ids as integers or text."
        )
    cells = as_text(cells)
    if key_type == "integer":
        fits = [
            plain and -(2**63) <= int(cell[:21]) < 2**63
            for plain, cell in zip(matches(cells, INTEGER), cells.to_pylist(), strict=True)
        ]
        problem = (
            "but this graph's ids are 64-bit integers. Correct it, or load all files anew with --replace."
        )
        table.refuse(~np.array(fits), column, problem)
    too_long = mask(pc.greater(pc.binary_length(cells), MAX_ID_BYTES))
    table.refuse(too_long, column, f"but an id may have {MAX_ID_BYTES:,} bytes at most. Shorten it.")
    return cells


def concatenate(parts: list[Column], text: bool = False) -> Column:
    """Columns of ids as one, which is text if any of them is."""
    kind = pa.string() if text or any(map(is_text, parts)) else pa.int64()
    return pa.chunked_array([chunk for part in parts for chunk in part.cast(kind).chunks], kind)


def number_ids(parts: list[Column], text: bool = False) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct ids in rising order, and for each of the ``parts`` its ids' positions among them."""
    encoded = concatenate(parts, text).dictionary_encode().combine_chunks()
    distinct = encoded.dictionary
    require_size("The graph", len(distinct))
    order = pc.sort_indices(distinct).to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    positions = np.split(
        ranks[encoded.indices.to_numpy()], np.cumsum([len(part) for part in parts[:-1]], dtype=int)
    )
    return np.array(distinct.take(order).to_numpy(zero_copy_only=False)), positions


def count_known(cells: Column, known: Column) -> int:
    """How many of the cells are among the ``known`` ids."""
    integers = None if is_text(known) else plain_integers(cells)
    cells, known = (as_text(cells), as_text(known)) if integers is None else (integers, known)
    return int(mask(pc.is_in(cells, pc.unique(known))).sum())


def remarks(keys: np.ndarray) -> list[str]:
    """Notes on text ids that look like a slip: a few among integers, or two spellings of one."""
    if keys.dtype != object:
        return []
    ids = pa.chunked_array([keys], pa.string())
    notes = []
    odd = keys[~matches(ids, INTEGER)]
    if 0 < 2 * len(odd) <= len(keys):
        notes.append(f"Ids are kept as text, because some, such as {shown(odd[0])}, are not plain integers.")
    plain = pc.replace_substring_regex(pc.utf8_normalize(ids, "NFKC"), r"^(-?[0-9]+)\.0+$", r"\1")
    repeats = plain.to_pandas().duplicated().to_numpy()
    if repeats.any():
        first, second = keys[mask(pc.equal(plain, plain[int(repeats.argmax())]))][:2]
        notes.append(f"The ids {first!a} and {second!a} are two nodes. Spell them alike if they are one.")
    return notes
