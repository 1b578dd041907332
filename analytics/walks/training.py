"""node2vec, lid-n2v-rw and lid-n2v-rwpq, from a graph to vectors."""

from importlib.util import find_spec

import numpy as np

from ..embedding import Embedding
from ..errors import LidgraphError
from ..graph import Graph
from ..runtime import Runtime
from .plan import Elasticity, plan_walks
from .settings import WalkSettings
from .skipgram import shard_count, train_skipgram


def train_walks(
    graph: Graph, settings: WalkSettings, runtime: Runtime, elasticity: Elasticity | None = None
) -> Embedding:
    """Walk and train, without refinement. Isolated nodes get no vector."""
    graph.require_links()
    plan = plan_walks(graph, settings, elasticity)
    figures: dict[str, int | float | str] = {"steps": plan.steps}
    if settings.trainer == "gensim":
        if not find_spec("gensim"):
            raise LidgraphError(
                "gensim is not installed, as it has no build for a Python after 3.13. "
                "Use --trainer native, or install lidgraph on Python 3.13."
            )
        from .gensim_trainer import train_gensim

        vectors = train_gensim(plan, settings, runtime)
    else:
        vectors = train_skipgram(plan, settings, runtime)
        figures["shards"] = shard_count(plan, settings)
    if not (vectors.min() > -1e4 and vectors.max() < 1e4):
        raise LidgraphError(f"Training diverged at --rate {settings.rate:g}. Use a lower rate.")
    vectors[graph.degrees == 0] = np.nan
    return Embedding(vectors, figures=figures)
