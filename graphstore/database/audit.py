"""Find all that the user has added to a loaded graph, or changed in it."""

from collections import Counter

import numpy as np
import pandas as pd

from ...analytics.errors import LidgraphError
from .catalog import Entry
from .cypher import quote
from .keys import Keys
from .ledger import LOADED, Ledger, marks_of, read_ledger
from .ownership import Edit, Finding, edit_findings, edited_values, listed, unstamped_values
from .reader import Reader
from .runs import stamps_of
from .scanning import ScannedLinks, ScannedNodes, scan_links, scan_nodes
from .writer import written_by


def node_marks(places: np.ndarray) -> np.ndarray:
    """The marks that say that `load` made these nodes."""
    return marks_of(places, "", np.zeros(len(places), int))


def link_marks(places: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return marks_of(places, "", np.zeros(len(places), int) if weights is None else weights)


def scan_loaded(reader: Reader, among: Keys | None = None) -> list[ScannedNodes]:
    """The nodes, with a value for each of `Entry.loaded_properties`."""
    entry = reader.entry
    expressions = [f"n.{quote(name)}" for name in entry.loaded_properties()]
    return scan_nodes(reader, expressions, among, cost=min(400, 2 * len(entry.features)))


def own_nodes(page: ScannedNodes, ledger: Ledger) -> np.ndarray:
    return ledger.holds(node_marks(page.places)) & ~pd.Index(page.places).duplicated()


def own_links(page: ScannedLinks, ledger: Ledger) -> np.ndarray:
    """A second relationship between two nodes is the user's, as `load` makes only one."""
    marks = link_marks(page.places, page.weights)
    return ledger.holds(marks) & ~pd.Index(marks).duplicated()


def users_values(entry: Entry, page: ScannedNodes, ledger: Ledger) -> dict[str, np.ndarray]:
    """For each loaded property, a mask of the nodes whose value is not one that `load` wrote."""
    return {
        name: ~pd.isna(values) & ~ledger.holds(marks_of(page.places, name, values))
        for name, values in zip(entry.loaded_properties(), page.values, strict=True)
    }


def link_findings(links: list[tuple[ScannedLinks, np.ndarray]]) -> list[Finding]:
    """Of each page, the links that a mask picks."""
    pairs = [
        pair
        for page, picked in links
        for pair in zip(page.sources[picked].tolist(), page.targets[picked].tolist(), strict=True)
    ]
    return [Finding("links added or given another weight", len(pairs), pairs)] if pairs else []


def _changes(reader: Reader) -> list[Finding]:
    """The nodes, column values and links that the ledger does not have."""
    ledger, added, edits = read_ledger(reader.db, reader.entry.name, LOADED), [], []
    for page in scan_loaded(reader):
        own = own_nodes(page, ledger)
        added += page.keys[~own].tolist()
        changed = users_values(reader.entry, page, ledger)
        edits += [Edit(page.label, name, page.keys[own & theirs]) for name, theirs in changed.items()]
    findings = [Finding("nodes added", len(added), added)] if added else []
    findings += edit_findings(edits) + link_findings([(page, ~own_links(page, ledger)) for page in scan_links(reader)])
    if findings and not len(ledger.marks):
        return [Finding("nodes that it cannot tell from yours, as it keeps no record of this load", len(added), [])]
    return findings


def additions(reader: Reader, among: Keys | None = None) -> list[Finding]:
    """Properties, labels and relationships of kinds that lidgraph does not write: on every node, or on some."""
    entry, counts = reader.entry, Counter()
    given = {"labels": entry.labels, "types": entry.types, "weight": entry.weight or ""}
    given["names"] = [*entry.keys, *entry.loaded_properties(), *entry.owned()]
    inside = f"m:{'|'.join(map(quote, entry.labels))}"
    ours = [f"(type(x) IN $types AND {inside})"]
    # Where every node is looked at, a relationship between two of them need only be checked at its start.
    once = f"WITH x, m WHERE startNode(x) = n OR NOT {inside} WITH x, m" if among is None else ""
    for number, result in enumerate(result for result in entry.results.values() if result.relationship):
        own = written_by(entry, result, stamps_of(reader.db, entry.name, result.name))
        ours.append(f"(x:{quote(result.relationship)} AND coalesce({own.test.replace('$', f'$own{number}.')}, false))")
        given[f"own{number}"] = own.parameters
    checks = {
        "nodes with the property {!r}": "UNWIND keys(n) AS name WITH name WHERE NOT name IN $names",
        "nodes with the label {!r}": "UNWIND labels(n) AS name WITH name WHERE NOT name IN $labels",
        "{!r} relationships of your own": f"MATCH (n)-[x]-(m) {once} WHERE NOT ({' OR '.join(ours)}) "
        "WITH DISTINCT x WITH type(x) AS name",
        "links with the property {!r}": f"MATCH (n)-{entry.link('x')}->() UNWIND keys(x) AS name "
        "WITH name WHERE name <> $weight",
    }
    for label in range(len(entry.labels)):
        some = "" if among is None else f"WHERE {entry.key_of('n', label)} IN $keys"
        given["keys"] = None if among is None else among.by_label[label]
        for wording, check in checks.items():
            query = f"MATCH {entry.labelled('n', label)} {some} {check} RETURN name, count(*) AS total ORDER BY name"
            counts.update({wording.format(row["name"]): row["total"] for row in reader.db.read(query, **given)})
    return [Finding(what, total, []) for what, total in counts.items()]


def on_leaving_nodes(reader: Reader, keys: Keys) -> list[Finding]:
    """What the user has on some nodes, besides their links and loaded columns."""
    findings = [finding._replace(what=f"{finding.what} among the removed") for finding in additions(reader, keys)]
    for result in (result for result in reader.entry.results.values() if result.properties):
        stamps = stamps_of(reader.db, reader.entry.name, result.name)
        test = (
            f"NOT coalesce(n.{quote(result.stamp)} IN $stamps, false) AND any(name IN $names WHERE n[name] IS NOT NULL)"
        )
        pages = scan_nodes(reader, [], keys, test, stamps=stamps, names=result.properties)
        if theirs := [key for page in pages for key in page.keys.tolist()]:
            findings.append(
                Finding(f"nodes with values of your own under the names of {result.name!r}", len(theirs), theirs)
            )
        findings += edit_findings(edited_values(reader, result, keys))
    return findings


def require_all_ours(reader: Reader) -> None:
    """Refuse to delete a loaded graph that holds anything of the user's, and list all of that."""
    findings = _changes(reader) + additions(reader)
    for result in reader.entry.results.values():
        findings += unstamped_values(reader, result, result.properties, everywhere=True)
        findings += edit_findings(edited_values(reader, result))
    if findings:
        raise LidgraphError(
            f"Graph {reader.entry.name!r} holds what lidgraph did not write: {listed(findings)}. "
            "Add --force to delete that too."
        )
