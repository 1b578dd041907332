"""Commands that bring graphs in, describe them, query them and remove them."""

from typing import Any

import click

from ...graphstore.jobs.options import Attachment, JobOptions
from ..options import graph_option, json_option, load_options, settings_options
from ..output import print_figures, print_job, print_json, print_table
from ..session import given, open_store


@click.command()
@click.argument("file")
@graph_option
@load_options
@settings_options(JobOptions, without=("cluster",))
@json_option
def load(file: str, graph: str | None, json: bool, **options: Any) -> None:
    """Load a graph from a file.

    FILE may also be example:karate, example:lesmis or example:florentine.

    \b
    Example:
      lidgraph load cites.csv --graph Papers --nodes papers.csv --directed
    """
    store = open_store()
    stored = store.graph(store.name_for(file) if graph is None else graph)
    figures = stored.load(file, **given(options))
    title = f"Loaded {stored.name}" if figures["run"] else f"Read {file}"
    has_results = "new_links" in figures and not json and stored.info()["results"]
    print_job(figures, json, title, ["refresh" if has_results else "embed", stored.name] if figures["run"] else None)


@click.command()
@click.argument("graph")
@settings_options(Attachment)
@click.option("--write/--no-write", default=None, help="With --no-write, the name is kept on this machine only.")
@json_option
def attach(graph: str, json: bool, **options: Any) -> None:
    """Name a graph that is already in the database.

    \b
    Example:
      lidgraph attach Shop --label User --label Product --rel BOUGHT --show name
      lidgraph attach Buys --path '(:User)-[:PLACED]->(:Order)-[:HAS]->(:Product)' --key Product=sku
    """
    reading = ["--no-write"] if options["write"] is False else []
    print_job(open_store().graph(graph).attach(**given(options)), json, f"Attached {graph}", ["run", graph, *reading])


def _with_state(result: dict[str, Any]) -> str:
    return result["name"] if result["state"] == "complete" else f"{result['name']} ({result['state']})"


@click.command()
@click.argument("graph", required=False)
@json_option
def info(graph: str | None, json: bool) -> None:
    """List the graphs, or show one's results and runs.

    \b
    Example:
      lidgraph info Lesmis
    """
    found: Any = open_store().info() if graph is None else open_store().graph(graph).info()
    if json:
        print_json(found)
    elif graph is not None:
        print_figures({name: value for name, value in found.items() if name not in ("results", "runs")}, graph)
        if found["results"]:
            print_table(found["results"], "Results", ["name", "state", "method", "dim", "f1", "run"])
        if found["runs"]:
            print_table(found["runs"], "Last runs", ["id", "started", "kind", "result", "status", "seconds"])
    elif found:
        rows = (item | {"results": list(map(_with_state, item["results"]))} for item in found)
        print_table(rows, columns=["graph", "state", "nodes", "links", "directed", "attached", "results"])
    else:
        click.echo("There are no graphs yet. Try: lidgraph run example:lesmis")


@click.command()
@click.argument("cypher")
@click.option("--write", is_flag=True, help="Let the query change the database.")
@json_option
def query(cypher: str, write: bool, json: bool) -> None:
    """Run a Cypher query, read-only unless --write.

    \b
    Example:
      lidgraph query "MATCH (n:Lesmis) RETURN n.id, n.nc_lid ORDER BY n.nc_lid DESC LIMIT 5"
    """
    columns, rows = open_store().db.run_once(cypher, {}, write)
    if json:
        print_json(rows)
    elif columns:
        print_table(rows, columns=columns)


@click.command()
@click.argument("graph")
@click.option("--force", is_flag=True, help="Also delete what you added or changed.")
@json_option
def drop(graph: str, force: bool, json: bool) -> None:
    """Delete a loaded graph, or lidgraph's results on an attached one.

    \b
    Example:
      lidgraph drop Lesmis
    """
    print_job(open_store().graph(graph).drop(force=force), json, f"Dropped {graph}")


COMMANDS = (load, attach, info, query, drop)
