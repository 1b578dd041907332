"""NC-LID compiled but plain: scan the border and the members at each step, and one search a node."""

import numba
import numpy as np


@numba.njit(nogil=True, cache=True)
def best_move(indptr, nodes, count, inner, k_in, volume, sign):
    best, best_fitness = -1, -1.0
    for i in range(count):
        node = nodes[i]
        fitness = (k_in + sign * 2 * inner[node]) / max(1, volume + sign * (indptr[node + 1] - indptr[node]))
        if fitness > best_fitness or (fitness == best_fitness and node < nodes[best]):
            best, best_fitness = i, fitness
    return best, best_fitness


@numba.njit(nogil=True, cache=True)
def grow(indptr, indices, seed, inner, listed, members, border):
    """Leaves the community at the start of ``members``, and returns its size."""
    size, edge, k_in, volume, place = 0, 1, 0, 0, 0
    border[0], listed[seed], fitness, sign = seed, True, 0.0, 1
    while True:
        if sign > 0:
            node = members[size] = border[place]
            size, edge = size + 1, edge - 1
            border[place] = border[edge]
        else:
            node = border[edge] = members[place]
            size, edge = size - 1, edge + 1
            members[place] = members[size]
        k_in, volume = k_in + sign * 2 * inner[node], volume + sign * (indptr[node + 1] - indptr[node])
        for other in indices[indptr[node] : indptr[node + 1]]:
            inner[other] += sign
            if not listed[other]:
                border[edge], listed[other] = other, True
                edge += 1
        place, after = best_move(indptr, members, size, inner, k_in, volume, -1)
        sign = -1 if after > fitness else 1
        if sign > 0:
            place, after = best_move(indptr, border, edge, inner, k_in, volume, 1)
            if after < fitness:
                break
        fitness = after
    for part in (members[:size], border[:edge]):
        inner[part], listed[part] = 0, False
    return size


@numba.njit(nogil=True, cache=True)
def plain_lid(indptr, indices, seeds):
    size = len(indptr) - 1
    inner, listed, lid = np.zeros(size, np.int32), np.zeros(size, np.bool_), np.empty(len(seeds))
    members, border, queue = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    seen, wanted = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    for i, seed in enumerate(seeds):
        count = grow(indptr, indices, seed, inner, listed, members, border)
        wanted[members[:count]] = seed
        queue[0], seen[seed] = seed, seed
        head, tail, lacking = 0, 1, count - (wanted[seed] == seed)
        while lacking:
            level, head = queue[head:tail], tail
            for node in level:
                for other in indices[indptr[node] : indptr[node + 1]]:
                    if seen[other] != seed:
                        queue[tail], seen[other] = other, seed
                        tail += 1
                        lacking -= wanted[other] == seed
        lid[i] = np.log(tail / count)
    return lid
