"""Commands that measure, search, show and export what is stored."""

from pathlib import Path
from typing import Any

import click

from ...analytics.errors import LidgraphError
from ...graphstore.jobs.options import Analysis, Direction, Evaluation, JobOptions, Ranking
from ..options import json_option, settings_options
from ..output import frame_rows, print_figures, print_job, print_json, print_notes, print_table
from ..session import given, open_store


@click.command()
@click.argument("graph")
@settings_options(Evaluation, JobOptions)
@json_option
def evaluate(graph: str, json: bool, **options: Any) -> None:
    """Measure an embedding. Its vectors are never changed.

    \b
    Example:
      lidgraph evaluate Lesmis --embedding lid_n2v_rw --task link-prediction
    """
    print_job(open_store().graph(graph).evaluate(**given(options)), json, f"Evaluated {graph}")


@click.command()
@click.argument("graph")
@settings_options(Analysis, JobOptions, without=("class_property",), write=False)
@json_option
def analyse(graph: str, json: bool, **options: Any) -> None:
    """Relate NC-LID to centralities and to F1, as the paper does.

    With --write, each node's centralities and its LID in each embedding are stored.

    \b
    Example:
      lidgraph analyse Lesmis --write
    """
    figures = open_store().graph(graph).analyse(**given(options)).attrs
    if json:
        print_json(figures)
        return
    embeddings = figures["embeddings"]
    print_figures(figures["statistics"] | {"run": figures["run"]}, f"Analysed {graph}")
    spreads = {"nc_lid": figures["nc_lid"], "nc_size": figures["community_sizes"]}
    spreads |= {f"{name}_mle_lid": item["mle_lid"] for name, item in embeddings.items()}
    columns = ["measure", "mean", "min", "p25", "median", "p75", "p90", "p99", "max"]
    print_table(({"measure": name} | spread for name, spread in spreads.items()), "Distributions", columns)
    print_table([figures["lid_correlations"]], "Spearman correlation with NC-LID")
    for part, title in (
        ("f1_correlations", "Spearman correlation with F1"),
        ("mann_whitney", "F1 of high against low NC-LID (Mann-Whitney)"),
    ):
        if embeddings:
            print_table(({"embedding": name} | item[part] for name, item in embeddings.items()), title)
    print_notes(figures["notes"] + figures["caveats"])


@click.command()
@click.argument("graph")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML file to write.")
@settings_options(Analysis, JobOptions, without=("write",))
@json_option
def report(graph: str, out: Path, json: bool, **options: Any) -> None:
    """Write a report that opens offline in a browser.

    \b
    Example:
      lidgraph report Lesmis --out lesmis.html
    """
    if out.suffix.lower() not in (".html", ".htm") or not out.parent.is_dir():
        raise LidgraphError(f"--out must be an .html file in a folder that exists, not {str(out)!r}.")
    from ..report.page import render_report

    nodes = open_store().graph(graph).analyse(**given(options))
    figures: dict = nodes.attrs
    nodes.attrs = {}
    embeddings = [item["summary"] for item in figures["embeddings"].values()]
    out.write_text(render_report(graph, nodes.reset_index(), figures, embeddings, figures["notes"]), encoding="utf-8")
    about = {name: figures[name] for name in ("graph", "nodes", "links", "seconds", "notes")}
    print_job({"file": str(out)} | about, json, f"Reported on {graph}")


def _print_ranking(ranking: Any, json: bool) -> None:
    (print_json if json else print_table)(frame_rows(ranking))
    print_notes(ranking.attrs["notes"])


@click.command()
@click.argument("graph")
@click.argument("node", metavar="ID")
@settings_options(Ranking)
@click.option("--exact", is_flag=True, help="Compare with every vector instead of using the index.")
@json_option
def similar(graph: str, node: str, json: bool, **options: Any) -> None:
    """List the nodes nearest to one node.

    \b
    Example:
      lidgraph similar Lesmis Valjean --top 5
    """
    _print_ranking(open_store().graph(graph).similar(node, **given(options)), json)


@click.command()
@click.argument("graph")
@click.argument("node", metavar="ID")
@settings_options(Ranking, Direction)
@json_option
def suggest(graph: str, node: str, json: bool, **options: Any) -> None:
    """List a node's likeliest links that are not there yet.

    \b
    Example:
      lidgraph suggest Papers 35 --embedding diagram_edge --direction in
    """
    _print_ranking(open_store().graph(graph).suggest(node, **given(options)), json)


@click.command()
@click.argument("graph")
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    help="Ends in .csv, .tsv, .parquet, .sqlite, or .w2v for word2vec format.",
)
@click.option("--embedding", help="Only this embedding, or any vector property.")
@click.option("--vectors", is_flag=True, help="Put the vectors in the table too.")
@click.option("--members", is_flag=True, help="Put each natural community's members in the table too.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
def export(graph: str, json: bool, **options: Any) -> None:
    """Write the nodes and their results to a file.

    \b
    Example:
      lidgraph export Lesmis --out lesmis.parquet --vectors
    """
    print_job(open_store().graph(graph).export(**given(options)), json, f"Exported {graph}")


COMMANDS = (evaluate, analyse, report, similar, suggest, export)
