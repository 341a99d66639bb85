"""The index draws behind R's `sample` with `prob`. Indices count from 0.

R draws by inversion from the probabilities in decreasing order or, with replacement from many
likely items, by Walker's alias method (Walker, 1977; Kronmal and Peterson, 1979).
"""

import numpy as np
from numpy.typing import ArrayLike

from pyport.checks import Floats, Ints, floats
from pyport.compiled import kernel
from pyport.errors import InputError
from pyport.rbase.sampling import index_bits, next_candidate
from pyport.rbase.twister import Generator, State, fill_uniform, next_uniform

# An item is likely if its probability is over a tenth of an even share.
_LIKELY_SHARE = 0.1
_MOST_LIKELY_ITEMS_FOR_INVERSION = 200
_MOST_INTERVALS = 4096  # Of a guide table. A power of two, so that their edges are exact.


def draw_weighted(
    generator: Generator, population: int, size: int, replace: bool, prob: ArrayLike
) -> Ints:
    """Draw `size` indices below `population`, in proportion to `prob`."""
    probabilities = _normalised(prob, population, 1 if replace else max(size, 1))
    state = generator.state
    out = np.empty(size, np.int64)
    if replace:
        shares = probabilities * population
        if np.count_nonzero(shares > _LIKELY_SHARE) > _MOST_LIKELY_ITEMS_FOR_INVERSION:
            aliases = np.arange(population)
            _pair_with_aliases(shares, np.empty(population, np.int64), aliases)
            points = np.empty(size)
            _pick_items(state, generator.rejection, population, index_bits(population), out, points)
            _apply_aliases(shares, aliases, points, out)
            return out

    order = _decreasing_order(probabilities)
    if replace:
        cumulative = np.cumsum(probabilities[order])
        cumulative[-1] = np.inf  # The last item takes whatever rounding leaves over.
        intervals = min(1 << size.bit_length(), _MOST_INTERVALS)
        guide = np.searchsorted(cumulative, np.arange(intervals) / intervals)
        _draw_by_inversion(state, cumulative, guide, order, out)
    else:
        uniforms = np.empty(size)
        fill_uniform(state, uniforms)
        _draw_and_remove(uniforms, _sum_tree(probabilities[order]), order, out)
    return out


def _normalised(prob: ArrayLike, population: int, least_positive: int) -> Floats:
    weights = floats("prob", prob).ravel(order="F")
    if len(weights) != population:
        raise InputError(
            f"prob must hold a weight for each of {population} items, not {len(weights)}"
        )
    if population and not (weights.min() >= 0 and weights.max() < np.inf):
        raise InputError("prob must hold finite weights of 0 or more")
    positive = np.count_nonzero(weights)
    if positive < least_positive:
        raise InputError(
            f"prob has {positive} positive weights, and this draw needs {least_positive}"
        )
    return weights / _sum_in_order(np.ascontiguousarray(weights))


@kernel()
def _sum_in_order(values: Floats) -> float:
    """Unlike R's `sum`, this one is in plain double."""
    total = 0.0
    for value in values:
        total += value
    return total


def _decreasing_order(values: Floats) -> Ints:
    """The positions of the values, largest first, with ties as R's heapsort leaves them."""
    ascending = np.sort(values)
    if (ascending[1:] != ascending[:-1]).all():  # Any sort will do, and NumPy's is the fastest.
        return np.argsort(-values).astype(np.int64, copy=False)
    order = np.arange(len(values))
    _heapsort(values.copy(), order)
    return order


