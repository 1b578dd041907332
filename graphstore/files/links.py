"""Links out of a table: which columns are the ends and the weight, and what the file says of direction."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...analytics.errors import LidgraphError
from .arrow import Column, is_text, matches, pc
from .headers import with_link_header
from .keys import concatenate, count_known, read_ids
from .names import WEIGHT_WORDS, find_ends, find_name, find_word, id_space, word
from .options import ReadOptions
from .table import Table, listed
from .values import finite_numbers

_KONECT = re.compile(r"%\s*(sym|asym|bip)\s+(\S+)")
_KONECT_WEIGHTED = re.compile(r"positive|(multi)?((pos)?weighted|signed)")
_SNAP = re.compile(r"#\s*(un)?directed\b", re.I)


class Found(NamedTuple):
    """What a source holds, before its nodes are numbered."""

    origin: str
    sources: Column
    targets: Column
    weights: np.ndarray | None
    #: None if the source does not say.
    directed: bool | None
    #: The source's own list of nodes, with their ids in the first column.
    nodes: Table | None = None


def table_links(table: Table, options: ReadOptions, key_type: str | None, notes: list[str]) -> Found:
    """The links of an edge list."""
    konect = next(filter(None, map(_KONECT.match, table.comments)), None)
    headless = (konect or options.format == "cites") and not any(map(find_ends, table.head()[:1]))
    if options.header is None and headless:
        options = replace(options, header=False)
    table = with_link_header(table, options, notes)
    names = table.names or []
    if not len(table):
        return Found(table.origin, concatenate([]), concatenate([]), None, _stated_direction(table, options))
    if not any(names) and not konect and options.format == "edgelist" and options.source is None:
        _refuse_adjacency_list(table)
    weight = weight_column(table, options)
    if weight is None and konect and _KONECT_WEIGHTED.fullmatch(konect[2]) and not options.unweighted:
        weight = 2 if len(names) > 2 and table.columns[2].null_count < len(table) else None
    source, target = _end_columns(table, options, weight, notes)
    if not any(names) and table.typed_in and sum(map(bool, table.head()[0])) == 1:
        raise table.error(0, "this is a title, or a link with one end. Remove it, or fill in the other id.")
    if konect and konect[1] == "bip":
        table = _with_sides(table, source, target, notes)
    sources, targets = read_ids(table, source, key_type), read_ids(table, target, key_type)
    if id_space(names[source]) != id_space(names[target]) and count_known(sources, targets):
        raise LidgraphError(
            f"{table.origin}: {names[source]} and {names[target]} use the same ids for different nodes. "
            "Give each node an id of its own."
        )
    weights = None if weight is None else read_weights(table, weight)
    found = Found(table.origin, sources, targets, weights, _stated_direction(table, options))
    kind = _direction_column(table)
    note_unused(table, {source, target, weight, kind}, notes)
    return found if kind is None else _with_row_directions(found, matches(table.columns[kind], "directed"))


def weight_column(table: Table, options: ReadOptions) -> int | None:
    """The column that --weight names, or whose own name says that it is the weight."""
    if options.weight is not None:
        return _chosen(table, options.weight, "--weight")
    return None if options.unweighted else find_word(table.names or [], WEIGHT_WORDS)


def read_weights(table: Table, column: int) -> np.ndarray:
    """A column of weights, each finite and above zero."""
    cure = "Correct it, or ignore the weights with --unweighted."
    weights = finite_numbers(table, column, cure)
    table.refuse(weights <= 0, column, f"but a weight must be above zero. {cure}")
    return weights


def note_unused(table: Table, used: set[int | None], notes: list[str]) -> None:
    """Tell of the columns that hold something and are not loaded."""
    unused = [i for i, cells in enumerate(table.columns) if i not in used and cells.null_count < len(cells)]
    if unused:
        labels = listed(map(table.label, unused))
        notes.append(f"{table.origin}: ignored the links' column {labels}. --weight makes a column the weight.")


def _refuse_adjacency_list(table: Table) -> None:
    """Rows of many lengths are not links with an optional column or two."""
    if len({sum(map(bool, cells)) for cells in table.head()}) > 2:
        raise LidgraphError(
            f"{table.origin} has rows of many lengths. If it is an adjacency list, pass --format adjlist; "
            "if it has one link a row, pass --source 1 --target 2."
        )


def _chosen(table: Table, wanted: str, option: str) -> int:
    column = find_name(table.names or [], wanted)
    if column is None and wanted.isdecimal() and 0 < int(wanted) <= len(table.columns):
        column = int(wanted) - 1
    if column is None:
        labels = listed(map(table.label, range(len(table.columns))))
        raise LidgraphError(f"{table.origin} has no column {wanted!r}. Give {option} one of {labels}.")
    return column


def _end_columns(table: Table, options: ReadOptions, weight: int | None, notes: list[str]) -> tuple[int, int]:
    names = table.names or []
    source = None if options.source is None else _chosen(table, options.source, "--source")
    target = None if options.target is None else _chosen(table, options.target, "--target")
    taken = [column for column in (source, target, weight) if column is not None]
    named = find_ends(names)
    order = list(named or _likely_ends(table, options))
    if named and source is not None:
        order.reverse()
    free = [column for column in order if column not in taken]
    ends = [free.pop(0) if column is None and free else column for column in (source, target)]
    if len(set(taken)) < len(taken) or (named and None in ends):
        raise LidgraphError("--source, --target and --weight must be three different columns. Change one.")
    if ends[0] is None or ends[1] is None:
        raise table.error(0, "a link needs two columns. Separate them with commas, tabs or spaces, or use --format.")
    if not named and free and any(names) and None in (source, target):
        notes.append(
            f"{table.origin}: links run from column {table.label(ends[0])} to {table.label(ends[1])}. "
            "--source and --target choose others."
        )
    return ends[0], ends[1]


def _likely_ends(table: Table, options: ReadOptions) -> list[int]:
    """The columns that could be ends where no name says so, the likeliest first."""
    names = table.names or []
    columns = [i for i, cells in enumerate(table.columns) if names[i] or cells.null_count < len(cells)]
    if len(columns) > 2 and any(names):
        first, second, third = (word(names[column]) for column in columns[:3])
        if first in ("", "index", "edgeid", "unnamed0") or (first == "id" and second[:-1] == third[:-1]):
            columns = columns[1:]
    # A .cites file lists the cited paper first.
    return columns[1::-1] + columns[2:] if options.format == "cites" else columns


def _stated_direction(table: Table, options: ReadOptions) -> bool | None:
    for comment in table.comments:
        if konect := _KONECT.match(comment):
            return konect[1] == "asym"
        if snap := _SNAP.match(comment):
            return not snap[1]
    neo4j = any(":START_ID" in name.upper() for name in table.names or [])
    return True if neo4j or options.format == "cites" else None


def _direction_column(table: Table) -> int | None:
    """Gephi's Type column, if every row of it says Directed or Undirected."""
    column = find_word(table.names or [], ("type",))
    if column is None or not is_text(table.columns[column]):
        return None
    stated = matches(table.columns[column], "(un)?directed|mutual")
    if not stated.any():
        return None
    table.refuse(~stated, column, "where other rows say Directed or Undirected. Make it one of the two.")
    return column


def _with_row_directions(found: Found, directed: np.ndarray) -> Found:
    """Among directed links, an undirected one runs both ways."""
    if directed.all() or not directed.any():
        return found._replace(directed=bool(directed.all()))
    sources, targets = (concatenate([ends], is_text(found.sources) or is_text(found.targets)) for ends in found[1:3])
    back = ~directed & pc.not_equal(sources, targets).to_numpy()
    return found._replace(
        sources=concatenate([sources, targets.filter(back)]),
        targets=concatenate([targets, sources.filter(back)]),
        weights=None if found.weights is None else np.concatenate([found.weights, found.weights[back]]),
        directed=True,
    )


def _with_sides(table: Table, source: int, target: int, notes: list[str]) -> Table:
    """KONECT numbers each side of a bipartite graph from 1, so a letter must tell them apart."""
    columns = list(table.columns)
    for column, side in ((source, "L"), (target, "R")):
        columns[column] = pc.binary_join_element_wise(side, columns[column], "")
    notes.append(f"{table.origin} is bipartite, so its ids are L1, L2, ... and R1, R2, ...")
    return replace(table, columns=columns)
