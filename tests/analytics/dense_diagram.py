"""Diagram as the paper gives it, on dense matrices: the tests' oracle and the benchmark's baseline."""

from itertools import pairwise

import torch
from torch import nn

from lidgraph.analytics.embedding import Embedding


def stack(widths, dropout):
    layers = [(nn.Linear(*shape), nn.Tanh(), nn.Dropout(dropout)) for shape in pairwise(widths)]
    return nn.Sequential(*(part for layer in layers for part in layer))


def term(wanted, found):
    return (((wanted - found) * (1 + 9 * wanted)) ** 2).mean()


class DenseDiagram(nn.Module):
    def __init__(self, graph, features, layers=(512, 256), dim=128, dropout=0.2):
        super().__init__()
        self.a = torch.tensor(graph.adjacency(directed=True).toarray())
        self.content = torch.maximum(self.a, self.a.T)
        if features is not None:
            self.content = torch.cat([self.content, torch.tensor(features.toarray()).float()], 1)
        self.encoder = stack((graph.size, *layers), dropout)
        self.embedder = stack((layers[-1], dim), 0)
        self.decoder = stack((dim, *reversed(layers)), dropout)
        self.directed = stack((layers[0], graph.size), 0)
        self.unified = stack((layers[0], self.content.shape[1]), 0)
        for weights in self.parameters():
            (nn.init.xavier_uniform_ if weights.dim() == 2 else nn.init.zeros_)(weights)

    def embed(self, nodes):
        out, into = self.encoder(self.a[nodes]), self.encoder(self.a.T[nodes])
        return self.embedder(out + into), self.embedder(out), self.embedder(into)

    def node_loss(self, nodes, out_target=None):
        unified, out, into = map(self.decoder, self.embed(nodes))
        return (
            term(self.a[nodes] if out_target is None else out_target, self.directed(out))
            + term(self.a.T[nodes], self.directed(into))
            + term(self.content[nodes], self.unified(unified))
        )

    def edge_loss(self, links):
        sources, targets = links.T
        return self.node_loss(sources, self.a.T[targets]) + self.node_loss(targets)

    @torch.no_grad()
    def embedding(self):
        return Embedding(*(part.numpy() for part in self.eval().embed(slice(None))))


def train_dense(graph, features, seed, epochs=30, edge_epochs=2):
    torch.manual_seed(seed)
    model = DenseDiagram(graph, features)
    for loss, items, passes in (
        (model.node_loss, torch.arange(graph.size), epochs),
        (model.edge_loss, model.a.nonzero(), edge_epochs),
    ):
        optimiser = torch.optim.Adam(model.parameters(), 1e-4)
        for _ in range(passes):
            for batch in items[torch.randperm(len(items))].split(32):
                optimiser.zero_grad()
                loss(batch).backward()
                optimiser.step()
    return model.embedding()
