"""Skip-gram with negative sampling, on one block of the pair matrix at a time.

Nodes are dealt into shards. Block (i, j) holds the pairs whose centre is in shard i and whose context
or negative sample is in shard j. It touches only shard i's input rows and shard j's output rows, so
blocks that share neither can run at once and give what they would give in turn.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.basics import stream, uniform
from ..kernels.jit import helper, kernel
from ..kernels.simd import LANES, dot, load, new_table, prefetch, store
from .sampler import Walks
from .settings import MAX_WINDOW

_LIMIT, _RESOLUTION = 8, 64
_SIGMOID = (1 / (1 + np.exp(-np.arange(-_LIMIT, _LIMIT + 1, 1 / _RESOLUTION) - 0.5 / _RESOLUTION))).astype(np.float32)
_AHEAD = 8
#: How many single negative samples one weighted draw stands for. More is faster, and costs F1 on dense graphs.
DRAW_WEIGHT = 2
#: A negative sample whose predicted chance is below this pushes as if it were this, and as much less often.
#: Most are far below it, so most need no write.
FAINT = np.float32(0.5)
#: Numbers in (0, 1), any run of which is spread evenly.
DICE = ((np.arange(256) * 157 % 256 + 0.5) / 256).astype(np.float32)
DAMPING = np.float32(0.1)


class Model(NamedTuple):
    """The two tables of vectors, and the same memory again as ``slabs`` short rows for each."""

    inputs: np.ndarray
    outputs: np.ndarray
    input_slabs: np.ndarray
    output_slabs: np.ndarray
    slabs: int


def new_model(size: int, dim: int) -> Model:
    lines = -(-dim // LANES)
    slab = LANES * (1 if lines == 1 else 3 if lines % 3 == 0 else 2)
    slabs = -(-dim // slab)
    inputs, outputs = new_table(size, slabs * slab), new_table(size, slabs * slab)
    kind = new_table(0, slab).dtype
    return Model(inputs, outputs, inputs.view(kind), outputs.view(kind), slabs)


class Vocabulary(NamedTuple):
    shard: np.ndarray  # by node
    row: np.ndarray  # by node: its row in the model
    keep: np.ndarray  # by node: the chance that subsampling keeps it
    noise: np.ndarray  # by shard: its rows in random order, each as often as it is to be drawn
    negatives: np.ndarray  # by shard: how many of a pair's negative samples fall in it, on average


class Sentences(NamedTuple):
    """Subsampled walks, with each walk's tokens grouped by shard.

    A position is a token's place in the walks as they were, and a slot is its place once grouped.
    """

    tokens: np.ndarray  # by slot: a row of the model
    window: np.ndarray  # by slot: the first position of its window, and the one past its end
    slot_at: np.ndarray  # by shard and position: the shard's first slot at or after that position
    bounds: np.ndarray  # by walk and shard: the first slot, and then the end


def make_sentences(walks: Walks, words: Vocabulary, window: int, seed: int, number: int) -> Sentences:
    """Subsample the walks (in place), shrink each window at random, and group the tokens by shard."""
    shards, count = len(words.noise), len(walks.offsets) - 1
    room = len(walks.nodes) + count
    sentences = Sentences(
        tokens=np.zeros(room, np.uint32),
        window=np.empty((room, 2), np.uint32),
        slot_at=np.empty((shards, room), np.uint32),
        bounds=np.empty((count, shards + 1), np.int64),
    )
    _group(walks, words, window, (seed, number), sentences)
    return sentences


@kernel
def _group(walks: Walks, words: Vocabulary, window: int, name: tuple, out: Sentences) -> None:
    state, slot, base = stream(name[0], -1, name[1]), 0, 0
    for walk in range(len(out.bounds)):
        nodes, kept = walks.nodes[walks.offsets[walk] : walks.offsets[walk + 1]], 0
        for node in nodes:
            state, chance = uniform(state)
            nodes[np.uint64(kept)] = node
            kept += chance < words.keep[np.uint32(node)]
        for shard in range(len(words.noise)):
            out.bounds[walk, shard] = slot
            for i in range(kept):  # Every token is written, and the slot moves on only for the shard's.
                out.slot_at[shard, np.uint64(base + i)] = slot
                out.tokens[np.uint64(slot)], out.window[np.uint64(slot), 0] = words.row[np.uint32(nodes[i])], i
                slot += words.shard[np.uint32(nodes[i])] == shard
            out.slot_at[shard, base + kept] = out.bounds[walk, shard + 1] = slot
        for span in out.window[slot - kept : slot]:
            state, chance = uniform(state)
            reach, i = 1 + int(chance * window), np.int64(span[0])
            span[0], span[1] = base + max(0, i - reach), base + min(kept, i + reach + 1)
        base += kept + 1


@helper
def _sigmoid(score: np.float32) -> np.float32:
    bounded = min(np.float32(_LIMIT), max(np.float32(-_LIMIT), score))  # NaN ends up in range too
    return _SIGMOID[np.uint32((bounded + np.float32(_LIMIT)) * np.float32(_RESOLUTION))]


@helper
def _ascend(model: Model, node: int, others: np.ndarray, errors: np.ndarray) -> None:
    """Move a centre towards or away from other rows, and them likewise, by their ``errors``.

    A whole row and its change do not fit in the registers together, so this goes a slab at a time.
    """
    for slab in range(model.slabs):
        place = np.uint64(node * model.slabs + slab)
        centre = moved = load(model.input_slabs, place)
        for i in range(len(others)):
            other = np.uint64(others[i] * model.slabs + slab)
            row = load(model.output_slabs, other)
            moved = moved + errors[i] * row
            store(model.output_slabs, other, row + errors[i] * centre)
        store(model.input_slabs, place, moved)


@helper
def _pushes(others: np.ndarray, scores: np.ndarray, throws: int, step: np.float32, square: np.float32) -> int:
    """Turn negatives' scores into steps along the gradient. Those kept move to the front, and are counted."""
    kept = 0
    for k in range(len(scores)):
        chance = _sigmoid(scores[k])
        others[np.uint64(kept)], scores[np.uint64(kept)] = others[k], max(chance, FAINT)
        kept += chance > FAINT * DICE[np.uint64(throws + k & len(DICE) - 1)]
    for k in range(kept):
        # Separate small steps would each see the last one's effect. One large step is damped instead,
        # which keeps it from overshooting when the centre is long.
        scores[k] = -step * scores[k] / (np.float32(1) + DAMPING * step * scores[k] * square)
    return kept


