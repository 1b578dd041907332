"""The reference trainer: the same walks, handed to gensim. It is not repeatable."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from gensim.models import Word2Vec  # pyright: ignore[reportMissingImports]
from gensim.models.word2vec import MAX_WORDS_IN_BATCH  # pyright: ignore[reportMissingImports]

from ..runtime import Runtime
from .plan import Plan
from .sampler import batches, sample_walks
from .settings import WalkSettings
from .skipgram import LAST_RATE, NOISE_POWER, SUBSAMPLING


@dataclass
class _Corpus:
    plan: Plan
    runtime: Runtime

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array([str(node) for node in range(len(self.plan.walks))], object)
        starts, numbers = self.plan.starts()
        parts = list(batches(self.plan, starts, 1 << 16))
        for some in self.runtime.track("Training with gensim", parts, len(parts)):
            offsets, nodes = sample_walks(self.plan, starts[some], numbers[some])
            for walk in np.split(words[nodes], offsets[1:-1]):
                for first in range(0, len(walk), MAX_WORDS_IN_BATCH):  # gensim would drop the rest
                    yield walk[first : first + MAX_WORDS_IN_BATCH].tolist()


def train_gensim(plan: Plan, settings: WalkSettings, runtime: Runtime) -> np.ndarray:
    model = Word2Vec(
        _Corpus(plan, runtime),
        vector_size=settings.dim,
        window=settings.window,
        negative=settings.negatives,
        epochs=settings.epochs,
        alpha=settings.rate,
        min_alpha=min(LAST_RATE, settings.rate),
        sample=SUBSAMPLING,
        ns_exponent=NOISE_POWER,
        sg=1,
        min_count=1,
        seed=settings.seed,
        workers=runtime.threads,
    )
    vectors = np.zeros((len(plan.walks), settings.dim), np.float32)
    vectors[np.array(model.wv.index_to_key, np.int64)] = model.wv.vectors
    return vectors
