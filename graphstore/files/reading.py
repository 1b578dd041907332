"""Read a graph from a file or a Python object."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...analytics.errors import LidgraphError
from ...analytics.graph import Links, merge_links
from .data import GraphData
from .features import feature_matrix
from .keys import concatenate, number_ids, remarks
from .links import Found, table_links
from .matrices import matrix_links, read_matrix
from .nodes import Keyed, keyed, properties
from .options import NETWORK_FORMATS, ReadOptions
from .paths import format_of, read_text, uncompressed_name
from .sources import open_table, read_table, text_table
from .table import from_frame

_EXAMPLE = "example:"
_GENERIC_STEMS = re.compile(r"edges?|edge.?list|links?|graph|network|data|relationships|rels|out", re.I)
#: A line of ``networkx.write_edgelist``, which ends in a dict of attributes.
_NETWORKX_LINE = re.compile(r"[^\s,;]+ [^\s,;]+ \{('.*)?\}$", re.M)


def read_graph(
    source: Any, options: ReadOptions, *, key_type: str | None = None, default_directed: bool = False
) -> GraphData:
    """Read a path, ``example:NAME``, a DataFrame, a networkx graph or a SciPy sparse matrix.

    When adding to a graph, ``key_type`` ("integer" or "text") is the type of its ids, and
    ``default_directed`` its direction, which holds unless the source or the options say otherwise.
    """
    notes: list[str] = []
    found = _find_links(source, options, key_type, notes)
    directed = _direction(found, options, default_directed, notes)
    tables: dict[str, Keyed] = {}
    if found.nodes is not None:
        tables["own"] = keyed(found.nodes, concatenate([]), key_type, notes)
    for option, given in (("--nodes", options.nodes), ("--features", options.features)):
        if given is not None:
            known = concatenate([found.sources, found.targets, *(table.ids for table in tables.values())])
            tables[option] = keyed(open_table(given, option, notes), known, key_type, notes)

    parts = [found.sources, found.targets, *(table.ids for table in tables.values())]
    keys, (sources, targets, *positions) = number_ids(parts, text=key_type == "text")
    if not len(keys):
        raise LidgraphError(f"{found.origin} has no links. Add some, or give nodes alone with --nodes.")
    if key_type is None:
        notes += remarks(keys)
    links = _merged(Links(sources, targets, found.weights), directed, found.origin)

    columns, features, feature_names = pd.DataFrame(index=range(len(keys))), None, []
    for (role, table), rows in zip(tables.items(), positions, strict=True):
        if role == "--features":
            features, feature_names = feature_matrix(table, rows, len(keys))
            if lacking := len(keys) - len(np.unique(rows)):
                notes.append(f"{table.table.origin}: nodes without a row ({lacking:,}) have zero features.")
        else:
            added = properties(table, rows, len(keys), notes)
            if replaced := [name for name in added if name in columns]:
                notes.append(f"{table.table.origin} replaces the graph's own {', '.join(replaced)}.")
            columns = pd.concat([columns.drop(columns=replaced), added], axis=1)
    merged = len(sources) - len(links.sources)
    return GraphData(keys, links, directed, columns, features, feature_names, merged, notes)


def default_name(source: Any) -> str:
    """A graph name from a file's name, or from its folder's if the file is called something like edges."""
    if not isinstance(source, str | PathLike):
        return "Graph"
    path = Path(str(source).removeprefix(_EXAMPLE)).absolute()
    stem = uncompressed_name(path).name.removeprefix("out.")
    stem = stem.rpartition(".")[0] or stem
    if _GENERIC_STEMS.fullmatch(stem):
        stem = path.parent.resolve().name
    name = "".join(part[0].upper() + part[1:] for part in re.findall(r"[^\W_]+", stem))
    return name if name[:1].isalpha() else f"Graph{name}"


def _find_links(source: Any, options: ReadOptions, key_type: str | None, notes: list[str]) -> Found:
    if isinstance(source, pd.DataFrame):
        return table_links(from_frame(source, "The DataFrame"), options, key_type, notes)
    if sparse.issparse(source):
        _refuse_columns(options, "A matrix", "source", "target", "weight")
        return matrix_links(source, options)
    if isinstance(source, str | PathLike) and not str(source).startswith(_EXAMPLE):
        return _file_links(Path(source).expanduser(), options, key_type, notes)
    from . import networks

    origin = "The networkx graph"
    if isinstance(source, str):
        origin, source = source, networks.example(source.removeprefix(_EXAMPLE))
    if not isinstance(source, networks.nx.Graph):
        raise LidgraphError(
            f"A {type(source).__name__} cannot be loaded. "
            "Give a path, a DataFrame, a networkx graph or a SciPy sparse matrix."
        )
    _refuse_columns(options, origin, "source", "target")
    return networks.network_links(source, origin, options, key_type, notes)


def _file_links(path: Path, options: ReadOptions, key_type: str | None, notes: list[str]) -> Found:
    form = format_of(path, options.format)
    if form in ("parquet", "excel"):
        return table_links(read_table(path, form, ("edges", "links"), notes), options, key_type, notes)
    text = read_text(path)
    if form == "mtx" or text.startswith("%%MatrixMarket"):
        _refuse_columns(options, str(path), "source", "target", "weight")
        return read_matrix(text, path, options)
    if form in NETWORK_FORMATS or (form == "edgelist" and _NETWORKX_LINE.match(text)):
        from .networks import read_network

        _refuse_columns(options, str(path), "source", "target")
        return read_network(text, path, form, options, key_type, notes)
    table = text_table(text, path, form)
    del text
    return table_links(table, replace(options, format=form), key_type, notes)


def _refuse_columns(options: ReadOptions, origin: str, *names: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise LidgraphError(f"{origin} has no columns for --{name} to choose from. Leave it out.")


def _direction(found: Found, options: ReadOptions, default: bool, notes: list[str]) -> bool:
    """Direction can be dropped from links that have it, but not given to links that have none."""
    if found.directed is None:
        return default if options.directed is None else bool(options.directed)
    if options.directed and not found.directed:
        notes.append(f"{found.origin} says that its links are undirected, so --directed was ignored.")
    return found.directed and options.directed is not False


def _merged(links: Links, directed: bool, origin: str) -> Links:
    if not len(links.sources):
        return links._replace(weights=None)
    with np.errstate(over="ignore"):
        links = merge_links(links, directed)
    if links.weights is not None and not np.isfinite(links.weights).all():
        raise LidgraphError(f"{origin}: the weights of a repeated link add up to infinity. Scale them down.")
    return links
