"""The index draws behind R's `sample` with `prob`. Indices count from 0.

R draws by inversion from the probabilities in decreasing order or, with replacement from many
likely items, by Walker's alias method (Walker, 1977; Kronmal and Peterson, 1979).
"""

import math
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from pyport.checks import Floats, Ints
from pyport.compiled import kernel
from pyport.rbase.arguments import SampleError
from pyport.rbase.twister import State, next_bits, next_uniform

# An item is likely if its probability is over a tenth of an even share.
_LIKELY_SHARE = 0.1
_MOST_LIKELY_ITEMS_FOR_INVERSION = 200
_LONGEST_QUICK_HEAPSORT = 1000
_INTERVALS = 512  # Of a guide table. A power of two, so that their edges are exact.


@register_jitable
def draw_weighted(
    state: State, rejection: bool, items: int, replace: bool, prob: Floats, out: Ints
) -> None:
    """Fill `out` with indices below `items`, in proportion to `prob`."""
    if len(prob) != items:
        raise SampleError("prob must hold a weight for each of {} items, not {}", items, len(prob))
    probabilities, order = np.empty(items), np.arange(items)
    valid, positive, likely = _normalise(prob, probabilities)
    if valid < items:
        raise SampleError("prob must hold finite weights of 0 or more")
    needed = 1 if replace else max(len(out), 1)
    if positive < needed:
        raise SampleError("prob has {} positive weights, and this draw needs {}", positive, needed)

    if replace and likely > _MOST_LIKELY_ITEMS_FOR_INVERSION:
        _pair_with_aliases(probabilities, np.empty(items, np.int64), order)
        _draw_by_aliases(state, rejection, probabilities, order, np.empty(len(out)), out)
        return
    _sort_decreasing(probabilities, order)
    if replace:
        guide = np.empty(_INTERVALS if len(out) > _INTERVALS else 1, np.int64)
        _draw_by_inversion(state, probabilities, order, guide, out)
    else:
        tree = np.zeros(2 << math.ceil(math.log2(items)))
        _draw_and_remove(state, probabilities, order, tree, out)


@kernel()
def _normalise(weights: Floats, probabilities: Floats) -> tuple[int, int, int]:
    """Divide the weights by their sum. Count those that are valid, positive and likely."""
    total = 0.0  # Unlike R's `sum`, this one is in plain double.
    valid = positive = likely = 0
    for i in range(len(weights)):
        total += weights[i]
        valid += 0 <= weights[i] < math.inf
        positive += weights[i] > 0
    for i in range(len(weights)):
        probabilities[i] = weights[i] / total
        likely += probabilities[i] * len(weights) > _LIKELY_SHARE
    return valid, positive, likely


def _sort_decreasing(values: Floats, order: Ints) -> None:
    """Sort the values, and move `order` along. Ties end up as R's heapsort leaves them."""
    if len(values) > _LONGEST_QUICK_HEAPSORT:
        ascending = np.sort(values)
        if (ascending[1:] != ascending[:-1]).all():  # Any sort will do, and NumPy's is the fastest.
            order[:] = order[np.argsort(-values)]
            values[:] = ascending[::-1]
            return
    _heapsort(values, order)


@overload(_sort_decreasing)
def _compile_sort(values: Any, order: Any) -> Any:
    """Numba's own sorts are no faster than the heapsort, and are slow to compile."""

    def sort(values: Any, order: Any) -> Any:
        _heapsort(values, order)

    return sort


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


@kernel(atomic=True)
def _draw_by_inversion(
    state: State, probabilities: Floats, order: Ints, guide: Ints, out: Ints
) -> None:
    """Take the first item whose cumulative probability reaches a uniform.

    The search for a uniform in the k-th of equal intervals starts at `guide[k]` (Chen and Asau,
    1974), and nearly always ends there.
    """
    cumulative = probabilities
    for position in range(1, len(cumulative)):
        cumulative[position] += cumulative[position - 1]
    cumulative[-1] = math.inf  # The last item takes whatever rounding leaves over.
    position = 0
    for k in range(len(guide)):
        while cumulative[position] < k / len(guide):
            position += 1
        guide[k] = position

    for i in range(len(out)):
        uniform = next_uniform(state)
        position = guide[int(uniform * len(guide))]
        while cumulative[position] < uniform:
            position += 1
        out[i] = order[position]


@kernel()
def _pair_with_aliases(shares: Floats, queue: Ints, aliases: Ints) -> None:
    """Top up each item whose share is below 1 from an item with more, which becomes its alias.

    `shares` start as the probabilities. They end as the chance that an item stands for itself.
    """
    items = len(shares)
    # Small items fill the queue from the front, and large ones from the back.
    small, donor_at = 0, items
    for item in range(items):
        shares[item] *= items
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


@kernel(atomic=True)
def _draw_by_aliases(
    state: State, rejection: bool, shares: Floats, aliases: Ints, points: Floats, out: Ints
) -> None:
    """Pick items evenly, each with a point that then chooses between the item and its alias."""
    items = len(shares)
    bits = math.ceil(math.log2(items))
    for i in range(len(out)):
        if rejection:
            out[i] = next_bits(state, bits)
            while out[i] >= items:
                out[i] = next_bits(state, bits)
            points[i] = next_uniform(state)
        else:  # One uniform gives both the item and, as its fraction, the point.
            scaled = next_uniform(state) * items
            out[i] = int(scaled)
            points[i] = scaled - out[i]

    for i in range(len(out)):  # A loop of its own, so that its reads from memory overlap.
        item = out[i]
        share = (shares[item] + item) - item  # Rounded as in R.
        alias = aliases[item]
        out[i] = item if points[i] < share else alias


@kernel(atomic=True)
def _draw_and_remove(
    state: State, probabilities: Floats, order: Ints, tree: Floats, out: Ints
) -> None:
    """Draw by inversion, and remove each item drawn: its leaf becomes 0, and its `order` -1.

    R adds up the remaining probabilities afresh for every draw. The tree finds the same item in
    logarithmic time, unless the target lies within rounding of an item's edge. Its node k holds the
    sum of nodes 2k and 2k + 1, and node 1 is the root.
    """
    width = len(tree) // 2
    leaves = tree[width:]
    for position in range(len(probabilities)):
        leaves[position] = probabilities[position]
    for node in range(width - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]

    rounding = len(tree) * 2.0**-52  # More than any sum of these leaves can be out by, relatively.
    remaining = 1.0
    for i in range(len(out)):
        target = remaining * next_uniform(state)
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
