"""Every command and its Python call, on a tiny graph, a middle one and a large one."""

import tempfile
import warnings

from benchmarks.common import folder, median_of, table, timed
from benchmarks.servers import command, fresh_store, settle


def steps(store, edges, nodes, node, out):
    """Each step's arguments after the graph's name, as a command and as a call."""
    grid = {"p": [0.5, 2], "q": [0.5, 2], "dim": 25, "name": "tuned", "write": False}
    tuning = ["--p", "0.5,2", "--q", "0.5,2", "--dim", 25, "--name", "tuned", "--no-write"]
    return {
        "run": (
            ["run", edges, "--nodes", nodes, "--replace", "--graph"],
            lambda g: g.run(edges, nodes=nodes, replace=True),
        ),
        "info": (["info"], lambda g: g.info()),
        "similar": (["similar", "G", node], lambda g: g.similar(node)),
        "suggest": (["suggest", "G", node], lambda g: g.suggest(node)),
        "suggest --all": (["suggest", "--all"], lambda g: g.suggest(all=True)),
        "similar --all": (["similar", "--all"], lambda g: g.similar(all=True)),
        "trust": (["trust"], lambda g: g.trust()),
        "classify": (["classify", "--class-property", "class"], lambda g: g.classify("class")),
        "refresh, no change": (["refresh"], lambda g: g.refresh()),
        "evaluate --task suggestions": (
            ["evaluate", "--task", "suggestions"],
            lambda g: g.evaluate(task="suggestions"),
        ),
        "evaluate": (["evaluate"], lambda g: g.evaluate()),
        "analyse": (["analyse"], lambda g: g.analyse()),
        "report": (["report", "--out", f"{out}/r.html"], lambda g: g.report(f"{out}/r.html")),
        "export --vectors": (
            ["export", "--out", f"{out}/e.parquet", "--vectors", "--force"],
            lambda g: g.export(f"{out}/e.parquet", vectors=True, force=True),
        ),
        "score": (["score"], lambda g: g.score()),
        "score --node": (["score", "--node", node], lambda g: g.score(node=node)),
        "embed": (["embed"], lambda g: g.embed()),
        "tune (4 settings)": (["tune", *tuning], lambda g: g.tune(**grid)),
        "bi": (["bi", "--out", f"{out}/v.json"], lambda g: store.bi("G", f"{out}/v.json")),
        "query": (["query", "MATCH (n:G) RETURN n.id"], lambda g: store.query("MATCH (n:G) RETURN n.id")),
        "serve --drain": (["serve", "--drain"], lambda g: store.serve(drain=True)),
        "load --sync, no change": (
            ["load", edges, "--nodes", nodes, "--sync", "--graph"],
            lambda g: g.load(edges, nodes=nodes, sync=True),
        ),
        "attach": (["attach", "A", "--label", "G", "--rel", "LINK"], lambda g: store["A"].attach("G", "LINK")),
        "load --replace": (["load", edges, "--replace", "--graph"], lambda g: g.load(edges, replace=True)),
    }


def measure(store, name, out):
    graph, edges, nodes = store.graph("G"), folder(name) / "edges.csv.gz", folder(name) / "nodes.csv.gz"
    graph.load(edges)
    node = store.query("MATCH (n:G)-->() RETURN n.id AS id LIMIT 1").id[0]

    def row(step, seconds, call):
        settle(store)
        found = {"graph": name, "command": step, "CLI, s": seconds, "Python, s": timed(call)[0]}
        settle(store)
        return found

    for step, (arguments, call) in steps(store, edges, nodes, node, out).items():
        arguments = arguments if "G" in arguments or arguments[0] in ("query", "serve") else [*arguments, "G"]
        yield row(step, command(*arguments)[0], lambda call=call: call(graph))
    store["A"].drop()
    dropped = command("drop", "G")[0]
    graph.load(edges)
    yield row("drop", dropped, graph.drop)


def main(graphs=("karate", "citeseer-full", "pubmed")):
    with fresh_store() as store, tempfile.TemporaryDirectory() as out, warnings.catch_warnings(action="ignore"):
        warm, edges, nodes = store.graph("G"), folder("cora") / "edges.csv.gz", folder("cora") / "nodes.csv.gz"
        for _, call in steps(store, edges, nodes, 35, out).values():  # Compiles the kernels, and warms the server up.
            call(warm)
        for name in "AG":
            store[name].drop()
        table("Help", [{"command": "--help", "seconds": median_of(lambda: command("--help")[0], 5)}])
        table("Each command", (row for name in graphs for row in measure(store, name, out)))