@kernel()
def _heapsort(values: Floats, order: Ints) -> None:
    """Sort into decreasing order (Williams, 1964; Floyd, 1964), and move `order` along."""
    for parent in range(len(values) // 2 - 1, -1, -1):
        _sift_down(values, order, parent, len(values))
    for last in range(len(values) - 1, 0, -1):
        values[0], values[last] = values[last], values[0]
        order[0], order[last] = order[last], order[0]
        _sift_down(values, order, 0, last)


@kernel(inner=True)
def _sift_down(values: Floats, order: Ints, parent: int, end: int) -> None:
    """Sink an entry of a heap until no child of it is smaller."""
    value, position = values[parent], order[parent]
    child = 2 * parent + 1
    while child < end:
        if child + 1 < end and values[child + 1] < values[child]:
            child += 1
        if values[child] >= value:
            break
        values[parent], order[parent] = values[child], order[child]
        parent = child
        child = 2 * parent + 1
    values[parent], order[parent] = value, position


@kernel()
def _draw_by_inversion(
    state: State, cumulative: Floats, guide: Ints, order: Ints, out: Ints
) -> None:
    """Take the first item whose cumulative probability reaches a uniform.

    The search for a uniform in the k-th of equal intervals starts at `guide[k]` (Chen and Asau,
    1974), and nearly always ends there.
    """
    for i in range(len(out)):
        uniform = next_uniform(state)
        position = guide[int(uniform * len(guide))]
        while cumulative[position] < uniform:
            position += 1
        out[i] = order[position]


@kernel()
def _pair_with_aliases(shares: Floats, queue: Ints, aliases: Ints) -> None:
    """Top up each item whose share is below 1 from an item with more, which becomes its alias.

    `shares`, whose mean is 1, become the chance that an item stands for itself when it is picked.
    """
    items = len(shares)
    # Small items fill the queue from the front, and large ones from the back.
    small, donor_at = 0, items
    for item in range(items):
        queue[small] = queue[donor_at - 1] = item  # Writing both spares an unpredictable branch.
        is_small = shares[item] < 1
        small += is_small
        donor_at -= not is_small
    if small == 0:
        return

    for position in range(items - 1):
        if donor_at == items:
            break
        item, donor = queue[position], queue[donor_at]
        aliases[item] = donor
        shares[donor] += shares[item] - 1
        donor_at += shares[donor] < 1  # A donor that has given too much joins the small items.


@kernel()
def _pick_items(
    state: State, rejection: bool, items: int, bits: int, out: Ints, points: Floats
) -> None:
    """Pick items evenly, each with a point that will choose between the item and its alias."""
    for i in range(len(out)):
        if rejection:
            out[i] = next_candidate(state, bits)
            while out[i] >= items:
                out[i] = next_candidate(state, bits)
            points[i] = next_uniform(state)
        else:  # One uniform gives both the item and, as its fraction, the point.
            scaled = next_uniform(state) * items
            out[i] = int(scaled)
            points[i] = scaled - out[i]


@kernel()
def _apply_aliases(shares: Floats, aliases: Ints, points: Floats, picks: Ints) -> None:
    for i in range(len(picks)):
        item = picks[i]
        share = (shares[item] + item) - item  # Rounded as in R.
        alias = aliases[item]
        picks[i] = item if points[i] < share else alias


def _sum_tree(leaves: Floats) -> Floats:
    """A binary tree in which node k holds the sum of nodes 2k and 2k + 1. Node 1 is the root."""
    width = 1 << (len(leaves) - 1).bit_length()
    tree = np.zeros(2 * width)
    tree[width : width + len(leaves)] = leaves
    while width > 1:
        level = tree[width : 2 * width]
        tree[width // 2 : width] = level[::2] + level[1::2]
        width //= 2
    return tree


@kernel()
def _draw_and_remove(uniforms: Floats, tree: Floats, order: Ints, out: Ints) -> None:
    """Draw by inversion, and remove each item drawn: its leaf becomes 0, and its `order` -1.

    R adds up the remaining probabilities afresh for every draw. The tree finds the same item in
    logarithmic time, unless the target lies within rounding of an item's edge.
    """
    width = len(tree) // 2
    leaves = tree[width:]
    rounding = len(tree) * 2.0**-52  # More than any sum of these leaves can be out by, relatively.
    remaining = 1.0
    for i in range(len(out)):
        target = remaining * uniforms[i]
        node, before = 1, 0.0
        while node < width:
            node *= 2
            if before + tree[node] < target:
                before += tree[node]
                node += 1
        position = node - width
        margin = rounding * abs(target)
        if not before + margin < target < before + tree[node] - margin:
            position = _first_to_reach(target, leaves, order)

        out[i] = order[position]
        remaining -= leaves[position]
        order[position] = -1
        leaves[position] = 0.0
        node = (width + position) // 2
        while node:
            tree[node] = tree[2 * node] + tree[2 * node + 1]
            node //= 2


@kernel(inner=True)
def _first_to_reach(target: float, probabilities: Floats, order: Ints) -> int:
    """The first remaining item at which the running sum reaches `target`, or else the last."""
    total, found = 0.0, 0
    for position in range(len(order)):
        if order[position] >= 0:
            found = position
            total += probabilities[position]
            if target <= total:
                break
    return found
