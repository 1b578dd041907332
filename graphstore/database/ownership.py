"""Tell what we wrote from what the user did, before anything is overwritten or deleted."""

from ...analytics.errors import LidgraphError
from .catalog import FEATURE_INDEX, FEATURE_VALUE, READY, Entry, count_graph, neighbours_in_catalog
from .connection import Database


def require_unowned(entries: list[Entry], graph: str, result: str | None, names: list[str], cure: str) -> None:
    """Refuse properties that any result but ``result`` of ``graph`` owns."""
    for entry in entries:
        for other, owned in entry.results.items():
            taken = sorted(set(names) & set(owned))
            if taken and (entry.name, other) != (graph, result):
                raise LidgraphError(
                    f"The property {taken[0]!r} belongs to result {other!r} of graph {entry.name!r}. {cure}"
                )


def require_free(db: Database, entry: Entry, result: str | None, names: list[str], cure: str) -> None:
    """Refuse properties that are not the result's own, if another result owns them or a node has them."""
    new = [name for name in names if name not in entry.results.get(result or "", [])]
    if not new:
        return
    require_unowned([entry, *neighbours_in_catalog(db, entry)], entry.name, result, new, cure)
    # A name that the database has never seen needs no scan.
    seen = db.value(
        "CALL db.propertyKeys() YIELD propertyKey WHERE propertyKey IN $new RETURN collect(propertyKey)",
        new=new,
    )
    query = f"MATCH {entry.any_node('n')} UNWIND keys(n) AS name WITH name WHERE name IN $seen RETURN name LIMIT 1"
    if seen and (taken := db.value(query, seen=seen)):
        raise LidgraphError(
            f"Nodes of {entry.name!r} have a property {taken!r} of your own, which would be overwritten. {cure}"
        )


def users_additions(db: Database, entry: Entry) -> str | None:
    """Something that the user added to a loaded graph and that deleting it would destroy, in words."""
    node, link = entry.any_node("n"), entry.link("r")
    ours = [
        entry.key,
        *entry.columns,
        *entry.owned(),
        *([FEATURE_INDEX, FEATURE_VALUE] if entry.features else []),
    ]
    checks = {
        "the property {!r}": f"MATCH {node} UNWIND keys(n) AS name WITH name WHERE NOT name IN $ours RETURN name",
        "the label {!r}": f"MATCH {node} UNWIND labels(n) AS name WITH name WHERE NOT name IN $labels RETURN name",
        "{!r} relationships": f"MATCH {node} WHERE COUNT {{ (n)--() }} > COUNT {{ (n)-{entry.link()}-() }} "
        "MATCH (n)-[r]-() WHERE NOT type(r) IN $types RETURN type(r)",
    }
    for wording, query in checks.items():
        if found := db.value(query + " LIMIT 1", ours=ours, labels=entry.labels, types=entry.types):
            return wording.format(found)
    query = (
        f"MATCH {node}-{link}->(m) WITH m, [name IN keys(r) WHERE name <> $weight] AS names "
        "WHERE size(names) > 0 OR NOT $labels[0] IN labels(m) RETURN names LIMIT 1"
    )
    names = db.value(query, weight=entry.weight or "", labels=entry.labels)
    if names:
        return f"the relationship property {names[0]!r}"
    nodes, links = count_graph(db, entry)
    if names is not None or db.value(f"MATCH ()-{link}->{node} RETURN count(r)") > links:
        return "links to other nodes"
    return "nodes or links" if entry.state == READY and (nodes > entry.nodes or links > entry.links) else None
