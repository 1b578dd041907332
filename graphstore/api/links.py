"""Rank nodes, and measure how well that is done."""

from collections.abc import Sequence

import pandas as pd

from ...analytics.accuracy import Accuracy
from ...analytics.figures import Json
from ...analytics.public import public
from ..jobs.link_options import Evaluation, Similarity, Suggestion, Trusting, check_subject
from ..jobs.options import JobOptions
from .base import GraphHandle, Node, Table


class LinkMethods(GraphHandle):
    @public(Evaluation, Accuracy, JobOptions)
    def evaluate(
        self,
        *,
        embedding: str = Evaluation.embedding,
        task: str = Evaluation.task,
        k: int | Sequence[int] = Evaluation.k,
        top: int = Evaluation.top,
        hide: float = Evaluation.hide,
        test: Table | None = None,
        header: bool | None = None,
        from_: str = Evaluation.from_,
        to: str = Evaluation.to,
        class_property: str = Evaluation.class_property,
        clusters: int = Evaluation.clusters,
        seed: int = Evaluation.seed,
        exact: bool = Accuracy.exact,
        threads: int = JobOptions.threads,
        cluster: str = JobOptions.cluster,
        write: bool = JobOptions.write,
    ) -> Json:
        """The figures of one task. The stored vectors are never changed.

        Parameters
        ----------
        test : path or DataFrame
            For suggestions and trust: the links to find, in place of links hidden at random.
        header : bool
            Whether the first row of ``test`` names its columns; by default, as it appears.

        Examples
        --------
        >>> club.evaluate(embedding="lid_n2v_rw", task="classification", class_property="club")["classes"]
        2
        """
        given = locals()
        evaluation = Evaluation.of(given)
        from ..jobs.evaluate import evaluate
        from ..jobs.holdout import TestLinks

        return evaluate(self._job(given), evaluation, None if test is None else TestLinks(test, header)).as_json()

    @public(Similarity, JobOptions)
    def similar(
        self,
        node: Node | None = None,
        *,
        embedding: str = Similarity.embedding,
        top: int = Similarity.top,
        exact: bool = Similarity.exact,
        all: bool = Similarity.all,
        from_: str = Similarity.from_,
        to: str = Similarity.to,
        rel: str = Similarity.rel,
        threads: int = JobOptions.threads,
        cluster: str = JobOptions.cluster,
        write: bool = JobOptions.write,
    ) -> pd.DataFrame:
        """The nodes nearest to ``node``, nearest first. With ``all``, a row for each relationship.

        Examples
        --------
        >>> list(club.similar(0, embedding="lid_n2v_rw", top=3))
        ['distance']
        """
        given = locals()
        wanted = Similarity.of(given)
        check_subject(node, wanted)
        from ..jobs.similar import similar, similar_all

        if wanted.all:
            return similar_all(self._job(given), wanted).as_links()
        return self._read(given, lambda job: similar(job, node, wanted)).as_frame()

    @public(Suggestion, Accuracy, JobOptions)
    def suggest(
        self,
        node: Node | None = None,
        *,
        embedding: str = Suggestion.embedding,
        top: int = Suggestion.top,
        direction: str = Suggestion.direction,
        all: bool = Suggestion.all,
        from_: str = Suggestion.from_,
        to: str = Suggestion.to,
        rel: str = Suggestion.rel,
        seed: int = Suggestion.seed,
        exact: bool = Accuracy.exact,
        threads: int = JobOptions.threads,
        cluster: str = JobOptions.cluster,
        write: bool = JobOptions.write,
    ) -> pd.DataFrame:
        """The likeliest new links of ``node``, best first, and why. With ``all``, a row for each relationship.

        Examples
        --------
        >>> list(club.suggest(0, top=3))
        ['probability', 'why']
        """
        given = locals()
        wanted = Suggestion.of(given)
        check_subject(node, wanted)
        from ..jobs.suggest import suggest, suggest_all

        if wanted.all:
            return suggest_all(self._job(given), wanted).as_links()
        return self._read(given, lambda job: suggest(job, node, wanted)).as_frame()

    @public(Trusting, Accuracy, JobOptions)
    def trust(
        self,
        *,
        embedding: str = Trusting.embedding,
        exact: bool = Accuracy.exact,
        threads: int = JobOptions.threads,
        cluster: str = JobOptions.cluster,
        write: bool = JobOptions.write,
        force: bool = JobOptions.force,
    ) -> pd.DataFrame:
        """For each node, the share of its missing links that its ten nearest vectors can be expected to find.

        Vectors that lidgraph did not train also get their reconstruction scores.

        Examples
        --------
        >>> bool(club.trust(embedding="lid_n2v_rw").lid_n2v_rw_trust.between(0, 1).all())
        True
        """
        given = locals()
        wanted = Trusting.of(given)
        from ..jobs.trust import trust

        return trust(self._job(given), wanted).as_frame()
