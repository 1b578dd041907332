"""Commands that rank nodes, and measure how well that is done."""

from typing import Any

import click

from ...analytics.accuracy import Accuracy
from ...graphstore.jobs.link_options import Evaluation, Similarity, Suggestion, Trusting
from ...graphstore.jobs.options import JobOptions
from ..hints import top_nodes_query
from ..options import json_option, settings_options
from ..output import frame_rows, print_job, print_json, print_notes, print_table
from ..session import given, open_store


@click.command()
@click.argument("graph")
@click.option("--test", metavar="FILE", help="The links to find, in place of links hidden at random.")
@click.option("--header/--no-header", default=None, help="Whether the first row of --test names the columns.")
@settings_options(Evaluation, Accuracy, JobOptions, without=("force",))
@json_option
def evaluate(graph: str, json: bool, **options: Any) -> None:
    """Measure embeddings, suggestions or trust. The stored vectors are never changed.

    To compare embeddings, use --task suggestions: it counts the hidden links that are among each
    node's top K, beside the ranker and the textbook formulas.

    \b
    Example:
      lidgraph evaluate Lesmis --task suggestions
    """
    figures = open_store().graph(graph).evaluate(**given(options))
    table = None if json else figures.pop("table", None)
    print_job(figures, json, f"Evaluated {graph}")
    if table:
        print_table(table, f"At {figures['top']}" if "top" in figures else "From the least trusted to the most")


def _print_ranking(graph: str, ranking: Any, json: bool) -> None:
    if rel := ranking.attrs.get("rel"):
        written = ranking.attrs["run"]
        hint = ["export", graph, "--rel", rel, "--out", "relationships.csv"] if written else None
        print_job(ranking.attrs, json, f"{'Wrote' if written else 'Ranked'} {rel} for {graph}", hint)
        return
    (print_json if json else print_table)(frame_rows(ranking))
    print_notes(ranking.attrs["notes"])


@click.command()
@click.argument("graph")
@click.argument("node", metavar="[ID]", required=False)
@settings_options(Similarity, JobOptions, without=("force",))
@json_option
def similar(graph: str, node: str | None, json: bool, **options: Any) -> None:
    """List the nodes nearest to one node, or link every node to its nearest.

    \b
    Example:
      lidgraph similar Lesmis Valjean --top 5
    """
    _print_ranking(graph, open_store().graph(graph).similar(node, **given(options)), json)


@click.command()
@click.argument("graph")
@click.argument("node", metavar="[ID]", required=False)
@settings_options(Suggestion, Accuracy, JobOptions, without=("force",))
@json_option
def suggest(graph: str, node: str | None, json: bool, **options: Any) -> None:
    """List a node's likeliest new links and why, or write those of every node.

    The ranker learns from the graph's own links, and needs no embedding.

    \b
    Example:
      lidgraph suggest Lesmis Cosette --top 5
    """
    _print_ranking(graph, open_store().graph(graph).suggest(node, **given(options)), json)


@click.command()
@click.argument("graph")
@settings_options(Trusting, Accuracy, JobOptions)
@json_option
def trust(graph: str, json: bool, **options: Any) -> None:
    """Write how far each node's nearest vectors can be trusted.

    Trust is the share of a node's missing links that its ten nearest vectors can be expected to
    find. Any vector property will do.

    \b
    Example:
      lidgraph trust Lesmis --embedding lid_n2v_rw
    """
    stored = open_store().graph(graph)
    figures, hint = stored.trust(**given(options)).attrs, None
    if figures["run"] and figures["mean_trust"] is not None and not json:
        hint = top_nodes_query(stored.info(), figures["property"], False)
    print_job(figures, json, f"Estimated the trust of {figures['embedding']} in {graph}", hint)


COMMANDS = (evaluate, similar, suggest, trust)