@kernel
def _train(model: Model, words: Vocabulary, text: Sentences, block: tuple, rate: float, scratch: tuple) -> None:
    (mine, theirs, drawn), (others, errors), throws = block, scratch, 0
    noise, slot_at, wrap = words.noise[theirs], text.slot_at[theirs], words.noise.shape[1] - 1
    for walk in range(len(text.bounds)):
        coming = text.bounds[min(walk + 1, len(text.bounds) - 1)]
        for i, slot in enumerate(range(text.bounds[walk, mine], text.bounds[walk, mine + 1])):
            prefetch(model.inputs, text.tokens[np.uint64(min(coming[mine] + i, coming[mine + 1]))])
            prefetch(model.outputs, text.tokens[np.uint64(min(coming[theirs] + i, coming[theirs + 1]))])
            node, span = text.tokens[np.uint64(slot)], text.window[np.uint64(slot)]
            negatives = words.negatives[theirs] * (np.int64(span[1]) - np.int64(span[0]) - 1)
            draws = max(1, int(negatives / DRAW_WEIGHT + 0.5))
            for k in range(draws):
                drawn += 1
                prefetch(model.outputs, noise[np.uint64(drawn + _AHEAD & wrap)])
                other = others[k] = noise[np.uint64(drawn & wrap)]
                errors[k] = dot(load(model.inputs, node), load(model.outputs, other))
            square = dot(load(model.inputs, node), load(model.inputs, node))
            count = kept = _pushes(others, errors[:draws], throws, np.float32(rate * negatives / draws), square)
            throws += draws
            drawn -= draws // 2  # The next centre shares the later half, which is still in the cache.
            for context in range(np.int64(slot_at[span[0]]), np.int64(slot_at[span[1]]) - (mine == theirs)):
                other = text.tokens[np.uint64(context + ((mine == theirs) & (context >= slot)))]
                others[np.uint64(count)] = other
                errors[np.uint64(count)] = dot(load(model.inputs, node), load(model.outputs, other))
                count += 1
            for k in range(kept, count):
                errors[np.uint64(k)] = np.float32(rate) * (np.float32(1) - _sigmoid(errors[np.uint64(k)]))
            _ascend(model, node, others[:count], errors)


def train_block(model: Model, words: Vocabulary, text: Sentences, block: tuple[int, int, int], rate: float) -> None:
    """One pass of gradient ascent over the block (centre shard, context shard, place in the noise).

    A centre draws fewer negative samples than all its contexts call for, and weights them to match.
    """
    if words.negatives[block[1]]:  # A shard with no linked node has no contexts either.
        room = 2 * MAX_WINDOW * (2 + int(words.negatives.max()))
        _train(model, words, text, block, rate, (np.empty(room, np.uint32), np.empty(room, np.float32)))
