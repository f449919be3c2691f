"""The exact volume and centre of what some half-spaces leave of the unit cube.

The vertices are kept as in the double description method, and the volume is that of a pulling triangulation.
"""

from functools import cache, lru_cache
from itertools import product
from math import factorial
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat

# The points x at which the sum of row[i] * x[i], plus row[-1], is below 0.
HalfSpace: TypeAlias = tuple[int, ...]
# Its coordinates, and a bit for each bounding plane on which it lies.
Vertex: TypeAlias = tuple[tuple[fmpq, ...], int]


class Mass(NamedTuple):
    volume: fmpq
    centre: tuple[fmpq, ...]


@lru_cache(maxsize=4096)
def _vertices(size: int, cuts: tuple[HalfSpace, ...]) -> list[Vertex]:
    """Empty unless the polytope has a volume."""
    if not cuts:
        corners = product((0, 1), repeat=size)
        return [(tuple(map(fmpq, at)), sum(1 << 2 * i + x for i, x in enumerate(at))) for at in corners]
    before, (*row, constant), bit = _vertices(size, cuts[:-1]), cuts[-1], 1 << 2 * size + len(cuts)
    sided = [(sum(a * x for a, x in zip(row, at, strict=True)) + constant, at, on) for at, on in before]
    inside, outside = [one for one in sided if one[0] < 0], [one for one in sided if one[0] > 0]
    if not inside:
        return []
    kept = [(at, on if side else on | bit) for side, at, on in sided if side <= 0]
    for (low, start, on_start), (high, stop, on_stop) in product(inside, outside):
        shared = on_start & on_stop
        # Two vertices span an edge if no third lies on all the planes that they share.
        if shared.bit_count() >= size - 1 and sum(on & shared == shared for _, on in before) == 2:
            share = low / (low - high)
            kept.append((tuple(a + share * (b - a) for a, b in zip(start, stop, strict=True)), shared | bit))
    return kept


@lru_cache(maxsize=65536)
def mass(size: int, cuts: tuple[HalfSpace, ...]) -> Mass:
    vertices = _vertices(size, cuts)
    planes = {
        sum(1 << number for number, (_, on) in enumerate(vertices) if on >> plane & 1)
        for plane in range(2 * size + len(cuts) + 1)
    }

    @cache
    def simplices(face: int) -> list[tuple[int, ...]]:
        """A face is a set of vertices. Its first is joined to each facet that lacks it."""
        first = (face & -face).bit_length() - 1
        parts = {face & plane for plane in planes} - {face, 0}
        facets = [own for own in parts if not any(own != other and own & other == own for other in parts)]
        joined = [(first, *rest) for facet in facets if not facet >> first & 1 for rest in simplices(facet)]
        return joined or [(first,)]

    total, weights = fmpq(0), [fmpq(0)] * len(vertices)
    for simplex in simplices((1 << len(vertices)) - 1) if vertices else ():
        total += (volume := abs(fmpq_mat([[*vertices[number][0], 1] for number in simplex]).det()))
        for number in simplex:
            weights[number] += volume
    moments = (sum(w * at[i] for w, (at, _) in zip(weights, vertices, strict=True)) for i in range(size))
    return Mass(total / factorial(size), tuple(own / total / (size + 1) for own in moments) if total else ())
