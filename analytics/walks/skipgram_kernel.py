"""Skip-gram with negative sampling, on one block of the pair matrix at a time.

Nodes are dealt into shards. Block (i, j) holds the pairs whose centre is in shard i and whose context
or negative sample is in shard j. It touches only shard i's input rows and shard j's output rows, so
blocks that share neither can run at once and give what they would give in turn.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.basics import stream, uniform
from ..kernels.jit import helper, kernel
from ..kernels.simd import dot, load, prefetch, store, zero_row
from .sampler import Walks

_LIMIT, _RESOLUTION = 8, 64
_SIGMOID = (1 / (1 + np.exp(-np.arange(-_LIMIT, _LIMIT + 1, 1 / _RESOLUTION) - 0.5 / _RESOLUTION))).astype(np.float32)
_AHEAD = 6


class Vocabulary(NamedTuple):
    shard: np.ndarray  # by node
    keep: np.ndarray  # by node: the chance that subsampling keeps it
    noise: np.ndarray  # by shard: its nodes in random order, each as often as it is to be drawn
    draws: np.ndarray  # by shard: negative samples for each centre
    draw_weight: np.ndarray  # by shard: what a draw counts for, for each context of the centre


class Sentences(NamedTuple):
    """Subsampled walks, with each walk's tokens grouped by shard.

    A position is a token's place in the walks as they were, and a slot is its place once grouped.
    """

    tokens: np.ndarray  # by slot
    window: np.ndarray  # by slot: the first position of its window, and the one past its end
    slot_at: np.ndarray  # by shard and position: the shard's first slot at or after that position
    bounds: np.ndarray  # by walk and shard: the first slot, and then the end


def make_sentences(walks: Walks, words: Vocabulary, window: int, seed: int, number: int) -> Sentences:
    """Subsample the walks (in place), shrink each window at random, and group the tokens by shard."""
    shards, count = len(words.draws), len(walks.offsets) - 1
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
        for shard in range(len(words.draws)):
            out.bounds[walk, shard] = slot
            for i in range(kept):  # Every token is written, and the slot moves on only for the shard's.
                out.slot_at[shard, np.uint64(base + i)] = slot
                out.tokens[np.uint64(slot)], out.window[np.uint64(slot), 0] = nodes[i], i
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


@kernel
def train_block(
    inputs: np.ndarray, outputs: np.ndarray, words: Vocabulary, text: Sentences, block: tuple, rate: float
) -> None:
    """One pass of gradient ascent over the block (centre shard, context shard, place in the noise).

    A centre's negative samples are drawn once, and weighted by its number of contexts. That has the
    expectation of drawing them for each context, at a fraction of the cost.
    """
    mine, theirs, drawn = block
    noise, slot_at, step = words.noise[theirs], text.slot_at[theirs], np.float32(rate)
    wrap, negative_step = len(noise) - 1, np.float32(rate * words.draw_weight[theirs])
    for walk in range(len(text.bounds)):
        coming = text.bounds[min(walk + 1, len(text.bounds) - 1)]
        for i, slot in enumerate(range(text.bounds[walk, mine], text.bounds[walk, mine + 1])):
            prefetch(inputs, text.tokens[np.uint64(min(coming[mine] + i, coming[mine + 1]))])
            prefetch(outputs, text.tokens[np.uint64(min(coming[theirs] + i, coming[theirs + 1]))])
            node, (first, end) = text.tokens[np.uint64(slot)], text.window[np.uint64(slot)]
            centre, change = load(inputs, node), zero_row(inputs)
            weight = negative_step * np.float32(np.int64(end) - np.int64(first) - 1)
            for _ in range(words.draws[theirs]):
                drawn += 1
                prefetch(outputs, noise[np.uint64(drawn + _AHEAD & wrap)])
                other = noise[np.uint64(drawn & wrap)]
                row = load(outputs, other)
                error = -weight * _sigmoid(dot(centre, row))
                change = change + error * row
                store(outputs, other, row + error * centre)
            for context in range(np.int64(slot_at[first]), np.int64(slot_at[end]) - (mine == theirs)):
                other = text.tokens[np.uint64(context + ((mine == theirs) & (context >= slot)))]
                row = load(outputs, other)
                error = step - step * _sigmoid(dot(centre, row))
                change = change + error * row
                store(outputs, other, row + error * centre)
            store(inputs, node, centre + change)
